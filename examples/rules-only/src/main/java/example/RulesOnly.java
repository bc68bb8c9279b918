package example;

import dev.whittle.rules.WhittleRules;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.plan.hep.HepPlanner;
import org.apache.calcite.plan.hep.HepProgram;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.tools.Frameworks;
import org.apache.calcite.tools.RelBuilder;

/** Registers the rules in a planner, and prints a plan in which one call serves three uses. */
public final class RulesOnly {
  private RulesOnly() {}

  public static void main(String[] args) {
    RelBuilder b =
        RelBuilder.create(
            Frameworks.newConfigBuilder().defaultSchema(Frameworks.createRootSchema(true)).build());
    b.values(new String[] {"city"}, "Lima", "Oslo");
    RexNode upper = b.call(SqlStdOperatorTable.UPPER, b.field("city"));
    b.filter(b.greaterThan(upper, b.literal("M")))
        .project(upper, b.call(SqlStdOperatorTable.CHAR_LENGTH, upper));

    HepPlanner planner =
        new HepPlanner(HepProgram.builder().addRuleCollection(WhittleRules.all()).build());
    planner.setRoot(b.build());
    System.out.print(RelOptUtil.toString(planner.findBestExp()));
  }
}
