package dev.whittle.enumerable.plan;

import dev.whittle.rex.Expr;
import dev.whittle.rex.ExprGraph;
import dev.whittle.rules.decision.Passes;
import dev.whittle.rules.nested.CorrelatedLeaves;
import dev.whittle.rules.reuse.CalcStackRule;
import dev.whittle.rules.reuse.Layer;
import dev.whittle.rules.reuse.MarkedCalc;
import dev.whittle.rules.walk.Plans;
import java.util.HashMap;
import java.util.Map;
import org.apache.calcite.plan.hep.HepProgram;
import org.apache.calcite.rel.RelNode;
import org.apiguardian.api.API;

/** Readies a logical plan for Calcite's clean-up and cost-based steps. */
@API(status = API.Status.INTERNAL)
public final class Handover {
  private static final int MAX_TREE_SIZE = 100_000;

  private Handover() {}

  public static RelNode prepare(RelNode rel) {
    return Seals.seal(
        Fence.protect(CorrelatedLeaves.toColumns(CorrelatedCalcs.split(stackHugeCalcs(rel)))));
  }

  /** Returns a plan without its fences and seals, for people to read. */
  public static RelNode undo(RelNode rel) {
    return Seals.open(Plans.bottomUp(rel, Fence::strip));
  }

  /** Calcite spells a Calc out as trees, which takes for ever if it shares deeply. */
  private static RelNode stackHugeCalcs(RelNode rel) {
    if (!Plans.contains(rel, Handover::isHugeAsTree)) {
      return rel;
    }
    CalcStackRule stack =
        CalcStackRule.Config.DEFAULT
            .withOperandSupplier(
                b -> b.operand(MarkedCalc.class).predicate(Handover::isHugeAsTree).anyInputs())
            .as(CalcStackRule.Config.class)
            .toRule();
    return Passes.run(HepProgram.builder().addRuleInstance(stack).build(), rel);
  }

  private static boolean isHugeAsTree(RelNode rel) {
    if (!(rel instanceof MarkedCalc)) {
      return false;
    }
    Map<Expr, Double> sizes = new HashMap<>();
    for (Expr expr : Expr.postOrder(Layer.read(new ExprGraph(), rel).roots())) {
      sizes.put(
          expr, 1 + expr.operands().stream().mapToDouble(e -> sizes.getOrDefault(e, 0d)).sum());
    }
    return sizes.values().stream().anyMatch(size -> size > MAX_TREE_SIZE);
  }
}
