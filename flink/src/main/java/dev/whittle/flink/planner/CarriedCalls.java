package dev.whittle.flink.planner;

import dev.whittle.rules.reuse.CalcCarryRule;
import java.util.List;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Calc;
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
        || FlinkPlans.operators(plan).anyMatch(CarriedCalls::hasRemoteCall)) {
      return plan;
    }
    RelOptRule rule =
        CalcCarryRule.Config.DEFAULT
            .withPolicy(FlinkPolicy.of(plan))
            .withOperandSupplier(b -> b.operand(FlinkLogicalCalc.class).anyInputs())
            .toRule();
    RelNode carried = FlinkPlans.apply(List.of(rule), plan);
    return carried.deepEquals(plan)
        ? plan
        : FlinkPlans.apply(
            List.of(FlinkCalcMergeRule.INSTANCE, FlinkLogicalCalcRemoveRule.INSTANCE), carried);
  }

  private static boolean hasRemoteCall(RelNode rel) {
    return rel instanceof Calc calc
        && calc.getProgram().getExprList().stream()
            .anyMatch(node -> PythonUtil.isPythonCall(node) || AsyncUtil.isAsyncCall(node));
  }
}
