package dev.whittle.enumerable.jdbc;

import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.base.Throwables;
import dev.whittle.fixture.Fixtures;
import dev.whittle.fixture.Functions;
import dev.whittle.fixture.Queries;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.calcite.jdbc.CalciteConnection;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.schema.SchemaPlus;
import org.apache.calcite.schema.impl.ViewTable;
import org.apache.calcite.sql.SqlMatchRecognize;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.tools.Frameworks;
import org.apache.calcite.tools.RelBuilder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The work that MATCH_RECOGNIZE does, its limits, and what it refuses. */
class MatchTest {
  /** Every way to split 100 rows between A and B has a sum of its own. */
  private static final String BLOWS_UP = match("PATTERN ((A | B)+ C) DEFINE C AS SUM(A.a) < 0");

  private static String match(String clauses) {
    return "SELECT * FROM t MATCH_RECOGNIZE (ORDER BY a MEASURES COUNT(*) AS n AFTER MATCH SKIP PAST LAST ROW "
        + clauses
        + ")";
  }

  private static List<String> rows(String properties, String sql) throws SQLException {
    try (Connection connection = Fixtures.whittle(properties)) {
      return Queries.rows(connection, sql);
    }
  }

  private static void assertFails(String words, String properties, String sql) {
    SQLException failure = assertThrows(SQLException.class, () -> rows(properties, sql));
    String message = Throwables.getRootCause(failure).getMessage();
    assertTrue(message.contains(words), message);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "PATTERN (U+ W) DEFINE U AS U.a > 0, W AS W.a < 0 AND SUM(U.a) > 10",
        "PATTERN ((U+)+ W) DEFINE W AS W.a < 0",
        "PATTERN ((U | V)* W) DEFINE W AS W.a < PREV(W.a)",
        "PATTERN ((U | V)* W) DEFINE W AS W.a < FIRST(a)",
        "PATTERN (S (U | V)+ W) DEFINE W AS W.a < S.a"
      })
  void aFailingSearchTakesAFewStepsARow(String clauses) throws SQLException {
    assertEquals(List.of(), rows("matchMaxSteps=1500", match(clauses)));
  }

  @Test
  void aFailureThatReadNoHistoryHoldsForEveryStartRow() throws SQLException {
    String sql =
        match("PATTERN (U+ W) DEFINE U AS U.a > 0, W AS F(W.a + PREV(W.a)) < 0 AND SUM(U.a) > 10");
    Functions.reset();
    rows("", sql);
    assertEquals(99, Functions.calls("F"));

    Functions.reset();
    rows("disabledRules=MatchCurrentRowRule", sql);
    assertEquals(99 * 100 / 2, Functions.calls("F"));
  }

  @Test
  void stopsAtTheBudgetOfSteps() {
    assertFails("needs more than 50,000 steps from one start row", "matchMaxSteps=50000", BLOWS_UP);
  }

  @Test
  void stopsAtTheBudgetOfMemory() {
    assertFails(
        "more than 2,000 bytes of memory",
        "matchMaxBytes=2000",
        match("PATTERN (U+) DEFINE U AS SUM(U.a) > 0"));
  }

  @Test
  void refusesABadBudget() {
    assertFails(
        "matchMaxSteps must be a whole number above 0, not '1e9'", "matchMaxSteps=1e9", "VALUES 1");
  }

  @Test
  void stopsAtTheQueryTimeout() throws SQLException {
    try (Connection connection = Fixtures.whittle("matchMaxSteps=" + Long.MAX_VALUE);
        Statement statement = connection.createStatement()) {
      statement.setQueryTimeout(1);
      SQLException failure =
          assertThrows(SQLException.class, () -> statement.executeQuery(BLOWS_UP));
      assertInstanceOf(SQLTimeoutException.class, Throwables.getRootCause(failure));
    }
  }

  @Test
  void stopsWhenCancelledFromAnotherThread() throws Exception {
    ScheduledExecutorService canceller = Executors.newSingleThreadScheduledExecutor();
    try (Connection connection = Fixtures.whittle("matchMaxSteps=" + Long.MAX_VALUE);
        PreparedStatement statement = connection.prepareStatement(BLOWS_UP)) {
      Runnable cancel = () -> assertDoesNotThrow(statement::cancel);
      canceller.scheduleAtFixedRate(cancel, 200, 200, TimeUnit.MILLISECONDS);
      String message = assertThrows(SQLException.class, statement::executeQuery).getMessage();
      assertTrue(message.contains("cancel"), message);
    } finally {
      canceller.shutdownNow();
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '"',
      textBlock =
          """
          ORDER BY a NULLS FIRST PATTERN (A) DEFINE A AS TRUE; NULLS FIRST or NULLS LAST
          ORDER BY a + 1 PATTERN (A) DEFINE A AS TRUE; a key that is not a column
          PARTITION BY b MEASURES A.a AS b PATTERN (A) DEFINE A AS TRUE; two output columns named 'B'
          MEASURES FIRST(PREV(a)) AS x PATTERN (A) DEFINE A AS TRUE; PREV inside FIRST
          MEASURES SUM(LAST(A.a)) AS x PATTERN (A) DEFINE A AS TRUE; LAST inside SUM
          MEASURES LAST(SUM(A.a)) AS x PATTERN (A) DEFINE A AS TRUE; SUM inside LAST
          MEASURES LAST(A.a + B.a) AS x PATTERN (A B) DEFINE A AS TRUE; columns of different variables in one LAST
          PATTERN (A) DEFINE A AS NEXT(a, -1) > 0; an offset of NEXT that is not a whole number from 0 up
          MEASURES COUNT(DISTINCT a) AS x PATTERN (A) DEFINE A AS TRUE; DISTINCT in an aggregate
          MEASURES ARRAY_AGG(a ORDER BY b) AS x PATTERN (A) DEFINE A AS TRUE; ORDER BY in an aggregate
          MEASURES SUM(a) FILTER (WHERE b = 1) AS x PATTERN (A) DEFINE A AS TRUE; FILTER
          MEASURES SUM(a) OVER () AS x PATTERN (A) DEFINE A AS TRUE; OVER
          MEASURES GROUPING(a) AS x PATTERN (A) DEFINE A AS TRUE; GROUPING
          MEASURES COUNTIF(a > 1) AS x PATTERN (A) DEFINE A AS TRUE; the aggregate COUNTIF
          MEASURES SUM(FIRST(A.a)) AS x PATTERN (A) DEFINE A AS TRUE; FIRST inside SUM
          PATTERN (A) DEFINE A AS a IN (SELECT id FROM l); a sub-query
          PATTERN (A) DEFINE A AS PREV(a, 1.5) > 0; an offset of PREV that is not a whole number
          PATTERN (A{3,2}) DEFINE A AS TRUE; the quantifier {3,2}
          """)
  void refusesByName(String clauses, String form) {
    assertFails(
        "MATCH_RECOGNIZE does not support " + form,
        "",
        "SELECT * FROM t MATCH_RECOGNIZE (" + clauses + ")");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "A{2000000000}",
        "(A{1000}){1000}",
        "PERMUTE(A+, B+, C+, D+, E+, F+, G+, H+)",
        "PERMUTE(A+, B+, C+, D+, E+, F+, G+, H+, I+, J+, K+, L+)"
      })
  void refusesAPatternOfTooManyStates(String pattern) {
    assertFails("over 100,000 states", "", match("PATTERN (" + pattern + ") DEFINE A AS TRUE"));
  }

  @ParameterizedTest
  @CsvSource({"FIRST A, would start the same match again", "LAST B, has no row in the match"})
  void aSkipThatCannotGoOnIsAnError(String target, String why) {
    String sql =
        match("PATTERN (A B?? C) DEFINE A AS TRUE").replace("PAST LAST ROW", "TO " + target);
    assertFails("AFTER MATCH SKIP TO " + target + " " + why, "", sql);
  }

  @Test
  void refusesADefineOfNoVariable() {
    assertFails("Unknown pattern 'Z'", "", match("PATTERN (A) DEFINE Z AS a > 1"));
  }

  @Test
  void refusesKeysAndVariablesThatCannotWork() {
    assertFails(
        "an array or a map as a key",
        "",
        "SELECT * FROM (SELECT ARRAY[a] AS k FROM t) MATCH_RECOGNIZE (ORDER BY k PATTERN (A) DEFINE A AS TRUE)");
    assertFails("a variable named *", "", match("PATTERN (A \"*\") DEFINE A AS TRUE"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"V", "VV"})
  void aMeasureIsNullableThroughViews(String view) throws SQLException {
    try (Connection connection = Fixtures.whittle("")) {
      SchemaPlus root = connection.unwrap(CalciteConnection.class).getRootSchema();
      Map.of(
              "V",
              "SELECT * FROM t MATCH_RECOGNIZE (ORDER BY a MEASURES A.a AS x, B.a AS y"
                  + " PATTERN (A B?) DEFINE A AS a < 4, B AS a = 2)",
              "VV",
              "SELECT x, y FROM v WHERE y IS NULL OR x = 1")
          .forEach(
              (name, sql) ->
                  root.add(name, ViewTable.viewMacro(root, sql, List.of(), List.of(name), false)));
      assertEquals(
          List.of("2", "3"),
          Queries.rows(connection, "SELECT x FROM " + view + " WHERE y IS NULL"));
      assertEquals(
          List.of("1, 0"),
          Queries.rows(connection, "SELECT COUNT(y), SUM(COALESCE(y, -1)) FROM " + view));
    }
  }

  @Test
  void variablesFollowTheLexicalPolicy() throws SQLException {
    String sql =
        match(
            "PATTERN (^ s Up{2}) SUBSET both1 = (UP, S) DEFINE up AS uP.a > S.a AND SUM(BOTH1.a) > 0");
    assertEquals(List.of("3"), rows("lex=MYSQL", sql));
  }

  @Test
  void runsAMatchThatWasBuiltByHand() throws SQLException {
    try (Connection connection = Fixtures.whittle("")) {
      SchemaPlus schema = connection.unwrap(CalciteConnection.class).getRootSchema();
      RelBuilder b =
          RelBuilder.create(Frameworks.newConfigBuilder().defaultSchema(schema).build()).scan("T");
      RelDataType integer = b.field("A").getType();
      b.match(
          b.patternQuantify(b.literal("U"), b.literal(1), b.literal(-1), b.literal(false)),
          false,
          false,
          Map.of("U", b.lessThan(b.patternField("U", integer, 0), b.literal(6))),
          List.of(b.alias(b.call(SqlStdOperatorTable.SUM, b.patternField("U", integer, 0)), "S")),
          b.getRexBuilder().makeFlag(SqlMatchRecognize.AfterOption.SKIP_PAST_LAST_ROW),
          Map.of(),
          false,
          List.of(b.field("B")),
          List.of(b.field("A")),
          null);
      assertEquals(List.of("1, 9", "0, 6"), Queries.rows(connection, b.build()));
    }
  }
}
