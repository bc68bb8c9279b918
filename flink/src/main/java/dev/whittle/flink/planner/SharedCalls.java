package dev.whittle.flink.planner;

import dev.whittle.flink.planner.nodes.Nodes;
import dev.whittle.rex.ReusePolicy;
import dev.whittle.rules.WhittleRules;
import dev.whittle.rules.decision.Passes;
import dev.whittle.rules.program.RuleChoice;
import dev.whittle.rules.reuse.CalcStackRule;
import dev.whittle.rules.walk.Plans;
import java.util.List;
import java.util.function.Function;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelCollations;
import org.apache.calcite.rel.RelDistribution;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Calc;
import org.apache.calcite.rel.logical.LogicalFilter;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexProgram;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.validate.SqlValidatorUtil;
import org.apache.calcite.util.Util;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalCalc;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalCalc;
import org.apache.flink.table.planner.plan.trait.FlinkRelDistribution;
import org.apache.flink.table.planner.plan.trait.FlinkRelDistributionTraitDef;

/**
 * Runs {@link CalcStackRule} on one of Flink's physical Calcs.
 *
 * <p>The rule is given the Calc as a Project and a Filter, because Flink generates code from trees:
 * two RAND() calls that its program holds as one still run twice.
 */
final class SharedCalls {
  private final Calc calc;
  private final RexBuilder rex;

  private SharedCalls(Calc calc) {
    this.calc = calc;
    this.rex = calc.getCluster().getRexBuilder();
  }

  /** Shares in columns, which changes the shape of a job. */
  static RelNode stack(RelNode plan) {
    ReusePolicy policy = FlinkPolicy.of(plan);
    return onCalcs(plan, calc -> new SharedCalls(calc).stack(policy));
  }

  /** Shares inside each operator. */
  static RelNode inPlace(RelNode plan) {
    ReusePolicy policy = FlinkPolicy.inPlace(plan);
    return Plans.bottomUp(plan, rel -> Nodes.sharing(rel, policy));
  }

  /**
   * Runs the cheap tests of each Calc first. It comes last, as Flink's simplifier has an order of
   * its own.
   */
  static RelNode orderTests(RelNode plan) {
    RuleChoice choice = FlinkPolicy.choice(plan);
    List<RelOptRule> rule = List.of(choice.configure(WhittleRules.CHEAP_TESTS_FIRST));
    return !choice.isEnabled(WhittleRules.CHEAP_TESTS_FIRST)
        ? plan
        : onCalcs(
            plan,
            calc -> {
              // Alone, so that no two operators become one.
              RelNode alone =
                  calc.copy(
                      calc.getTraitSet(),
                      List.of(new StandIn(calc.getCluster(), calc.getInput().getRowType())));
              RelNode ordered = Passes.together(rule, alone);
              return ordered.equals(alone)
                  ? calc
                  : ordered.copy(calc.getTraitSet(), calc.getInputs());
            });
  }

  private static RelNode onCalcs(RelNode plan, Function<Calc, RelNode> rewrite) {
    return Plans.bottomUp(plan, rel -> Nodes.isPlainCalc(rel) ? rewrite.apply((Calc) rel) : rel);
  }

  private RelNode stack(ReusePolicy policy) {
    RelNode trees = asTrees();
    List<Level> levels = levels(trees, policy);
    int height =
        calc instanceof StreamPhysicalCalc
            ? levels(trees, policy.withPureFunctions(function -> true)).size()
            : levels.size();
    if (height == 1) {
      return calc;
    }
    // Operator IDs follow from a job's shape, so a value that may change takes no Calc away, and
    // adds none.
    levels =
        new NullableColumns(calc.getInput())
            .protect(levels.size() <= height ? levels : Level.read(trees));
    if (calc instanceof BatchPhysicalCalc && isHashed()) {
      levels = HashKeys.align(levels, calc.getInput().getRowType().getFieldCount(), rex);
    }
    RelNode rel = calc.getInput();
    for (Level level : Util.skipLast(levels)) {
      RelDataType rowType =
          RexUtil.createStructType(
              rex.getTypeFactory(),
              level.projects(),
              level.names(),
              SqlValidatorUtil.EXPR_SUGGESTER);
      // The changelog mode stays. The order and the distribution name columns that may go.
      rel =
          physical(
              rel,
              level,
              rowType,
              calc.getTraitSet().replace(RelCollations.EMPTY).replace(FlinkRelDistribution.ANY()));
    }
    rel = physical(rel, Util.last(levels), calc.getRowType(), calc.getTraitSet());
    // Flink refuses a Calc that has neither a projection nor a condition.
    Level filler =
        new Level(
            List.copyOf(rex.identityProjects(calc.getRowType())),
            calc.getRowType().getFieldNames(),
            rex.makeLiteral(true));
    for (int i = levels.size(); i < height; i++) {
      rel = physical(rel, filler, calc.getRowType(), calc.getTraitSet());
    }
    return rel;
  }

  private static List<Level> levels(RelNode trees, ReusePolicy policy) {
    return Level.read(
        Passes.together(List.of(CalcStackRule.Config.DEFAULT.withPolicy(policy).toRule()), trees));
  }

  private boolean isHashed() {
    RelDistribution distribution =
        calc.getTraitSet().getTrait(FlinkRelDistributionTraitDef.INSTANCE());
    return distribution != null && distribution.getType() == RelDistribution.Type.HASH_DISTRIBUTED;
  }

  private RelNode asTrees() {
    RexProgram program = calc.getProgram();
    RelNode input = new StandIn(calc.getCluster(), program.getInputRowType());
    if (program.getCondition() != null) {
      input =
          LogicalFilter.create(
              input, Plans.flatten(program.expandLocalRef(program.getCondition()), calc));
    }
    List<RexNode> projects =
        program.getProjectList().stream().map(program::expandLocalRef).toList();
    return Plans.project(
        input,
        projects,
        RexUtil.createStructType(
            rex.getTypeFactory(),
            projects,
            calc.getRowType().getFieldNames(),
            SqlValidatorUtil.F_SUGGESTER));
  }

  private RelNode physical(RelNode input, Level level, RelDataType rowType, RelTraitSet traits) {
    RexProgram program =
        RexProgram.create(input.getRowType(), level.projects(), level.condition(), rowType, rex);
    return calc instanceof StreamPhysicalCalc
        ? new StreamPhysicalCalc(calc.getCluster(), traits, input, program, rowType)
        : new BatchPhysicalCalc(calc.getCluster(), traits, input, program, rowType);
  }
}
