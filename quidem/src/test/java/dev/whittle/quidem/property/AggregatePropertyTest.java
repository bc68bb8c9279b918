package dev.whittle.quidem.property;

import static org.apache.calcite.sql.type.SqlTypeName.INTEGER;
import static org.apache.calcite.sql.type.SqlTypeName.VARCHAR;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.whittle.fixture.Fixtures;
import dev.whittle.fixture.MemoryTable;
import dev.whittle.fixture.Queries;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.calcite.jdbc.CalciteConnection;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Compares the rows of random aggregate queries with DuckDB's. */
class AggregatePropertyTest {
  private static final List<String> NUMBERS = List.of("i", "j", "k", "j + k", "i * 2", "7");
  private static final List<String> CONDITIONS =
      List.of("i > 20", "j = 1", "k IS NULL", "s <> 'a'", "j < k", "i < 0", "j = 0 OR k = 2");
  private static final List<String> GROUPINGS =
      List.of(
          "",
          "",
          "j",
          "j, s",
          "ROLLUP(j, s)",
          "CUBE(j, k)",
          "GROUPING SETS (j, s)",
          // Calcite's converter mistypes a query that has both an empty and a repeated set.
          "GROUPING SETS ((j, k), (), j)",
          "GROUPING SETS ((j, k), j, j)",
          "s, ROLLUP(j)");

  private static Connection whittle;
  private static Connection duckDb;

  @BeforeAll
  static void loadBoth() throws SQLException {
    Random random = new Random(1);
    List<Object[]> rows = new ArrayList<>();
    for (int i = 0; i < 60; i++) {
      rows.add(
          new Object[] {
            random.nextInt(40),
            random.nextInt(4) == 0 ? null : random.nextInt(3),
            random.nextInt(4) == 0 ? null : random.nextInt(5),
            random.nextInt(4) == 0 ? null : "abc".substring(random.nextInt(3))
          });
    }
    whittle = Fixtures.whittle("");
    MemoryTable table =
        new MemoryTable(
            types -> {
              var builder = types.builder().add("I", INTEGER);
              builder.add("J", INTEGER).nullable(true).add("K", INTEGER).nullable(true);
              return builder.add("S", VARCHAR).nullable(true).build();
            },
            rows);
    whittle.unwrap(CalciteConnection.class).getRootSchema().add("V", table);

    duckDb = DriverManager.getConnection("jdbc:duckdb:");
    // With that rewrite, DuckDB takes minutes to plan 200 DISTINCT calls.
    duckDb.createStatement().execute("SET disabled_optimizers = 'distinct_aggregate_rewrite'");
    duckDb.createStatement().execute("CREATE TABLE v (i INT, j INT, k INT, s VARCHAR)");
    try (PreparedStatement insert = duckDb.prepareStatement("INSERT INTO v VALUES (?, ?, ?, ?)")) {
      for (Object[] row : rows) {
        for (int i = 0; i < row.length; i++) {
          insert.setObject(i + 1, row[i]);
        }
        insert.execute();
      }
    }
  }

  @AfterAll
  static void closeBoth() throws SQLException {
    whittle.close();
    duckDb.close();
  }

  static LongStream seeds() {
    return LongStream.range(0, Long.getLong("seeds", 150));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void agreesWithDuckDb(long seed) throws SQLException {
    Random random = new Random(seed * 7919);
    List<String> columns = new ArrayList<>();
    for (int i = random.nextInt(5); i >= 0; i--) {
      columns.add(call(random));
    }
    String grouping = pick(random, GROUPINGS);
    for (String key : List.of("j", "k", "s")) {
      if (grouping.contains(key)) {
        columns.add(key);
        if (random.nextInt(3) == 0) {
          columns.add("GROUPING(" + key + ")");
        }
      }
    }
    assertSameRows(
        "SELECT "
            + String.join(", ", columns)
            + " FROM v"
            + (random.nextInt(3) == 0 ? " WHERE " + pick(random, CONDITIONS) : "")
            + (grouping.isEmpty() ? "" : " GROUP BY " + grouping));
  }

  @Test
  void twoHundredDistinctCalls() throws SQLException {
    for (String call :
        List.of("COUNT(DISTINCT CASE WHEN i <= %d THEN k END)", "SUM(DISTINCT k + %d)")) {
      assertSameRows(
          IntStream.range(0, 200)
              .mapToObj(call::formatted)
              .collect(Collectors.joining(", ", "SELECT j, ", " FROM v GROUP BY j")));
    }
  }

  private static String call(Random random) {
    String function = pick(random, List.of("COUNT", "COUNT", "SUM", "SUM", "MIN", "MAX"));
    String arg = pick(random, NUMBERS);
    switch (random.nextInt(6)) {
      case 0, 1 -> arg = "CASE WHEN " + pick(random, CONDITIONS) + " THEN " + arg + " END";
      case 2 -> arg = "CASE WHEN " + pick(random, CONDITIONS) + " THEN " + arg + " ELSE 0 END";
      case 3 -> arg = function.equals("SUM") ? arg : "s";
      default -> {}
    }
    String call =
        random.nextInt(8) == 0
            ? "COUNT(*)"
            : function + (random.nextInt(3) == 0 ? "(" : "(DISTINCT ") + arg + ")";
    return random.nextInt(4) == 0
        ? call + " FILTER (WHERE " + pick(random, CONDITIONS) + ")"
        : call;
  }

  private static String pick(Random random, List<String> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  private static void assertSameRows(String sql) throws SQLException {
    assertEquals(Queries.sortedRows(duckDb, sql), Queries.sortedRows(whittle, sql), sql);
  }
}
