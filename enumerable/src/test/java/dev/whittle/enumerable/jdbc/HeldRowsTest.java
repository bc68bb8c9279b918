package dev.whittle.enumerable.jdbc;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.base.Throwables;
import dev.whittle.fixture.Fixtures;
import dev.whittle.fixture.Functions;
import dev.whittle.fixture.Queries;
import java.lang.ref.WeakReference;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import org.apache.calcite.DataContext;
import org.apache.calcite.jdbc.CalciteConnection;
import org.apache.calcite.linq4j.AbstractEnumerable;
import org.apache.calcite.linq4j.Enumerable;
import org.apache.calcite.linq4j.Enumerator;
import org.apache.calcite.linq4j.Linq4j;
import org.apache.calcite.linq4j.TransformedEnumerator;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.schema.ScannableTable;
import org.apache.calcite.schema.impl.AbstractTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.util.Util;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests the bounds on rows that are held to be read again. */
class HeldRowsTest {
  private static final String LOOP =
      "SELECT COUNT(*), SUM(r.x) FROM n LEFT JOIN (SELECT %s AS x FROM t) AS r ON n.id < r.x";
  private static final String TWICE =
      "WITH w AS (SELECT %s AS x FROM t) SELECT MIN(x), 0 FROM w UNION ALL SELECT MAX(x), SUM(x) FROM w";

  /** Or the two aggregates would take one pass, and hold nothing. */
  private static final String APART = "disabledRules=UnionFusionRule;";

  private static String run(String properties, String sql) throws SQLException {
    Functions.reset();
    StringJoiner rows = new StringJoiner(" | ");
    try (Connection connection = Fixtures.whittle(APART + properties);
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
  void theBoundIsOnTheSumOfAllStatements() throws SQLException {
    String sql =
        "WITH w AS (SELECT TICK() AS x, REPEAT('x', 5000 + MOD(TICK(), 2)) AS s FROM t) SELECT x, s FROM w UNION ALL SELECT x, s FROM w";
    try (Connection connection = Fixtures.whittle("spoolMaxBytes=1500000")) {
      ResultSet first = connection.createStatement().executeQuery(sql);
      for (int row = 0; row < 100; row++) {
        assertTrue(first.next());
      }
      assertEquals(
          "54000",
          assertThrows(SQLException.class, () -> Queries.rows(connection, sql)).getSQLState());
      first.close();
      assertEquals(200, Queries.rows(connection, sql).size());
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT l.s, r.s FROM texts AS l JOIN texts AS r ON l.a = r.a",
        "WITH w AS (SELECT TICK() AS x, s FROM texts) SELECT x, s FROM w UNION ALL SELECT x, s FROM w"
      })
  void aClosedResultHoldsNoRows(String sql) throws SQLException {
    Texts table = new Texts();
    try (Connection connection = table.connect();
        PreparedStatement statement = connection.prepareStatement(sql)) {
      try (ResultSet rows = statement.executeQuery()) {
        for (int row = 0; row < 50; row++) {
          assertTrue(rows.next());
        }
      }
      System.gc();
      // Avatica keeps the current row and the next.
      assertTrue(table.given.stream().filter(text -> text.get() != null).count() <= 4);
    }
  }

  @Test
  void anErrorClosesTheTableUnderASpool() throws SQLException {
    Texts table = new Texts();
    try (Connection connection = table.connect()) {
      assertThrows(
          SQLException.class,
          () ->
              Queries.rows(
                  connection,
                  "WITH w AS (SELECT TICK() / (a - 9) AS x FROM texts) SELECT MIN(x) FROM w UNION ALL SELECT MAX(x) FROM w"));
      assertEquals(0, table.open);
    }
  }

  /** Makes new texts at each scan, and knows how many scans are open. */
  private static final class Texts extends AbstractTable implements ScannableTable {
    final List<WeakReference<String>> given = new ArrayList<>();
    int open;

    Connection connect() throws SQLException {
      Connection connection = Fixtures.whittle("");
      connection.unwrap(CalciteConnection.class).getRootSchema().add("TEXTS", this);
      return connection;
    }

    @Override
    public RelDataType getRowType(RelDataTypeFactory types) {
      return types.builder().add("A", SqlTypeName.INTEGER).add("S", SqlTypeName.VARCHAR).build();
    }

    @Override
    public Enumerable<Object[]> scan(DataContext root) {
      return new AbstractEnumerable<>() {
        @Override
        public Enumerator<Object[]> enumerator() {
          open++;
          return new TransformedEnumerator<>(Linq4j.enumerator(Util.range(100))) {
            @Override
            protected Object[] transform(Integer a) {
              String text = "text " + a;
              given.add(new WeakReference<>(text));
              return Fixtures.row(a, text);
            }

            @Override
            public void close() {
              open--;
            }
          };
        }
      };
    }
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
