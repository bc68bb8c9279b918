package dev.whittle.flink.planner;

import dev.whittle.rex.Expr;
import dev.whittle.rex.ReusePolicy;
import dev.whittle.rex.path.FieldPath;
import dev.whittle.rules.WhittleRules;
import dev.whittle.rules.decision.Passes;
import dev.whittle.rules.host.Joins;
import dev.whittle.rules.reuse.CalcCarryRule;
import dev.whittle.rules.reuse.JoinCallRule;
import dev.whittle.rules.walk.Plans;
import java.util.List;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Calc;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.logical.LogicalJoin;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.flink.table.planner.plan.nodes.logical.FlinkLogicalCalc;
import org.apache.flink.table.planner.plan.rules.logical.FlinkCalcMergeRule;
import org.apache.flink.table.planner.plan.rules.logical.FlinkLogicalCalcRemoveRule;
import org.apache.flink.table.planner.plan.utils.AsyncUtil;
import org.apache.flink.table.planner.plan.utils.PythonUtil;
import org.apache.flink.table.planner.utils.ShortcutUtils;

/** Runs {@link CalcCarryRule} on Flink's logical plan, so that Flink then places the exchanges. */
final class CarriedCalls {
  private CarriedCalls() {}

  /**
   * Leaves a streaming plan alone, where a carried column would become part of a join's state; and
   * a plan with Python or async calls, whose Calcs Flink has already cut to a fixed shape.
   */
  static RelNode carry(RelNode plan) {
    if (!ShortcutUtils.unwrapContext(plan).isBatchMode()
        || !FlinkPolicy.isOn(WhittleRules.CALC_CARRY, plan)
        || Plans.operators(plan).anyMatch(CarriedCalls::hasRemoteCall)) {
      return plan;
    }
    ReusePolicy policy = FlinkPolicy.of(plan);
    RelOptRule rule =
        CalcCarryRule.Config.DEFAULT
            .withPolicy(policy.withKeepable(e -> policy.canKeep(e) && keepsNull(e)))
            .withOperandFor(FlinkLogicalCalc.class)
            .toRule();
    RelNode carried = Passes.together(List.of(rule), plan);
    return carried.equals(plan)
        ? plan
        : Passes.together(
            List.of(FlinkCalcMergeRule.INSTANCE, FlinkLogicalCalcRemoveRule.INSTANCE), carried);
  }

  /**
   * Runs {@link JoinCallRule} before Flink has its own logical operators, as the rule makes
   * Calcite's.
   */
  static RelNode hoistFromJoins(RelNode plan) {
    if (!ShortcutUtils.unwrapContext(plan).isBatchMode()
        || !FlinkPolicy.isOn(WhittleRules.JOIN_CALLS, plan)
        || !Plans.contains(plan, Join.class::isInstance)) {
      return plan;
    }
    ReusePolicy policy = FlinkPolicy.of(plan);
    ReusePolicy local =
        policy.withKeepable(
            e ->
                policy.canKeep(e)
                    && keepsNull(e)
                    && Expr.postOrder(List.of(e)).stream()
                        .noneMatch(part -> isRemote(part.template())));
    return Passes.together(
        List.of(
            JoinCallRule.Config.DEFAULT
                .withPolicy(local)
                .withOperandSupplier(
                    b ->
                        b.operand(LogicalJoin.class)
                            .predicate(
                                join ->
                                    Joins.isPlain(join)
                                        && !NarrowRows.isTemporal(join)
                                        && join.getHints().isEmpty())
                            .anyInputs())
                .toRule()),
        plan);
  }

  private static boolean isRemote(RexNode node) {
    return PythonUtil.isPythonCall(node, null) || AsyncUtil.isAsyncCall(node);
  }

  /**
   * Flink writes a NOT NULL column without a test for NULL, and its NOT NULL is not to be trusted.
   */
  private static boolean keepsNull(Expr value) {
    return UserFunctions.givesPrimitive(value.template())
        || (value.type().isNullable()
            && ((value.template() instanceof RexCall call && UserFunctions.isCalledBy(call))
                || Expr.postOrder(List.of(value)).stream()
                    .noneMatch(part -> FieldPath.isNested(part.type()))));
  }

  private static boolean hasRemoteCall(RelNode rel) {
    return rel instanceof Calc calc
        && calc.getProgram().getExprList().stream().anyMatch(CarriedCalls::isRemote);
  }
}
