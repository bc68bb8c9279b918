package dev.whittle.flink;

import static dev.whittle.flink.Session.Mode.STREAMING;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.whittle.flink.Session.Mode;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import org.apache.flink.table.api.PlanReference;
import org.apache.flink.util.ExceptionUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Holds what the manual says of checkpoints, savepoints and compiled plans. */
class RecoveryIT {
  private static final int ROWS = 100;

  /** Every rule has work here. */
  static final String EVERYTHING =
      """
      SELECT o.ship.city, SUM(twice(e.amount)), MAX(twice(e.amount) + m.last_id)
      FROM events e JOIN orders o ON e.id = o.id JOIN (%s) m ON m.first_id = MOD(e.id, 2)
      GROUP BY o.ship.city"""
          .formatted(Workloads.GUARDED_MATCH);

  private final Workloads workloads = new Workloads(ROWS);
  @TempDir private Path savepoints;

  private Session stock() {
    return ready(Session.stock(STREAMING));
  }

  private Session whittle() {
    return ready(Session.whittle(STREAMING));
  }

  private Session ready(Session session) {
    return session
        .with(workloads::create)
        .set("execution.checkpointing.interval", "1 h")
        .set("restart-strategy.type", "none");
  }

  @Test
  void jobRestoresFromItsCheckpointAfterATaskFails() throws Exception {
    List<String> expected = stock().run(EVERYTHING).rows();
    Session session =
        whittle()
            .set("restart-strategy.type", "fixed-delay")
            .set("restart-strategy.fixed-delay.delay", "0 s");
    for (String mark : List.of("AS $twice", "ship_city", "LazyMatch", "PREV(*.")) {
      Comparison.assertPlanHas(mark, session.plan(EVERYTHING));
    }
    Job job = workloads.holdHalfway(() -> session.start(EVERYTHING));
    job.checkpoint("Join");
    workloads.events.failAtEnd();
    release();
    assertEquals(expected, job.await().rows());
    assertEquals(7, expected.size());
    assertTrue(workloads.events.restoredTasks.get() >= Cluster.PARALLELISM);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void matchRestoresASavepointOfStockAndTheOtherWayRound(boolean fromStock) throws Exception {
    Session before = fromStock ? stock() : whittle();
    Session after = fromStock ? whittle() : stock();
    String savepoint = suspend(() -> before.start(Workloads.GUARDED_MATCH));
    assertEquals(List.of("[0, 99]"), from(savepoint, after).run(Workloads.GUARDED_MATCH).rows());
    assertEquals(Cluster.PARALLELISM, workloads.events.restoredTasks.get());
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void joinRefusesASavepointOfTheOtherLayout(boolean fromStock) throws Exception {
    Session before = fromStock ? stock() : whittle();
    Session after = fromStock ? whittle() : stock();
    String savepoint = suspend(() -> before.start(Workloads.JOIN));
    assertFails("StateMigrationException", () -> from(savepoint, after).run(Workloads.JOIN));
  }

  @Test
  void sharingChangesOperatorIdsSoStocksSavepointNeedsItOff() throws Exception {
    List<String> expected = stock().run(Workloads.ROLLUP).rows();
    String savepoint = suspend(() -> stock().start(Workloads.ROLLUP));
    Session session = from(savepoint, whittle());
    assertFails("Cannot map checkpoint/savepoint state", () -> session.run(Workloads.ROLLUP));
    session.set(WhittleOptions.SHARED_CALLS, false);
    assertEquals(expected, session.run(Workloads.ROLLUP).rows());
  }

  @Test
  void compiledPlanRestoresItsSavepointWithOrWithoutWhittle() throws Exception {
    List<String> expected = stock().run(EVERYTHING).rows();
    String plan = whittle().compile(EVERYTHING).asJsonString();
    String savepoint = suspend(() -> load(plan, whittle()));
    assertEquals(expected, load(plan, from(savepoint, stock())).await().rows());
  }

  @ParameterizedTest
  @EnumSource
  void compiledPlanKeepsSharingAndRunsOnStock(Mode mode) {
    String plan =
        Session.whittle(mode).with(workloads::create).compile(Workloads.THREE_USES).asJsonString();
    assertEquals(ROWS, load(plan, Session.stock(mode).with(workloads::create)).await().calls());
  }

  @ParameterizedTest
  @EnumSource
  void compiledPlanKeepsTheShortcutAndFallsBackToEagerAggregates(Mode mode) {
    Session session = Session.whittle(mode).with(workloads::create);
    String plan = session.compile(Workloads.GUARDED_MATCH).asJsonString();
    assertTrue(plan.contains("B=AND(=(PREV(*.$2, 0), 0)"), plan);
    Job job = load(plan, Session.stock(mode).with(workloads::create)).await();
    assertEquals(List.of("[0, 99]"), job.rows());
    assertEquals((ROWS - 2) * (ROWS - 1) / 2, job.calls());
  }

  private static Job load(String plan, Session session) {
    return new Job(session.tables.loadPlan(PlanReference.fromJsonString(plan)));
  }

  private static Session from(String savepoint, Session session) {
    return session.set("execution.state-recovery.path", savepoint);
  }

  private String suspend(Supplier<Job> start) throws Exception {
    return workloads.suspend(start, savepoints);
  }

  private void release() {
    workloads.feeds().forEach(Feed::release);
  }

  private static void assertFails(String cause, Runnable job) {
    String trace =
        ExceptionUtils.stringifyException(assertThrows(CompletionException.class, job::run));
    assertTrue(trace.contains(cause), trace);
  }
}
