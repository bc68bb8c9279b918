package dev.whittle.flink;

import static dev.whittle.flink.Comparison.assertPlanHas;
import static dev.whittle.flink.Session.Mode.STREAMING;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.whittle.flink.Session.Mode;
import java.math.BigDecimal;
import java.util.List;
import java.util.Random;
import org.apache.flink.table.api.TableException;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Counts the inputs of aggregates in DEFINE, and compares matches with stock Flink's. */
class MatchIT {
  private static final int ROWS = 200;
  private static final Workloads WORKLOADS = new Workloads(ROWS);

  /** What an aggregate over A takes in if it runs for each event that could be B. */
  private static final int EVERY_PREFIX = (ROWS - 2) * (ROWS - 1) / 2;

  private static final Random RANDOM = new Random(1);

  /** Three partitions, in which events come in pairs of the same time. */
  private static final Feed TICKS =
      Workloads.feed(
          150,
          i -> {
            Integer v = RANDOM.nextInt(8) == 0 ? null : RANDOM.nextInt(10);
            BigDecimal price = v == null ? null : BigDecimal.valueOf(15L * v, 1);
            return Row.of(i % 3, -i, v, v == null ? null : "s" + v, price, Workloads.time(i / 6));
          });

  private static void tables(Session session) {
    session
        .with(WORKLOADS::create)
        .table(
            "ticks",
            "k INT, id INT, v INT, s STRING, price DECIMAL(5, 1), ts TIMESTAMP(3),"
                + " WATERMARK FOR ts AS ts - INTERVAL '1' SECOND",
            TICKS);
  }

  private static String ticks(String patternAndDefinitions) {
    return """
        SELECT * FROM ticks MATCH_RECOGNIZE (
          PARTITION BY k ORDER BY ts, id
          MEASURES FIRST(A.id) AS first_a, COUNT(A.id) AS n, B.id AS b
          AFTER MATCH SKIP TO NEXT ROW %s)"""
        .formatted(patternAndDefinitions);
  }

  private static String guarded(String definitionOfB) {
    return Workloads.GUARDED_MATCH.replace("B.flag = 0 AND total(A.amount) > 100", definitionOfB);
  }

  @ParameterizedTest
  @EnumSource
  void ownVariableIsReadFromTheEvent(Mode mode) {
    Comparison match =
        Comparison.of(mode, MatchIT::tables, Workloads.LONG_MATCH)
            .assertPlanHas(
                "define=[{S==(PREV(*.$0, 0), 0), A=>(PREV(*.$1, 0), 0), B==(PREV(*.$2, 0), 0)}])");
    assertEquals(List.of("[0, 199]"), match.whittle().rows());
  }

  @ParameterizedTest
  @EnumSource
  void aggregateRunsOnlyWhereItsGuardHolds(Mode mode) {
    Comparison.of(mode, MatchIT::tables, Workloads.GUARDED_MATCH)
        .assertPlanHas("lazy=[{B=[total(LAST(A.$1, 0))]}]")
        .assertCalls(EVERY_PREFIX, ROWS - 2);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "NOT (B.flag = 1 OR total(A.amount) < 100)",
        "CASE WHEN B.flag = 0 THEN total(A.amount) ELSE 0 END > 100",
        "B.flag = 0 AND total(A.amount) > 100 AND total(A.amount) + B.amount < 9999",
        "B.flag = 0 AND SUM(twice(A.amount)) > MAX(twice(A.amount))"
      })
  void anyGuardHoldsAndRepeatedAggregateRunsOnce(String definition) {
    Comparison.of(STREAMING, MatchIT::tables, guarded(definition))
        .assertCalls(EVERY_PREFIX, ROWS - 2);
  }

  @Test
  void aggregateRunsOnceForAnEventThoughAGreedyLoopAsksAgain() {
    Comparison greedy =
        Comparison.of(
            STREAMING,
            MatchIT::tables,
            Workloads.LONG_MATCH
                .replace("A+?", "A+")
                .replace("A.amount > 0", "total(A.flag) = COUNT(A.id)"));
    assertEquals((ROWS - 1) * ROWS / 2, greedy.whittle().calls());
    assertTrue(greedy.stock().calls() > greedy.whittle().calls());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        """
        PATTERN (A+ B) DEFINE A AS LAST(A.v, 1) IS NULL OR A.v >= LAST(A.v, 1),
          B AS B.v < LAST(A.v) AND B.v <= FIRST(A.v)""",
        """
        PATTERN (A{2,} B) DEFINE A AS SUM(A.v) < 20 OR SUM(A.v) IS NULL,
          B AS B.v > 5 AND (AVG(A.price) < B.price OR MAX(A.s) > B.s) AND COUNT(*) > 2""",
        """
        PATTERN (A C* B) WITHIN INTERVAL '3' SECOND DEFINE C AS v < 7 AND SUM(v) < 15,
          B AS B.v >= 7 AND IF(COUNT(C.v) = 0, A.v, SUM(C.v) - SUM(A.v)) > 1 AND B.ts >= A.ts"""
      })
  void readsOfEarlierEventsGiveStocksMatches(String clauses) {
    Comparison.of(STREAMING, MatchIT::tables, ticks(clauses)).assertPlanHas("LazyMatch");
  }

  @Test
  void lazinessIsRightWithoutTheShortcut() {
    Comparison.of(
            Mode.BATCH,
            session ->
                session
                    .with(MatchIT::tables)
                    .set(WhittleOptions.DISABLED_RULES.key(), "MatchCurrentRowRule"),
            ticks("PATTERN (A+ B) DEFINE A AS A.v < 6, B AS B.v > 5 AND SUM(A.v) > B.v"))
        .assertPlanHas("A=<(PREV(A.$2, 0), 6)");
  }

  @Test
  void aggregateOfChanceIsLeftAlone() {
    Session session = Session.whittle(STREAMING).with(MatchIT::tables);
    List<String> plan = session.plan(guarded("B.flag = 0 AND SUM(draw(A.amount)) > 1"));
    assertFalse(plan.toString().contains("lazy"), plan::toString);
  }

  @Test
  void columnOfTheTableKeepsFlinksMeaning() {
    String query = ticks("PATTERN (A+? B) DEFINE A AS A.v < 6, B AS ticks.v IS NULL");
    assertEquals(
        Session.stock(STREAMING).with(MatchIT::tables).plan(query),
        Session.whittle(STREAMING).with(MatchIT::tables).plan(query));
  }

  @Test
  void whatFlinkRefusesIsRefusedInItsWords() {
    Session session = Session.whittle(STREAMING).with(MatchIT::tables);
    String query = guarded("B.amount > PREV(B.amount) AND total(A.amount) > 1");
    assertEquals(
        "Flink does not support physical offsets within partition.",
        assertThrows(TableException.class, () -> session.start(query)).getMessage());
  }

  @Test
  void optionsTurnEachOff() {
    Session session = Session.installed(STREAMING).with(MatchIT::tables);
    session.set(WhittleOptions.DISABLED_RULES.key(), "MatchLazyRule");
    assertPlanHas("B=AND(=(PREV(*.$2, 0), 0)", session.plan(Workloads.GUARDED_MATCH));
    assertEquals(
        Session.stock(STREAMING).with(MatchIT::tables).plan(Workloads.GUARDED_MATCH),
        session
            .set(WhittleOptions.DISABLED_RULES.key(), "MatchLazyRule, MatchCurrentRowRule")
            .plan(Workloads.GUARDED_MATCH));
  }
}
