package dev.whittle.flink;

import static dev.whittle.flink.Session.Mode.BATCH;
import static dev.whittle.flink.Session.Mode.STREAMING;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.whittle.flink.Session.Mode;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.flink.table.api.PlanReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests the sharing inside one operator, which the module has by default. */
class InPlaceIT {
  private static final int ROWS = 20;
  private final Workloads workloads = new Workloads(ROWS);

  @ParameterizedTest
  @EnumSource
  void jobHasStocksOperatorsAndOneCallARow(Mode mode) {
    Comparison.ofModule(mode, workloads::create, Workloads.THREE_USES)
        .assertCalls(3 * ROWS, ROWS)
        .assertPlanHas("shared=[twice(amount)]");
    List<String> stock =
        Session.stock(mode).with(workloads::create).operators(Workloads.THREE_USES);
    assertTrue(stock.contains("Calc"), stock::toString);
    assertEquals(
        stock, Session.module(mode).with(workloads::create).operators(Workloads.THREE_USES));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      # The use that comes first in the code is skipped.
      CASE WHEN id < 5 THEN twice(id) END, CASE WHEN id < 10 THEN twice(id) END | 15 | 10
      CASE WHEN tenth(amount) > 2 AND twice(id) > 9 THEN twice(id) END | 41 | 32
      JSON_ARRAY(JSON_OBJECT('a' VALUE twice(id))), JSON_OBJECT('a' VALUE twice(id)) | 40 | 20
      grow(to_day(amount), 1), grow(to_day(amount), 2) | 40 | 20
      grow(to_buffer(amount), 1), grow(to_buffer(amount), 2) | 40 | 40
      pair(id).n, pair(id).n + 1, pair(id).s | 60 | 20
      draw(id), draw(id) + 1 | 40 | 40
      """)
  void sharesWhatAColumnCouldNotHold(String columns, int onStock, int withWhittle) {
    Comparison.ofModule(STREAMING, workloads::create, "SELECT " + columns + " FROM events")
        .assertCalls(onStock, withWhittle);
  }

  @Test
  void functionsThatAreTrustedShareTheirObjects() {
    Session session =
        Session.module(BATCH).with(workloads::create).set(WhittleOptions.PURE_FUNCTIONS, true);
    assertEquals(
        ROWS,
        session.run("SELECT grow(to_buffer(id), 1), grow(to_buffer(id), 2) FROM events").calls());
  }

  @Test
  void aValueThatIsWronglyNotNullStaysNull() {
    Comparison.ofModule(
            STREAMING,
            RandomQuery::create,
            "SELECT x IS NULL, x + 1 FROM (SELECT ARRAY_DISTINCT(ARRAY[v, v])[2] AS x FROM d)")
        .assertPlanHas("shared=");
  }

  @Test
  void fusedCodeForgetsEachRecord() {
    Consumer<Session> fused =
        session ->
            session
                .with(workloads::create)
                .set("table.exec.operator-fusion-codegen.enabled", true)
                .set("table.exec.disabled-operators", "SortMergeJoin,NestedLoopJoin")
                .set("table.optimizer.adaptive-broadcast-join.strategy", "none")
                .set("table.optimizer.skewed-join-optimization.strategy", "none");
    String query =
        "SELECT twice(a.id + b.amount), twice(a.id + b.amount) + c.flag FROM events a JOIN events b ON a.id = b.id JOIN events c ON a.id = c.id";
    Comparison.ofModule(BATCH, fused, query).assertCalls(2 * ROWS, ROWS);
    assertTrue(Session.module(BATCH).with(fused).operators(query).contains("MultipleInput"));
  }

  @Test
  void eachRowOfAnAggregateInAPatternHasItsOwnValue() {
    Comparison.ofModule(
            STREAMING,
            workloads::create,
            """
        SELECT twice(total), twice(total) + 1 FROM events MATCH_RECOGNIZE (
          ORDER BY ts MEASURES SUM(twice(A.amount) * twice(A.amount)) AS total AFTER MATCH SKIP PAST LAST ROW
          PATTERN (A+ B) DEFINE A AS SUM(twice(A.amount) + twice(A.amount)) < 50, B AS TRUE)""")
        .assertPlanHas("shared=");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void savepointFitsStockAndTheOtherWayRound(boolean fromStock, @TempDir Path folder)
      throws Exception {
    Function<Boolean, Session> start =
        stock ->
            (stock ? Session.stock(STREAMING) : Session.module(STREAMING))
                .with(workloads::create)
                .set("restart-strategy.type", "none");
    List<String> expected = start.apply(true).run(Workloads.ROLLUP).rows();
    String savepoint =
        workloads.suspend(() -> start.apply(fromStock).start(Workloads.ROLLUP), folder);
    Job job =
        start
            .apply(!fromStock)
            .set("execution.state-recovery.path", savepoint)
            .run(Workloads.ROLLUP);
    assertEquals(expected, job.rows());
    assertEquals(ROWS / 2 * (fromStock ? 1 : 18), job.calls());
  }

  @Test
  void compiledPlanRunsOnStock() {
    String plan =
        Session.module(STREAMING)
            .with(workloads::create)
            .compile(Workloads.THREE_USES)
            .asJsonString();
    Job job =
        new Job(
                Session.stock(STREAMING)
                    .with(workloads::create)
                    .tables
                    .loadPlan(PlanReference.fromJsonString(plan)))
            .await();
    assertEquals(ROWS, job.rows().size());
  }

  @Test
  void oneOptionSwitchesTheShape() {
    Comparison.assertPlanHas(
        "shared=",
        Session.installed(STREAMING)
            .with(workloads::create)
            .set(WhittleOptions.SHARE_IN_PLACE, true)
            .plan(Workloads.THREE_USES));
    Comparison.assertPlanHas(
        "AS $twice",
        Session.module(STREAMING)
            .with(workloads::create)
            .set(WhittleOptions.SHARE_IN_PLACE, false)
            .plan(Workloads.THREE_USES));
  }

  @Test
  void inBatchACallOnOneSideOfAJoinRunsOnceARow() {
    String query =
        "SELECT e.id, o.id FROM events e LEFT JOIN (SELECT id FROM orders WHERE id < %d) o ON twice(e.id) < o.id";
    Comparison.ofModule(BATCH, workloads::create, query.formatted(ROWS))
        .assertCalls(ROWS * ROWS, ROWS);
    Comparison.ofModule(BATCH, workloads::create, query.formatted(0)).assertCalls(0, 0);
  }
}
