package dev.whittle.flink;

import static dev.whittle.flink.Session.Mode.BATCH;
import static dev.whittle.flink.Session.Mode.STREAMING;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.whittle.flink.Session.Mode;
import java.util.List;
import org.apache.flink.table.api.ExplainDetail;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Counts calls, and compares rows with stock Flink's. */
class SharedCallsIT {
  private static final int ROWS = 100;
  private static final Workloads WORKLOADS = new Workloads(ROWS);

  /** {@code a} runs through NULL, 0, 1 and 2. */
  private static final Feed T =
      Workloads.feed(12, i -> Row.of(i, i % 4 == 3 ? null : i % 4, i % 2 == 0 ? "7" : "x"));

  private static void tables(Session session) {
    session.with(WORKLOADS::create).table("t", "id INT NOT NULL, a INT, s STRING NOT NULL", T);
  }

  private static Comparison compare(Mode mode, String query) {
    return Comparison.of(mode, SharedCallsIT::tables, query);
  }

  @ParameterizedTest
  @EnumSource
  void threeUsesAreOneCall(Mode mode) {
    Comparison comparison = compare(mode, Workloads.THREE_USES).assertCalls(3 * ROWS, ROWS);
    assertEquals(
        List.of(
            "Calc(select=[+($twice, 1) AS x, +($twice, 2) AS y], where=[>($twice, 0)])",
            "Calc(select=[twice(amount) AS $twice])"),
        comparison.plan().subList(0, 2));
  }

  @ParameterizedTest
  @CsvSource({"BATCH, false, 18", "BATCH, true, 18", "STREAMING, false, 18", "STREAMING, true, 27"})
  void rollupIsOneCall(Mode mode, boolean split, int stockCalls) {
    Comparison.of(
            mode,
            session -> session.with(WORKLOADS::create).set(Workloads.SPLIT_DISTINCT, split),
            Workloads.ROLLUP)
        .assertCalls(stockCalls * ROWS, ROWS);
  }

  @Test
  void independentCallsShareOneCalcAndDependentOnesStack() {
    String query =
        "SELECT twice(a), twice(a) + 1, twice(id), twice(id) + 1,"
            + " twice(twice(a)), twice(twice(a)) + 1 FROM t";
    List<String> plan = compare(STREAMING, query).assertCalls(8 * 12, 3 * 12).plan();
    assertEquals(3, plan.stream().filter(line -> line.startsWith("Calc")).count());
  }

  @ParameterizedTest
  @EnumSource
  void callStaysBehindTheConjunctThatGuardsIt(Mode mode) {
    compare(mode, "SELECT tenth(a) + 1 FROM t WHERE COALESCE(a, 0) > 0 AND tenth(a) > 1")
        .assertCalls(12, 6);
  }

  @ParameterizedTest
  @EnumSource
  void guardedCallRunsOnlyWhereSomeUseWould(Mode mode) {
    String query =
        """
        SELECT id, CASE WHEN a > 1 THEN tenth(a) END, IF(a = 1, tenth(a), -1),
          CASE WHEN a > 0 THEN tenth(a) + 1 ELSE 0 END FROM t""";
    compare(mode, query).assertCalls(12, 6);
  }

  @Test
  void guardedRowsAndStringsKeepTheirValues() {
    String query =
        """
        SELECT id, CASE WHEN id > 5 THEN pair(a).s END, IF(id > 8, pair(a).n, -7),
          CASE WHEN id > 3 THEN UPPER(s) END, CASE WHEN id > 4 THEN UPPER(s) ELSE '' END FROM t""";
    compare(STREAMING, query).assertCalls(9, 6);
  }

  @Test
  void coalesceRunsEveryOperandSoSharesThem() {
    compare(STREAMING, "SELECT COALESCE(a, twice(id)), IFNULL(a + 1, twice(id)) FROM t")
        .assertCalls(24, 12);
  }

  @ParameterizedTest
  @EnumSource
  void nonDeterministicCallsRunAsOftenAsOnStock(Mode mode) {
    String query =
        "SELECT draw(a), draw(a), twice(draw(a)), twice(draw(a)), twice(id), -twice(id) FROM t";
    compare(mode, query).assertCalls(8 * 12, 7 * 12);
  }

  @ParameterizedTest
  @EnumSource
  void callOnTheClockIsNotShared(Mode mode) {
    String call = "twice(a + CAST(EXTRACT(YEAR FROM CURRENT_ROW_TIMESTAMP()) AS INT))";
    assertPlannedAsOnStock(mode, "SELECT %s, %1$s + 1 FROM t".formatted(call));
  }

  /** A batch query folds these into constants. */
  @ParameterizedTest
  @ValueSource(
      strings = {"CURRENT_TIMESTAMP", "LOCALTIMESTAMP", "CURRENT_DATE", "NOW()", "PROCTIME()"})
  void callOnADynamicFunctionIsNotSharedInAStream(String now) {
    String call = "twice(a + CAST(EXTRACT(YEAR FROM %s) AS INT))".formatted(now);
    assertPlannedAsOnStock(STREAMING, "SELECT %s, %1$s + 1 FROM t".formatted(call));
  }

  @Test
  void cheapCallsAreNotWorthAnOperator() {
    assertPlannedAsOnStock(
        STREAMING, "SELECT ABS(a) * 1.5, ABS(a) * 1.5 + 1, COALESCE(a, 0), -COALESCE(a, 0) FROM t");
  }

  @Test
  void asyncCallsStayAsFlinkPlannedThem() {
    assertPlannedAsOnStock(STREAMING, "SELECT later(a), later(a) + 1 FROM t WHERE later(a) > 0");
    compare(STREAMING, "SELECT later(twice(a) + 1), later(twice(a) + 2) FROM t WHERE a >= 0")
        .assertPlanHas("AsyncCalc")
        .assertCalls(4 * 9, 3 * 9);
  }

  @Test
  void nestedJsonStaysADocument() {
    String inner = "JSON_OBJECT('n' VALUE twice(a))";
    String query =
        "SELECT %s, JSON_ARRAY(%1$s, JSON(CONCAT('[', '1]'))), JSON_OBJECT('o' VALUE %1$s) FROM t";
    Comparison comparison = compare(STREAMING, query.formatted(inner)).assertCalls(36, 12);
    assertTrue(comparison.whittle().rows().get(0).contains("{\"o\":{\"n\":"));
  }

  @Test
  void nullThatFlinkTypesAsNotNullIsKept() {
    Comparison.of(
            STREAMING,
            session ->
                session
                    .with(SharedCallsIT::tables)
                    .set("table.exec.legacy-cast-behaviour", "ENABLED"),
            """
            SELECT id, twice(CAST(s AS INT)), twice(CAST(s AS INT) + 1),
              pair(a).n, CAST(pair(a).n AS BIGINT) FROM t""")
        .assertCalls(48, 36);
  }

  @Test
  void retractionsPassThroughTheStack() {
    Feed changes =
        new Feed(
            List.of(
                Row.ofKind(RowKind.INSERT, 1, 1),
                Row.ofKind(RowKind.INSERT, 2, 2),
                Row.ofKind(RowKind.UPDATE_BEFORE, 1, 1),
                Row.ofKind(RowKind.UPDATE_AFTER, 1, 5),
                Row.ofKind(RowKind.DELETE, 2, 2)));
    Comparison comparison =
        Comparison.of(
            STREAMING,
            session -> session.table("c", "id INT, a INT", changes),
            "SELECT SUM(twice(a)), MAX(twice(a) + 1) FROM c WHERE twice(a) > 0");
    assertEquals(List.of("[10, 11]"), comparison.assertCalls(15, 5).whittle().rows());
  }

  @Test
  void upsertKeyAndChangelogModeSurvive() {
    List<String> plan =
        Session.whittle(STREAMING)
            .with(SharedCallsIT::tables)
            .execute(
                "CREATE TABLE sums (id INT PRIMARY KEY NOT ENFORCED, x INT, y INT)"
                    + " WITH ('connector' = 'blackhole')")
            .plan(
                "INSERT INTO sums SELECT id, twice(SUM(a)), twice(SUM(a)) + 1 FROM t GROUP BY id",
                ExplainDetail.CHANGELOG_MODE);
    assertEquals(
        List.of(
            "Sink(table=[default_catalog.default_database.sums], fields=[id, EXPR$1, EXPR$2],"
                + " changelogMode=[NONE])",
            "Calc(select=[id, $twice AS EXPR$1, +($twice, 1) AS EXPR$2], changelogMode=[I,UA])",
            "Calc(select=[id, twice($f1) AS $twice], changelogMode=[I,UA])"),
        plan.subList(0, 3));
  }

  @Test
  void timeAttributesAndWatermarksSurvive() {
    String query =
        """
        WITH doubled AS (SELECT ts, PROCTIME() AS pt, twice(amount) AS x FROM events
          WHERE twice(amount) > 2)
        SELECT window_start, SUM(x), COUNT(pt)
        FROM TABLE(TUMBLE(TABLE doubled, DESCRIPTOR(ts), INTERVAL '10' SECONDS))
        GROUP BY window_start, window_end""";
    compare(STREAMING, query).assertPlanHas("WindowAggregate").assertCalls(180, ROWS);
  }

  @Test
  void batchCarriesAValueThroughAJoinAndStreamingKeepsItsState() {
    String query =
        "SELECT twice(x.a), y.id FROM t x JOIN events y ON x.id = y.amount WHERE twice(x.a) > 0";
    compare(BATCH, query).assertCalls(12 + 60, 12);
    assertPlannedAsOnStock(STREAMING, query);
  }

  @Test
  void batchCarriesAJoinKeyAndASortKey() {
    compare(BATCH, "SELECT twice(x.a) FROM t x JOIN t y ON twice(x.a) = y.id").assertCalls(21, 12);
    String sorted = "(SELECT * FROM t WHERE twice(a) > 0 ORDER BY id LIMIT 3)";
    compare(BATCH, "SELECT id, twice(a) FROM " + sorted).assertCalls(15, 12);
  }

  @Test
  void optionTurnsItOff() {
    Session session = Session.installed(STREAMING).with(WORKLOADS::create);
    assertEquals(
        Session.stock(STREAMING).with(WORKLOADS::create).plan(Workloads.THREE_USES),
        session.set(WhittleOptions.SHARED_CALLS, false).plan(Workloads.THREE_USES));
  }

  private static void assertPlannedAsOnStock(Mode mode, String query) {
    assertEquals(
        Session.stock(mode).with(SharedCallsIT::tables).plan(query),
        Session.whittle(mode).with(SharedCallsIT::tables).plan(query));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "ARRAY_DISTINCT(ARRAY[v, v])[2]",
        "MAP[CAST(v AS STRING), v]['k']",
        "ELEMENT(ARRAY_REMOVE(ARRAY[v], v))"
      })
  void nullOfAValueThatFlinkTypesNotNullSurvivesItsColumn(String value) {
    String rows = "(SELECT id, %s AS x FROM d)".formatted(value);
    for (Mode mode : Mode.values()) {
      Comparison.of(mode, RandomQuery::create, "SELECT x IS NULL, x + 1 FROM " + rows);
    }
    Comparison.of(
            STREAMING,
            RandomQuery::create,
            "SELECT id, x + 1, x + 2 FROM " + rows + " WHERE x <> 0 OR id = 3")
        .assertPlanHas("Reinterpret");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void hashKeyKeepsItsPositionThroughTheStack(boolean chains) {
    String query =
        """
      WITH a AS (
        SELECT UPPER(m) || 'a' AS x, UPPER(m) || 'b' AS y, k
        FROM (SELECT v AS k, MAX(CAST(v AS STRING) || 's') AS m, COUNT(*) AS n FROM d GROUP BY v)
        WHERE n > 0)
      SELECT * FROM a l JOIN a r ON l.k = r.k""";
    Comparison.of(
            BATCH,
            session ->
                session
                    .with(RandomQuery::create)
                    .set("pipeline.operator-chaining.enabled", chains)
                    .set(WhittleOptions.DISABLED_RULES.key(), "JoinFusionRule,DeferCallRule"),
            query)
        .assertPlanHas("AS $upper, false AS $unused, k]");
  }

  @ParameterizedTest
  @EnumSource
  void arrayThatAFunctionFillsAgainIsNotKept(Mode mode) {
    String query =
        "SELECT reused(id)[1], reused(v)[1], CARDINALITY(reused(id)), CARDINALITY(reused(v)) FROM d";
    List<String> plan = Comparison.of(mode, RandomQuery::create, query).plan();
    // A streaming job keeps the operators that its savepoints name.
    assertEquals(
        mode == STREAMING ? 2 : 1, plan.stream().filter(line -> line.startsWith("Calc")).count());
  }

  @Test
  void batchJoinHoldsNoTextThatStockWouldNot() {
    assertPlannedAsOnStock(
        BATCH,
        "SELECT REPEAT(x.s, 9), y.id FROM t x JOIN events y ON x.id = y.amount WHERE REPEAT(x.s, 9) <> ''");
  }

  @ParameterizedTest
  @EnumSource
  void notNullFieldOfANullRowStaysNull(Mode mode) {
    Comparison.of(mode, RandomQuery::create, "SELECT r.n, UPPER(s) || 'a', UPPER(s) || 'b' FROM d")
        .assertPlanHas("$upper");
  }
}
