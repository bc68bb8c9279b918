package dev.whittle.benchmarks;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.calcite.jdbc.CalciteConnection;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.schema.SchemaPlus;
import org.apache.calcite.schema.impl.ScalarFunctionImpl;
import org.apache.calcite.tools.FrameworkConfig;
import org.apache.calcite.tools.Frameworks;
import org.apache.calcite.tools.RelBuilder;
import org.apache.calcite.tools.RelRunner;
import org.duckdb.DuckDBAppender;
import org.duckdb.DuckDBConnection;

/** Contenders that run SQL over a table T. Each prepares once, and reads its rows through JDBC. */
final class Engines {
  /** Of a wider row, one column is read: more would time JDBC's getters, not the query. */
  private static final int NARROW = 20;

  private Engines() {}

  /** Returns a workload with stock Calcite and Whittle as its first contenders. */
  static Workload both(String name, long units, Supplier<RowTable> table, String sql) {
    return new Workload(name, units)
        .with("stock", calcite("jdbc:calcite:", table, sql))
        .with(Workload.WHITTLE, calcite("jdbc:whittle:", table, sql));
  }

  static Workload.Contender calcite(String url, Supplier<RowTable> table, String sql) {
    return () -> job(connect(url, table).prepareStatement(sql));
  }

  static Workload.Contender calcite(
      String url, Supplier<RowTable> table, Function<RelBuilder, RelNode> plan) {
    return () -> {
      CalciteConnection connection = connect(url, table);
      FrameworkConfig config =
          Frameworks.newConfigBuilder().defaultSchema(connection.getRootSchema()).build();
      return job(
          connection
              .unwrap(RelRunner.class)
              .prepareStatement(plan.apply(RelBuilder.create(config))));
    };
  }

  static CalciteConnection connect(String url, Supplier<RowTable> table)
      throws SQLException, NoSuchMethodException {
    CalciteConnection connection = DriverManager.getConnection(url).unwrap(CalciteConnection.class);
    SchemaPlus schema = connection.getRootSchema();
    schema.add("T", table.get());
    schema.add(
        "PARSE", ScalarFunctionImpl.create(Functions.class.getMethod("parse", String.class)));
    schema.add("AGE", ScalarFunctionImpl.create(Functions.class.getMethod("age", String.class)));
    return connection;
  }

  /** DuckDB runs on one thread, over its own copy of the table. */
  static Workload.Contender duckDb(
      String disabledOptimizers, Supplier<RowTable> table, String sql) {
    return () -> {
      Connection connection = DriverManager.getConnection("jdbc:duckdb:");
      RowTable data = table.get();
      try (Statement statement = connection.createStatement()) {
        statement.execute("SET threads = 1");
        statement.execute("SET disabled_optimizers = '" + disabledOptimizers + "'");
        statement.execute(
            data.columns().entrySet().stream()
                .map(column -> column.getKey() + " " + column.getValue() + " NOT NULL")
                .collect(Collectors.joining(", ", "CREATE TABLE t (", ")")));
      }
      try (DuckDBAppender appender =
          connection.unwrap(DuckDBConnection.class).createAppender("t")) {
        for (Object[] row : data.rows()) {
          appender.beginRow();
          for (Object value : row) {
            if (value instanceof String text) {
              appender.append(text);
            } else {
              appender.append((int) value);
            }
          }
          appender.endRow();
        }
      }
      return job(connection.prepareStatement(sql));
    };
  }

  static Callable<Long> job(PreparedStatement statement) throws SQLException {
    int width = statement.getMetaData().getColumnCount();
    int columns = width <= NARROW ? width : 1;
    return () -> {
      long sum = 0;
      try (ResultSet rows = statement.executeQuery()) {
        while (rows.next()) {
          for (int i = 1; i <= columns; i++) {
            sum += rows.getLong(i);
          }
        }
      }
      return sum;
    };
  }
}
