package dev.whittle.flink;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.whittle.flink.Session.Mode;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.flink.table.api.PlanReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Restores a compiled plan and savepoints that the release wrote. */
class ReleasedIT {
  private static final Path STORED = Path.of("src/test/resources/released").toAbsolutePath();

  /** Has shared values of the kinds whose columns have changed since: NOT NULL, and mutable. */
  private static final String COLLECTIONS =
      """
      SELECT flag, SUM(ARRAY_DISTINCT(ARRAY[n, n])[1]), MAX(ARRAY_DISTINCT(ARRAY[n, n])[1] + 1),
        SUM(CARDINALITY(reused(n)) * CARDINALITY(reused(n + 1))), MAX(CARDINALITY(reused(n)) + CARDINALITY(reused(n + 1)))
      FROM (SELECT flag, CAST(COALESCE(amount, 0) AS BIGINT) AS n FROM events) GROUP BY flag""";

  /** Has families of calls, and a cheap test after a costly one. */
  private static final String TEXTS =
      """
      SELECT SPLIT_INDEX(ship.note, 'x', 1), MAX(SPLIT_INDEX(ship.note, 'x', 2)), MAX(JSON_VALUE(ship.note, '$.a')),
        MAX(JSON_VALUE(ship.note, '$.b')), COUNT(*)
      FROM orders WHERE MD5(ship.note) <> '' AND id > 2 GROUP BY SPLIT_INDEX(ship.note, 'x', 1)""";

  private static final String GUARDED =
      """
      SELECT flag, SUM(twice(id)), MAX(twice(id) + twice(amount)), MIN(twice(flag))
      FROM events WHERE twice(amount) > 2 AND id > 2 AND twice(id) > 0 GROUP BY flag""";

  /** A job whose name ends in "in-place" was planned as the module plans. */
  private static final Map<String, String> QUERIES =
      Map.of(
          "everything", RecoveryIT.EVERYTHING,
          "collections", COLLECTIONS,
          "texts", TEXTS,
          "guarded", GUARDED,
          "texts-in-place", TEXTS,
          "everything-in-place", RecoveryIT.EVERYTHING);

  private final Workloads workloads = new Workloads(20, "released");

  /** Writes the files that are missing. Run it with the jar of a release. */
  public static void main(String[] args) throws Exception {
    ReleasedIT test = new ReleasedIT();
    if (Files.notExists(STORED.resolve("plan.json"))) {
      String plan = test.whittle("compiled").compile(RecoveryIT.EVERYTHING).asJsonString();
      Files.writeString(STORED.resolve("plan.json"), plan);
      test.store(
          "compiled",
          () ->
              new Job(
                  test.whittle("compiled").tables.loadPlan(PlanReference.fromJsonString(plan))));
    }
    for (String name : QUERIES.keySet()) {
      if (Files.notExists(STORED.resolve(name))) {
        test.store(name, () -> test.whittle(name).start(QUERIES.get(name)));
      }
    }
    System.exit(0);
  }

  private void store(String name, Supplier<Job> start) throws Exception {
    Files.move(Path.of(URI.create(workloads.suspend(start, STORED))), STORED.resolve(name));
  }

  private Session whittle(String name) {
    return (name.endsWith("in-place")
            ? Session.module(Mode.STREAMING)
            : Session.whittle(Mode.STREAMING))
        .with(workloads::create)
        .set("restart-strategy.type", "none");
  }

  private Session restoring(String name) {
    return whittle(name).set("execution.state-recovery.path", STORED.resolve(name).toUri());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "everything",
        "collections",
        "texts",
        "guarded",
        "texts-in-place",
        "everything-in-place"
      })
  void savepointRestores(String name) {
    List<String> rows = restoring(name).run(QUERIES.get(name)).rows();
    assertTrue(workloads.feeds().stream().anyMatch(feed -> feed.restoredTasks.get() > 0));
    assertEquals(whittle(name).run(QUERIES.get(name)).rows(), rows);
  }

  @Test
  void compiledPlanRestoresItsSavepoint() {
    Job job =
        new Job(
                restoring("compiled")
                    .tables
                    .loadPlan(PlanReference.fromFile(STORED.resolve("plan.json"))))
            .await();
    assertTrue(workloads.events.restoredTasks.get() > 0);
    assertEquals(whittle("compiled").run(RecoveryIT.EVERYTHING).rows(), job.rows());
  }
}
