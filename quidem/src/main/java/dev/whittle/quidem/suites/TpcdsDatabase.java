package dev.whittle.quidem.suites;

import com.google.common.base.Joiner;
import com.google.common.collect.Interner;
import com.google.common.collect.Interners;
import com.google.common.collect.Streams;
import io.trino.tpcds.Results;
import io.trino.tpcds.Session;
import io.trino.tpcds.Table;
import io.trino.tpcds.column.Column;
import io.trino.tpcds.column.ColumnType;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.LocalDate;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.DataContexts;
import org.apache.calcite.jdbc.CalciteConnection;
import org.apache.calcite.jdbc.JavaTypeFactoryImpl;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.schema.Statistics;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/** The tables of TPC-DS. Each is generated into memory when it is first read. */
public final class TpcdsDatabase {
  private static final String PROPERTIES = "fun=oracle,postgresql;conformance=LENIENT";

  private final Session session;
  private final Map<String, MemoryTable> tables = new TreeMap<>();

  public TpcdsDatabase(double scale) {
    session = Session.getDefaultSession().withScale(scale);
    for (Table table : Table.getBaseTables()) {
      tables.put(
          table.getName().toUpperCase(Locale.ROOT),
          new MemoryTable(
              types -> rowType(table, types),
              Statistics.of(session.getScaling().getRowCount(table), keys(table)),
              () -> rows(table)));
    }
  }

  /** A dimension has its first column as its primary key. A customer also has just one ID. */
  private static List<ImmutableBitSet> keys(Table table) {
    int columns =
        isFact(table.getName().toUpperCase(Locale.ROOT)) ? 0 : table == Table.CUSTOMER ? 2 : 1;
    return IntStream.range(0, columns).mapToObj(ImmutableBitSet::of).toList();
  }

  /** Returns whether a table is one of the seven large ones. */
  static boolean isFact(String table) {
    return table.matches("\\w+_(SALES|RETURNS)|INVENTORY");
  }

  public Connection connect(Engine engine) throws SQLException {
    CalciteConnection connection = engine.connect(PROPERTIES);
    tables.forEach(connection.getRootSchema()::add);
    return connection;
  }

  /** Generates all tables now, so that no query is charged for that. */
  void load() {
    tables.values().forEach(table -> table.scan(DataContexts.EMPTY));
  }

  /** Writes each table's rows and its CREATE TABLE, unless they are there. Returns the names. */
  public List<String> export(Path folder) throws IOException {
    Files.createDirectories(folder);
    for (Table table : Table.getBaseTables()) {
      Path definition = folder.resolve(table.getName() + ".ddl");
      if (!Files.exists(definition)) {
        Stream<String> lines = texts(table.getName()).map(Joiner.on('|').useForNull("")::join);
        Files.write(folder.resolve(table.getName() + ".csv"), (Iterable<String>) lines::iterator);
        Files.writeString(
            definition,
            rowType(table, new JavaTypeFactoryImpl()).getFieldList().stream()
                .map(field -> field.getName().toLowerCase(Locale.ROOT) + " " + field.getType())
                .collect(Collectors.joining(", ", "CREATE TABLE " + table.getName() + " (", ")")));
      }
    }
    return Table.getBaseTables().stream().map(Table::getName).toList();
  }

  /** Returns a table's rows as text, with null for NULL. */
  private Stream<List<@Nullable String>> texts(String table) {
    Table generated = Table.getTable(table);
    return Streams.stream(Results.constructResults(generated, session.withTable(generated)))
        .map(rows -> rows.get(0));
  }

  private List<@Nullable Object[]> rows(Table table) {
    Interner<Object> values = Interners.newStrongInterner();
    Column[] columns = table.getColumns();
    return texts(table.getName())
        .<@Nullable Object[]>map(
            texts -> {
              @Nullable Object[] row = new Object[columns.length];
              for (int i = 0; i < row.length; i++) {
                String text = texts.get(i);
                row[i] = text == null ? null : values.intern(value(columns[i].getType(), text));
              }
              return row;
            })
        .toList();
  }

  private static RelDataType rowType(Table table, RelDataTypeFactory types) {
    RelDataTypeFactory.Builder row = types.builder();
    for (Column column : table.getColumns()) {
      row.add(column.getName().toUpperCase(Locale.ROOT), type(column.getType(), types))
          .nullable(true);
    }
    return row.build();
  }

  private static RelDataType type(ColumnType type, RelDataTypeFactory types) {
    return switch (type.getBase()) {
      case IDENTIFIER, INTEGER -> types.createSqlType(SqlTypeName.INTEGER);
      case DATE -> types.createSqlType(SqlTypeName.DATE);
      case DECIMAL ->
          types.createSqlType(
              SqlTypeName.DECIMAL,
              type.getPrecision().orElseThrow(),
              type.getScale().orElseThrow());
      case CHAR, VARCHAR, TIME -> types.createSqlType(SqlTypeName.VARCHAR);
    };
  }

  private static Object value(ColumnType type, String text) {
    return switch (type.getBase()) {
      case IDENTIFIER, INTEGER -> Integer.valueOf(text);
      case DATE -> (int) LocalDate.parse(text).toEpochDay();
      case DECIMAL ->
          new BigDecimal(text).setScale(type.getScale().orElseThrow(), RoundingMode.UNNECESSARY);
      case CHAR, VARCHAR, TIME -> text;
    };
  }
}
