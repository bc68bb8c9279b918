package dev.whittle.quidem.fuzz;

import dev.whittle.fixture.Queries;
import dev.whittle.quidem.fuzz.Tables.Table;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;

/** An in-memory DuckDB with the tables and functions. It starts at its first statement. */
final class DuckDb implements AutoCloseable {
  private final Tables tables;
  private Connection connection;

  DuckDb(Tables tables) {
    this.tables = tables;
  }

  Outcome run(Sql sql) {
    return Outcome.of(
        sql,
        () -> {
          if (sql.marked().startsWith(Sql.CALCITE_ONLY)) {
            throw new SQLException("not for DuckDB");
          }
          if (connection == null) {
            start();
          }
          if (!sql.isQuery()) {
            create(new Table(Tables.TARGET, Shape.PAIR, Tables.targetRows()));
          }
          return connection.prepareStatement(sql.forDuckDb());
        },
        () -> Queries.rows(connection, "SELECT * FROM " + Tables.TARGET));
  }

  private void start() throws SQLException {
    connection = DriverManager.getConnection("jdbc:duckdb:");
    execute("SET threads = 1");
    // The first mixes up the columns of sub-plans that are nearly the same. The second loses the
    // unmatched rows of a LEFT JOIN of two slices of one WITH table.
    execute("SET disabled_optimizers = 'common_subplan,outer_join_simplification'");
    execute("SET TimeZone = '" + Engines.ZONE + "'");
    execute("CREATE MACRO tick() AS 1");
    execute("CREATE MACRO reused(a, b) AS [a, b]");
    execute("CREATE MACRO seen(t, r, v) AS CASE WHEN v IS NULL THEN 1 WHEN v <> 2 THEN v END");
    // Where ours throws this gives NULL, so DuckDB judges only runs that did not need the value.
    execute("CREATE MACRO risky(t, r, v) AS 2 // NULLIF(seen(t, r, v), 0)");
    for (Table table : tables.all()) {
      create(table);
    }
  }

  private void create(Table table) throws SQLException {
    execute("CREATE OR REPLACE TABLE %s (%s)".formatted(table.name(), table.row().duckDbFields()));
    for (Object[] row : table.rows()) {
      execute(
          "INSERT INTO %s SELECT UNNEST(CAST(%s AS %s))"
              .formatted(table.name(), table.row().duckDbLiteral(row), table.row().duckDbType()));
    }
  }

  private void execute(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  @Override
  public void close() throws SQLException {
    if (connection != null) {
      connection.close();
    }
  }
}
