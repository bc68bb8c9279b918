package dev.whittle.flink;

import static dev.whittle.flink.Comparison.assertPlanHas;
import static dev.whittle.flink.Session.Mode.BATCH;
import static dev.whittle.flink.Session.Mode.STREAMING;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.Optional;
import org.apache.flink.table.api.PlannerConfig;
import org.apache.flink.table.api.TableConfig;
import org.junit.jupiter.api.Test;

/** Installs the packaged jar under Flink's default planner loader. */
class InstallIT {
  private static final Workloads WORKLOADS = new Workloads(10);

  @Test
  void testsRunOnThePackagedJarAndCannotSeeCalcite() {
    String source =
        WhittleFlink.class.getProtectionDomain().getCodeSource().getLocation().getPath();
    assertTrue(source.matches(".*/whittle-flink[-.\\d]*\\.jar"), source);
    assertThrows(
        ClassNotFoundException.class, () -> Class.forName("org.apache.calcite.rel.RelNode"));
  }

  @Test
  void secondCallChangesNothing() {
    Session session = Session.installed(BATCH);
    PlannerConfig first = session.tables.getConfig().getPlannerConfig();
    WhittleFlink.install(session.tables);
    assertSame(first, session.tables.getConfig().getPlannerConfig());
  }

  @Test
  void plannerConfigOfAnotherKindCanStillBeUnwrapped() {
    record Custom() implements PlannerConfig {}
    Session session = Session.stock(STREAMING);
    TableConfig config = session.tables.getConfig();
    config.setPlannerConfig(new Custom());
    WhittleFlink.install(session.tables);
    assertEquals(Optional.of(new Custom()), config.getPlannerConfig().unwrap(Custom.class));
  }

  @Test
  void flinksOwnOptionsTakeEffectAfterInstall() {
    String query =
        "SELECT 1 FROM orders o, customers c, events e WHERE o.id = e.id AND c.id = e.amount";
    Session session = Session.installed(BATCH).with(WORKLOADS::create);
    assertPlanHas("where=[true]", session.plan(query));
    List<String> reordered = session.set("table.optimizer.join-reorder-enabled", true).plan(query);
    assertTrue(reordered.stream().noneMatch(line -> line.contains("where=[true]")));
  }

  @Test
  void statementSetSharesInEachOfItsBlocks() {
    Session session =
        Session.whittle(STREAMING)
            .with(WORKLOADS::create)
            .execute("CREATE TABLE results (x INT, y INT) WITH ('connector' = 'memory')")
            .execute("CREATE TEMPORARY VIEW doubled AS " + Workloads.THREE_USES);
    Job job =
        new Job(
                session
                    .tables
                    .createStatementSet()
                    .addInsertSql("INSERT INTO results SELECT twice(x), twice(x) + y FROM doubled")
                    .addInsertSql("INSERT INTO results SELECT SUM(x), SUM(y) FROM doubled"))
            .await();
    assertEquals(11, job.rows().size());
    assertEquals(20, job.calls());
  }
}
