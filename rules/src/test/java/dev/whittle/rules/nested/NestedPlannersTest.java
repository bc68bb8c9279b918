package dev.whittle.rules.nested;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.whittle.rules.WhittleRules;
import dev.whittle.rules.nested.StructTables.Run;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.calcite.plan.MulticastRelOptListener;
import org.apache.calcite.plan.RelOptPlanner;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.plan.hep.HepMatchOrder;
import org.apache.calcite.plan.hep.HepPlanner;
import org.apache.calcite.plan.hep.HepProgram;
import org.apache.calcite.plan.volcano.VolcanoPlanner;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Union;
import org.apache.calcite.rel.rules.CoreRules;
import org.apache.calcite.runtime.Hook;
import org.apache.calcite.tools.Program;
import org.apache.calcite.tools.Programs;
import org.apache.calcite.util.Holder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs the rules beside Calcite's own, in both planners, and compares with stock Calcite. */
class NestedPlannersTest {
  /** A test of each query in which only leaves are read. */
  @Retention(RetentionPolicy.RUNTIME)
  @ParameterizedTest
  @MethodSource("queries")
  @interface ForEachQuery {}

  static List<String> queries() {
    String leaves = "SELECT l.nested.name, r.info.geo.lat FROM l ";
    return List.of(
        leaves + "JOIN r ON l.id = r.id",
        leaves + "LEFT JOIN r ON l.id = r.id",
        leaves + "RIGHT JOIN r ON l.id = r.id",
        leaves + "FULL JOIN r ON l.id = r.id",
        leaves + "CROSS JOIN r",
        leaves + "JOIN r ON l.nested.score = r.info.geo.lat + 10",
        leaves + "LEFT JOIN r ON l.nested.score > r.info.geo.lon",
        leaves + "RIGHT JOIN r ON l.nested.score < r.info.geo.lon",
        leaves + "FULL JOIN r ON l.nested.score < r.info.geo.lon",
        leaves + ", r WHERE l.id = r.id AND l.nested.note = 'x'",
        leaves + "LEFT JOIN r ON l.id = r.id WHERE r.info.city IS NULL",
        leaves + "LEFT JOIN r ON l.id = r.id WHERE r.info.city <> 'Lima'",
        leaves + "JOIN r ON l.id = r.id ORDER BY l.nested.score DESC LIMIT 1",
        "SELECT l.nested.name, r.info.city, d.v.m.b FROM l"
            + " JOIN r ON l.id = r.id JOIN d ON d.k = l.id",
        "SELECT a.nested.name, b.nested.name, r.info.city, d.v.id FROM d"
            + " JOIN l a ON d.k = a.id LEFT JOIN l b ON b.id = d.v.m.a"
            + " LEFT JOIN r ON r.info.geo.lat < a.nested.score",
        "SELECT l.nested.name FROM l, r",
        "SELECT COUNT(*) FROM l JOIN r ON l.nested.score > r.info.geo.lat",
        "SELECT r.id, COUNT(*) FROM l JOIN r ON l.nested.score > r.info.geo.lat GROUP BY r.id",
        "SELECT r.info.city, SUM(l.nested.score) FROM l JOIN r ON l.id = r.id GROUP BY r.info.city",
        "SELECT x.nested.name FROM (SELECT * FROM l JOIN d ON l.id = d.k) x WHERE x.v.m.a < x.id + 1",
        "SELECT x.g.lon, x.n + x.n FROM"
            + " (SELECT r.info.geo AS g, l.id * 2 AS n FROM l JOIN r ON l.id = r.id) x",
        "SELECT x.v.m.b FROM (SELECT * FROM d ORDER BY k DESC LIMIT 1) x JOIN l ON x.k = l.id",
        "SELECT x.info.city FROM"
            + " (SELECT r.info, l.id FROM l JOIN r ON l.id = r.id ORDER BY l.id LIMIT 1 OFFSET 1) x",
        "SELECT COALESCE(r.info.city, 'none') FROM l LEFT JOIN r ON l.id = r.id",
        "SELECT COUNT(l.nested.score) OVER (PARTITION BY r.info.city) FROM l, r",
        "SELECT u.nested.name FROM (SELECT * FROM l UNION ALL SELECT * FROM l WHERE id = 1) u",
        "SELECT u.nested.name, r.info.city FROM"
            + " (SELECT * FROM l UNION ALL SELECT * FROM l) u JOIN r ON u.id = r.id");
  }

  @ForEachQuery
  void volcanoChoosesThePrunedPlan(String sql) throws SQLException {
    assertPrunedInVolcano(sql, false);
  }

  @ForEachQuery
  void topDownVolcanoChoosesThePrunedPlan(String sql) throws SQLException {
    assertPrunedInVolcano(sql, true);
  }

  @ForEachQuery
  void pruningSurvivesStockPlanning(String sql) throws SQLException {
    assertPruned(StructTables.run(sql), pruneAndRun(sql));
  }

  @Test
  void outerJoinKeepsUnmatchedRightRowsThatLookAlike() throws SQLException {
    String sql = "SELECT COUNT(*) FROM l %s JOIN r ON l.nested.score < r.info.geo.lat";
    assertEquals(List.of("3"), pruneAndRun(sql.formatted("RIGHT")).rows());
    assertEquals(List.of("6"), pruneAndRun(sql.formatted("FULL")).rows());
  }

  @ForEachQuery
  void pruneKeepsTheRowTypeAndSettles(String sql) throws SQLException {
    RelNode rel = StructTables.converted(sql);
    RelNode pruned = prune(rel);
    assertEquals(rel.getRowType(), pruned.getRowType());
    assertEquals(List.of(), structsCarried(pruned), () -> RelOptUtil.toString(pruned));
    assertSame(pruned, prune(pruned));
  }

  @ForEachQuery
  void flattenedPlanKeepsItsRowType(String sql) throws Exception {
    RelNode rel = StructTables.flattened(sql);
    RelNode pruned = prune(rel);
    assertEquals(rel.getRowType(), pruned.getRowType());
    assertEquals(List.of(), structsCarried(pruned), () -> RelOptUtil.toString(pruned));
  }

  @ForEachQuery
  void hepEndsBesideTheRulesThatMoveProjects(String sql) throws SQLException {
    int limit = 200;
    for (HepMatchOrder order : HepMatchOrder.values()) {
      HepPlanner planner =
          new HepPlanner(
              HepProgram.builder()
                  .addMatchOrder(order)
                  .addMatchLimit(limit)
                  .addGroupBegin()
                  .addRuleInstance(WhittleRules.NESTED_JOIN_TRANSPOSE)
                  .addRuleInstance(WhittleRules.NESTED_SEMI_JOIN_TRANSPOSE)
                  .addRuleInstance(WhittleRules.NESTED_PROJECT_TRANSPOSE)
                  .addRuleInstance(WhittleRules.NESTED_UNION_TRANSPOSE)
                  .addRuleInstance(CoreRules.PROJECT_MERGE)
                  .addRuleInstance(CoreRules.PROJECT_REMOVE)
                  .addRuleInstance(CoreRules.FILTER_PROJECT_TRANSPOSE)
                  .addRuleInstance(CoreRules.FILTER_INTO_JOIN)
                  .addRuleInstance(CoreRules.JOIN_PUSH_EXPRESSIONS)
                  .addRuleInstance(CoreRules.SORT_PROJECT_TRANSPOSE)
                  .addRuleInstance(CoreRules.AGGREGATE_PROJECT_MERGE)
                  .addGroupEnd()
                  .build());
      FiringCounter firings = new FiringCounter();
      planner.addListener(firings);
      planner.setRoot(StructTables.converted(sql));
      RelNode pruned = planner.findBestExp();
      assertTrue(firings.count < limit, order::name);
      assertEquals(List.of(), structsCarried(pruned), () -> RelOptUtil.toString(pruned));
    }
  }

  @ForEachQuery
  void hepEndsBesideTheRulesThatLiftLeavesAgain(String sql) throws SQLException {
    int limit = 1_000;
    List<RelOptRule> rules = new ArrayList<>(StructTables.RULES);
    rules.add(CoreRules.PROJECT_MERGE);
    rules.add(CoreRules.FILTER_PROJECT_TRANSPOSE);
    rules.add(CoreRules.SORT_PROJECT_TRANSPOSE);
    HepPlanner planner =
        new HepPlanner(HepProgram.builder().addMatchLimit(limit).addRuleCollection(rules).build());
    FiringCounter firings = new FiringCounter();
    planner.addListener(firings);
    planner.setRoot(StructTables.converted(sql));
    planner.findBestExp();
    assertTrue(firings.count < limit);
  }

  private static Run pruneAndRun(String sql) throws SQLException {
    Program prune = (planner, rel, traits, views, lattices) -> prune(rel);
    Consumer<Holder<Program>> install =
        program -> program.set(Programs.sequence(prune, Programs.standard()));
    try (Hook.Closeable ignored = Hook.PROGRAM.addThread(install)) {
      return StructTables.run(sql);
    }
  }

  private static void assertPrunedInVolcano(String sql, boolean topDown) throws SQLException {
    Run stock = StructTables.run(sql);
    Consumer<RelOptPlanner> install =
        planner -> {
          ((VolcanoPlanner) planner).setTopDownOpt(topDown);
          StructTables.RULES.forEach(planner::addRule);
        };
    try (Hook.Closeable ignored = Hook.PLANNER.addThread(install)) {
      assertPruned(stock, StructTables.run(sql));
    }
  }

  private static void assertPruned(Run stock, Run pruned) {
    String plan = RelOptUtil.toString(pruned.plan());
    assertEquals(stock.columns(), pruned.columns(), plan);
    assertEquals(
        stock.rows().stream().sorted().toList(), pruned.rows().stream().sorted().toList(), plan);
    assertEquals(List.of(), structsCarried(pruned.plan()), plan);
  }

  private static RelNode prune(RelNode rel) {
    return NestedFields.prune(rel, StructTables.RULES);
  }

  /** Returns the struct columns that enter a join or a union. */
  private static List<String> structsCarried(RelNode rel) {
    List<String> structs = new ArrayList<>();
    for (RelNode input : rel.getInputs()) {
      if (rel instanceof Join || rel instanceof Union) {
        input.getRowType().getFieldList().stream()
            .filter(field -> field.getType().isStruct())
            .forEach(field -> structs.add(field.getName()));
      }
      structs.addAll(structsCarried(input));
    }
    return structs;
  }

  /** Counts the rewrites of all rules. */
  private static final class FiringCounter extends MulticastRelOptListener {
    private int count;

    @Override
    public void ruleProductionSucceeded(RuleProductionEvent event) {
      count += event.isBefore() ? 1 : 0;
    }
  }
}
