package dev.whittle.enumerable.workaround;

import dev.whittle.rex.ExprGraph;
import dev.whittle.rex.ReusePolicy;
import dev.whittle.rex.Verdict;
import dev.whittle.rules.host.Operators;
import dev.whittle.rules.reuse.Layer;
import dev.whittle.rules.walk.Plans;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Calc;
import org.apache.calcite.rel.core.Correlate;

/**
 * Splits the Calcs of a correlated plan into Filters and Projects. A program holds a variable apart
 * from its field, so Calcite's trimmer misses the read; and the decorrelator cannot widen a Calc.
 */
public final class CorrelatedCalcs {
  private CorrelatedCalcs() {}

  public static RelNode split(RelNode plan) {
    return Plans.contains(plan, Correlate.class::isInstance)
        ? Plans.bottomUp(plan, CorrelatedCalcs::splitOne)
        : plan;
  }

  private static RelNode splitOne(RelNode rel) {
    if (!(rel instanceof Calc) || rel.getConvention() != Convention.NONE) {
      return rel;
    }
    Layer layer = Layer.read(new ExprGraph(), rel);
    // As a tree, a non-deterministic call with two uses would be two calls.
    return layer.verdict(ReusePolicy.DEFAULT).with(Verdict.Reuse.ONE_CALL_SITE).isEmpty()
        ? layer.asFilterAndProject(Operators.logical())
        : rel;
  }
}
