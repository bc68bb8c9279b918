package dev.whittle.enumerable.operator;

import dev.whittle.rex.ReusePolicy;
import dev.whittle.rules.reuse.MarkedCalc;
import java.util.List;
import org.apache.calcite.adapter.enumerable.EnumerableRel;
import org.apache.calcite.adapter.enumerable.EnumerableRelImplementor;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.hint.RelHint;
import org.apache.calcite.rex.RexProgram;

/** Runs a Calc as generated Java that honours its marks. */
public final class CompiledCalc extends MarkedCalc implements EnumerableRel {
  public CompiledCalc(RelTraitSet traits, RelNode input, RexProgram program, ReusePolicy policy) {
    super(input.getCluster(), traits, List.of(), input, program, policy);
  }

  @Override
  public CompiledCalc copy(RelTraitSet traits, RelNode input, RexProgram program) {
    return new CompiledCalc(traits, input, program, policy());
  }

  @Override
  public RelNode withHints(List<RelHint> hints) {
    return this;
  }

  @Override
  public Result implement(EnumerableRelImplementor implementor, Prefer prefer) {
    return LaneGenerator.implement(this, implementor, prefer);
  }
}
