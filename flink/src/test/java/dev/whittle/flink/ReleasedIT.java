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

  private static final Map<String, String> QUERIES =
      Map.of("everything", RecoveryIT.EVERYTHING, "collections", COLLECTIONS);

  private final Workloads workloads = new Workloads(20, "released");

  /** Writes the files. Run it with the jar of a release. */
  public static void main(String[] args) throws Exception {
    ReleasedIT test = new ReleasedIT();
    String plan = test.whittle().compile(RecoveryIT.EVERYTHING).asJsonString();
    Files.writeString(STORED.resolve("plan.json"), plan);
    test.store(
        "compiled",
        () -> new Job(test.whittle().tables.loadPlan(PlanReference.fromJsonString(plan))));
    for (Map.Entry<String, String> query : QUERIES.entrySet()) {
      test.store(query.getKey(), () -> test.whittle().start(query.getValue()));
    }
    System.exit(0);
  }

  private void store(String name, Supplier<Job> start) throws Exception {
    Files.move(Path.of(URI.create(workloads.suspend(start, STORED))), STORED.resolve(name));
  }

  private Session whittle() {
    return Session.whittle(Mode.STREAMING)
        .with(workloads::create)
        .set("restart-strategy.type", "none");
  }

  private Session restoring(String name) {
    return whittle().set("execution.state-recovery.path", STORED.resolve(name).toUri());
  }

  @ParameterizedTest
  @ValueSource(strings = {"everything", "collections"})
  void savepointRestores(String name) {
    List<String> rows = restoring(name).run(QUERIES.get(name)).rows();
    assertTrue(workloads.events.restoredTasks.get() > 0);
    assertEquals(whittle().run(QUERIES.get(name)).rows(), rows);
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
    assertEquals(whittle().run(RecoveryIT.EVERYTHING).rows(), job.rows());
  }
}
