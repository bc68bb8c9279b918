package dev.whittle.quidem.suites;

import com.google.common.collect.Streams;
import io.trino.tpch.TpchColumn;
import io.trino.tpch.TpchEntity;
import io.trino.tpch.TpchTable;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.calcite.jdbc.CalciteConnection;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.sql.type.SqlTypeName;
import org.jspecify.annotations.Nullable;

/** The eight tables of TPC-H, generated into memory. */
public final class TpchDatabase {
  /** Q22 calls SUBSTR. */
  private static final String PROPERTIES = "fun=oracle";

  private final Map<String, MemoryTable> tables = new LinkedHashMap<>();

  public TpchDatabase(double scale) {
    for (TpchTable<?> table : TpchTable.getTables()) {
      tables.put(table.getTableName().toUpperCase(Locale.ROOT), generate(table, scale));
    }
  }

  /** Returns a connection that has the tables, also under the names that a tenfold query reads. */
  public Connection connect(Engine engine) throws SQLException {
    CalciteConnection connection = engine.connect(PROPERTIES);
    tables.forEach(
        (name, table) -> {
          connection.getRootSchema().add(name, table);
          for (int copy = 0; copy < TpchQuery.COPIES; copy++) {
            connection.getRootSchema().add(name + copy, table);
          }
        });
    return connection;
  }

  private static <E extends TpchEntity> MemoryTable generate(TpchTable<E> table, double scale) {
    List<TpchColumn<E>> columns = table.getColumns();
    return new MemoryTable(
        types -> {
          RelDataTypeFactory.Builder row = types.builder();
          for (TpchColumn<E> column : columns) {
            row.add(column.getColumnName().toUpperCase(Locale.ROOT), type(column, types));
          }
          return row.build();
        },
        Streams.stream(table.createGenerator(scale, 1, 1))
            .<@Nullable Object[]>map(
                entity -> columns.stream().map(column -> value(column, entity)).toArray())
            .toList());
  }

  /** The generator gives doubles where TPC-H has decimals. */
  private static RelDataType type(TpchColumn<?> column, RelDataTypeFactory types) {
    return switch (column.getType().getBase()) {
      case IDENTIFIER -> types.createSqlType(SqlTypeName.BIGINT);
      case INTEGER -> types.createSqlType(SqlTypeName.INTEGER);
      case DATE -> types.createSqlType(SqlTypeName.DATE);
      case DOUBLE -> types.createSqlType(SqlTypeName.DECIMAL, 12, 2);
      case VARCHAR -> types.createSqlType(SqlTypeName.VARCHAR);
    };
  }

  private static <E extends TpchEntity> Object value(TpchColumn<E> column, E entity) {
    return switch (column.getType().getBase()) {
      case IDENTIFIER -> column.getIdentifier(entity);
      case INTEGER -> column.getInteger(entity);
      case DATE -> column.getDate(entity);
      case DOUBLE -> BigDecimal.valueOf(Math.round(100 * column.getDouble(entity)), 2);
      case VARCHAR -> column.getString(entity);
    };
  }
}
