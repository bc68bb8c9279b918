package example;

import dev.whittle.plantests.Goldens;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.apache.calcite.config.CalciteConnectionConfig;
import org.apache.calcite.plan.Contexts;
import org.apache.calcite.plan.ConventionTraitDef;
import org.apache.calcite.plan.RelOptPlanner;
import org.apache.calcite.plan.volcano.VolcanoPlanner;
import org.apache.calcite.rel.RelCollationTraitDef;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.test.Fixtures;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.TestFactory;

/** Golden tests of Calcite's own rules, on the tables of its test kit, which have no data. */
class CalciteRulesTest {
  static Goldens in(Path folder) {
    return Goldens.in(folder).frontEnd(CalciteRulesTest::convert).generateRows(table -> true);
  }

  private static RelNode convert(String sql) {
    return Fixtures.forSqlToRel()
        .withFactory(factory -> factory.withPlannerFactory(context -> volcano()))
        .withConfig(config -> config.withExpand(false))
        .withDecorrelate(false)
        .withSql(sql)
        .toRel();
  }

  /** The test kit's own planner is a mock, which cannot implement a plan. */
  private static RelOptPlanner volcano() {
    VolcanoPlanner planner = new VolcanoPlanner(Contexts.of(CalciteConnectionConfig.DEFAULT));
    planner.addRelTraitDef(ConventionTraitDef.INSTANCE);
    planner.addRelTraitDef(RelCollationTraitDef.INSTANCE);
    planner.setExecutor(RexUtil.EXECUTOR);
    return planner;
  }

  @TestFactory
  Stream<DynamicNode> goldens() {
    return in(Path.of("src/test/resources/goldens")).tests();
  }
}
