package dev.whittle.enumerable.jdbc;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.base.Throwables;
import dev.whittle.fixture.Fixtures;
import dev.whittle.fixture.Functions;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.StringJoiner;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests the bounds on rows that are held to be read again. */
class HeldRowsTest {
  private static final String LOOP =
      "SELECT COUNT(*), SUM(r.x) FROM n LEFT JOIN (SELECT %s AS x FROM t) AS r ON n.id < r.x";
  private static final String TWICE =
      "WITH w AS (SELECT %s AS x FROM t) SELECT MIN(x), 0 FROM w UNION ALL SELECT MAX(x), SUM(x) FROM w";

  private static String run(String properties, String sql) throws SQLException {
    Functions.reset();
    StringJoiner rows = new StringJoiner(" | ");
    try (Connection connection = Fixtures.whittle(properties);
        ResultSet result = connection.createStatement().executeQuery(sql)) {
      while (result.next()) {
        rows.add(result.getInt(1) + " " + result.getInt(2));
      }
    }
    return rows + ", " + Functions.calls() + " calls";
  }

  @Test
  void pastTheBoundADeterministicSubPlanRunsAgain() throws SQLException {
    assertEquals("300 151500, 100 calls", run("", LOOP.formatted("F(a)")));
    assertEquals("300 151500, 300 calls", run("reuseMaxBytes=500", LOOP.formatted("F(a)")));
    assertEquals("10 0 | 1000 50500, 100 calls", run("", TWICE.formatted("F(a)")));
    assertEquals("10 0 | 1000 50500, 200 calls", run("reuseMaxBytes=500", TWICE.formatted("F(a)")));
  }

  @ParameterizedTest
  @ValueSource(strings = {LOOP, TWICE})
  void aNonDeterministicOneIsHeldOrRefused(String query) throws SQLException {
    assertTrue(run("reuseMaxBytes=1", query.formatted("TICK()")).endsWith(", 100 calls"));
    String trace =
        Throwables.getStackTraceAsString(
            assertThrows(
                SQLException.class, () -> run("spoolMaxBytes=500", query.formatted("TICK()"))));
    assertTrue(trace.contains("more than spoolMaxBytes (500)"), trace);
  }

  @Test
  void theInnerSideRunsNoFurtherThanItIsNeeded() throws SQLException {
    // Calcite's LIMIT looks one row ahead.

    assertEquals(
        "1 10, 2 calls",
        run(
            "",
            "SELECT n.id, r.x FROM n LEFT JOIN (SELECT F(a) AS x FROM t) AS r ON n.id < r.x LIMIT 1"));
    assertEquals(
        ", 0 calls",
        run(
            "",
            "SELECT l.a, r.a FROM t l LEFT JOIN t r ON F(l.a) < r.a AND r.a < 0 WHERE r.b = 1"));
  }

  @Test
  void eachExecutionComputesAfresh() throws SQLException {
    Functions.reset();
    try (Connection connection = Fixtures.whittle("");
        PreparedStatement statement = connection.prepareStatement(TWICE.formatted("TICK()"))) {
      for (int least : List.of(1, 101)) {
        try (ResultSet rows = statement.executeQuery()) {
          assertTrue(rows.next());
          assertEquals(least, rows.getInt(1));
        }
      }
    }
  }
}
