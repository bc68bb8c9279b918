package dev.whittle.enumerable.barrier;

import dev.whittle.rex.Expr;
import dev.whittle.rex.ExprGraph;
import dev.whittle.rules.decision.Passes;
import dev.whittle.rules.nested.CorrelatedLeaves;
import dev.whittle.rules.reuse.CalcStackRule;
import dev.whittle.rules.reuse.Layer;
import dev.whittle.rules.reuse.MarkedCalc;
import dev.whittle.rules.reuse.SubPlans;
import dev.whittle.rules.walk.Plans;
import java.util.List;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rex.RexCall;

/** Puts up and takes down the barriers that keep Calcite's rules from moving or copying a call. */
public final class Barriers {
  private static final int MAX_TREE_SIZE = 100_000;

  private Barriers() {}

  public static RelNode raise(RelNode plan) {
    return ExpressionBarriers.protect(
        SubPlans.pinNonDeterministic(
            Barrier.protect(CorrelatedLeaves.toColumns(stackHugeCalcs(plan)))));
  }

  /** Returns whether a call stands for an expression that is behind a barrier. */
  public static boolean hides(RexCall call) {
    return call.getOperator() instanceof BarrierFunction;
  }

  /** Returns a plan without its barriers. */
  public static RelNode remove(RelNode rel) {
    return ExpressionBarriers.open(Plans.bottomUp(rel, Barrier::strip));
  }

  /** Calcite spells a Calc out as trees, which takes for ever if it shares deeply. */
  private static RelNode stackHugeCalcs(RelNode rel) {
    if (!Plans.contains(rel, Barriers::isHugeAsTree)) {
      return rel;
    }
    CalcStackRule stack =
        CalcStackRule.Config.DEFAULT
            .withOperandSupplier(
                b -> b.operand(MarkedCalc.class).predicate(Barriers::isHugeAsTree).anyInputs())
            .toRule();
    return Passes.together(List.of(stack), rel);
  }

  private static boolean isHugeAsTree(RelNode rel) {
    return rel instanceof MarkedCalc
        && Expr.treeSize(Layer.read(new ExprGraph(), rel).roots()) > MAX_TREE_SIZE;
  }
}
