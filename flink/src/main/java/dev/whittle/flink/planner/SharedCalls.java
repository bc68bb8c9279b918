package dev.whittle.flink.planner;

import dev.whittle.rules.reuse.CalcStackRule;
import dev.whittle.rules.walk.Plans;
import java.util.List;
import java.util.Set;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelCollations;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Calc;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.logical.LogicalFilter;
import org.apache.calcite.rel.logical.LogicalProject;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexProgram;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexUtil;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalCalc;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalCalc;
import org.apache.flink.table.planner.plan.trait.FlinkRelDistribution;
import org.jspecify.annotations.Nullable;

/**
 * Runs {@link CalcStackRule} on one of Flink's physical Calcs.
 *
 * <p>The rule is given the Calc as a Project and a Filter, because Flink generates code from trees:
 * two RAND() calls that its program holds as one are still drawn twice.
 */
final class SharedCalls {
  private final Calc calc;
  private final RexBuilder rex;

  private SharedCalls(Calc calc) {
    this.calc = calc;
    this.rex = calc.getCluster().getRexBuilder();
  }

  /** Python and async calls are in Calcs of other classes, and stay as they are. */
  static RelNode share(RelNode plan) {
    RelOptRule rule = CalcStackRule.Config.DEFAULT.withPolicy(FlinkPolicy.of(plan)).toRule();
    return Plans.bottomUp(
        plan,
        rel ->
            rel instanceof StreamPhysicalCalc || rel instanceof BatchPhysicalCalc
                ? new SharedCalls((Calc) rel).stack(rule)
                : rel);
  }

  private RelNode stack(RelOptRule rule) {
    RelNode trees = asTrees();
    RelNode stack = FlinkPlans.apply(List.of(rule), trees);
    if (stack.deepEquals(trees)) {
      return calc;
    }
    // The rule writes no Project that would hand every column on.
    return stack instanceof Project top
        ? write(top.getProjects(), top.getInput(), calc.getRowType(), calc.getTraitSet())
        : write(
            rex.identityProjects(stack.getRowType()), stack, calc.getRowType(), calc.getTraitSet());
  }

  private RelNode asTrees() {
    RexProgram program = calc.getProgram();
    RelNode input = new StandIn(calc.getCluster(), program.getInputRowType());
    if (program.getCondition() != null) {
      input = LogicalFilter.create(input, flatten(program.expandLocalRef(program.getCondition())));
    }
    List<RexNode> projects =
        program.getProjectList().stream().map(program::expandLocalRef).toList();
    return LogicalProject.create(
        input, List.of(), projects, calc.getRowType().getFieldNames(), Set.of());
  }

  /** A Filter takes no AND directly inside an AND. */
  private RexNode flatten(RexNode condition) {
    return condition.accept(
        new RexShuttle() {
          @Override
          public RexNode visitCall(RexCall call) {
            return RexUtil.flatten(rex, super.visitCall(call));
          }
        });
  }

  /** Writes a Calc, above Calcs that hand on only the columns that it reads. */
  private RelNode write(
      List<? extends RexNode> projects, RelNode source, RelDataType rowType, RelTraitSet traits) {
    RexNode condition = source instanceof Filter filter ? filter.getCondition() : null;
    RelNode below = source instanceof Filter filter ? filter.getInput() : source;
    if (!(below instanceof Project lower)) {
      return physical(calc.getInput(), projects, condition, rowType, traits);
    }
    List<Integer> read = RelOptUtil.InputFinder.bits(List.copyOf(projects), condition).asList();
    RelNode input =
        write(
            read.stream().map(lower.getProjects()::get).toList(),
            lower.getInput(),
            rex.getTypeFactory()
                .createStructType(
                    read.stream().map(lower.getRowType().getFieldList()::get).toList()),
            // The changelog mode stays. The order and the distribution name columns that may go.
            traits.replace(RelCollations.EMPTY).replace(FlinkRelDistribution.ANY()));
    RexShuttle renumber =
        new RexShuttle() {
          @Override
          public RexNode visitInputRef(RexInputRef ref) {
            return new RexInputRef(read.indexOf(ref.getIndex()), ref.getType());
          }
        };
    return physical(input, renumber.apply(projects), renumber.apply(condition), rowType, traits);
  }

  private RelNode physical(
      RelNode input,
      List<? extends RexNode> projects,
      @Nullable RexNode condition,
      RelDataType rowType,
      RelTraitSet traits) {
    RexProgram program = RexProgram.create(input.getRowType(), projects, condition, rowType, rex);
    return calc instanceof StreamPhysicalCalc
        ? new StreamPhysicalCalc(calc.getCluster(), traits, input, program, rowType)
        : new BatchPhysicalCalc(calc.getCluster(), traits, input, program, rowType);
  }
}
