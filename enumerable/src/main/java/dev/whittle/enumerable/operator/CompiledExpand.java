package dev.whittle.enumerable.operator;

import dev.whittle.rex.ReusePolicy;
import dev.whittle.rules.expand.Expand;
import java.util.List;
import org.apache.calcite.adapter.enumerable.EnumerableConvention;
import org.apache.calcite.adapter.enumerable.EnumerableRel;
import org.apache.calcite.adapter.enumerable.EnumerableRelImplementor;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelNode;
import org.jspecify.annotations.Nullable;

/** Runs an Expand as generated Java, in one loop with a compiled Calc below it. */
public final class CompiledExpand extends Expand implements EnumerableRel {
  private CompiledExpand(
      RelTraitSet traits,
      RelNode input,
      List<Branch> branches,
      List<String> names,
      @Nullable ReusePolicy sharing) {
    super(input.getCluster(), traits, input, branches, names, sharing);
  }

  /** Implements {@code expand} over an enumerable input. */
  public static CompiledExpand of(Expand expand, RelNode input) {
    RelTraitSet traits = expand.getCluster().traitSetOf(EnumerableConvention.INSTANCE);
    return new CompiledExpand(traits, input, expand.branches(), expand.names(), expand.sharing());
  }

  @Override
  public CompiledExpand copy(
      RelTraitSet traits, RelNode input, List<Branch> branches, @Nullable ReusePolicy sharing) {
    return new CompiledExpand(traits, input, branches, names(), sharing);
  }

  @Override
  public Result implement(EnumerableRelImplementor implementor, Prefer prefer) {
    return LaneGenerator.implement(this, implementor, prefer);
  }
}
