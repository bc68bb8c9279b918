package dev.whittle.quidem.suites;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.calcite.jdbc.CalciteConnection;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.schema.SchemaPlus;
import org.apache.calcite.schema.impl.ViewTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.jspecify.annotations.Nullable;

/**
 * The tables and views of one SQL Logic Test script. Calcite has no DDL, so HSQLDB runs the
 * statements, and the engines read a copy of its tables. They expand the views themselves.
 */
final class ScriptDatabase implements AutoCloseable {
  /** The scripts come from SQLite, which sorts NULL first. */
  private static final String PROPERTIES = "conformance=LENIENT;defaultNullCollation=LOW";

  private static final int FLAGS = Pattern.CASE_INSENSITIVE | Pattern.DOTALL;
  private static final Pattern INDEX = Pattern.compile("(CREATE|DROP) (UNIQUE )?INDEX.*", FLAGS);
  private static final Pattern CREATE_VIEW = Pattern.compile("CREATE VIEW (\\w+) AS (.*)", FLAGS);
  private static final Pattern DROP_VIEW = Pattern.compile("DROP VIEW (IF EXISTS )?(\\w+)", FLAGS);

  private final Connection store =
      DriverManager.getConnection(
          "jdbc:hsqldb:mem:" + UUID.randomUUID() + ";sql.syntax_pgs=true;shutdown=true");
  private final Map<String, String> views = new LinkedHashMap<>();
  private final Map<String, MemoryTable> tables = new LinkedHashMap<>();
  private final Map<Engine, CalciteConnection> connections = new EnumMap<>(Engine.class);

  ScriptDatabase() throws SQLException {}

  void execute(String sql) throws SQLException {
    disconnect();
    Matcher create = CREATE_VIEW.matcher(sql);
    Matcher drop = DROP_VIEW.matcher(sql);
    if (create.matches()) {
      views.put(create.group(1).toUpperCase(Locale.ROOT), create.group(2));
    } else if (drop.matches()) {
      views.remove(drop.group(2).toUpperCase(Locale.ROOT));
    } else if (!INDEX.matcher(sql).matches()) {
      tables.clear();
      try (Statement statement = store.createStatement()) {
        statement.execute(sql);
      }
    }
  }

  /** Returns a connection that is good until the next statement. */
  Connection connection(Engine engine) throws SQLException {
    CalciteConnection connection = connections.get(engine);
    if (connection == null) {
      connection = engine.connect(PROPERTIES);
      SchemaPlus schema = connection.getRootSchema();
      tables().forEach(schema::add);
      views.forEach(
          (name, sql) ->
              schema.add(name, ViewTable.viewMacro(schema, sql, List.of(), List.of(name), false)));
      connections.put(engine, connection);
    }
    return connection;
  }

  private Map<String, MemoryTable> tables() throws SQLException {
    if (tables.isEmpty()) {
      try (ResultSet names = store.getMetaData().getTables(null, "PUBLIC", "%", null)) {
        while (names.next()) {
          String name = names.getString("TABLE_NAME");
          tables.put(name, copy(name));
        }
      }
    }
    return tables;
  }

  private MemoryTable copy(String table) throws SQLException {
    try (Statement statement = store.createStatement();
        ResultSet result = statement.executeQuery("SELECT * FROM " + table)) {
      ResultSetMetaData meta = result.getMetaData();
      List<Column> columns = new ArrayList<>();
      for (int i = 1; i <= meta.getColumnCount(); i++) {
        columns.add(
            new Column(
                meta.getColumnName(i),
                Objects.requireNonNull(SqlTypeName.getNameForJdbcType(meta.getColumnType(i))),
                meta.isNullable(i) != ResultSetMetaData.columnNoNulls));
      }
      List<@Nullable Object[]> rows = new ArrayList<>();
      while (result.next()) {
        @Nullable Object[] row = new Object[columns.size()];
        for (int i = 0; i < row.length; i++) {
          row[i] = result.getObject(i + 1);
        }
        rows.add(row);
      }
      return new MemoryTable(
          types -> {
            RelDataTypeFactory.Builder row = types.builder();
            columns.forEach(column -> row.add(column.name, column.type).nullable(column.nullable));
            return row.build();
          },
          rows);
    }
  }

  private void disconnect() throws SQLException {
    for (Connection connection : connections.values()) {
      connection.close();
    }
    connections.clear();
  }

  @Override
  public void close() throws SQLException {
    disconnect();
    store.close();
  }

  private record Column(String name, SqlTypeName type, boolean nullable) {}
}
