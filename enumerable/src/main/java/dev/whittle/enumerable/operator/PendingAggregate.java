package dev.whittle.enumerable.operator;

import java.util.List;
import org.apache.calcite.adapter.enumerable.EnumerableConvention;
import org.apache.calcite.adapter.enumerable.EnumerableRel;
import org.apache.calcite.adapter.enumerable.EnumerableRelImplementor;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/**
 * Stands for an aggregate that Calcite cannot run while Volcano plans, such as a DISTINCT one,
 * which becomes an Expand afterwards. So Volcano can still push the whole aggregate to a source,
 * and its merge rules never see the Expand's guards.
 */
public final class PendingAggregate extends Aggregate implements EnumerableRel {
  private PendingAggregate(
      RelTraitSet traits,
      RelNode input,
      ImmutableBitSet groupSet,
      @Nullable List<ImmutableBitSet> groupSets,
      List<AggregateCall> calls) {
    super(input.getCluster(), traits, List.of(), input, groupSet, groupSets, calls);
  }

  public static PendingAggregate of(Aggregate aggregate) {
    return new PendingAggregate(
        aggregate.getCluster().traitSetOf(EnumerableConvention.INSTANCE),
        ToEnumerable.input(aggregate),
        aggregate.getGroupSet(),
        aggregate.getGroupSets(),
        aggregate.getAggCallList());
  }

  @Override
  public PendingAggregate copy(
      RelTraitSet traits,
      RelNode input,
      ImmutableBitSet groupSet,
      @Nullable List<ImmutableBitSet> groupSets,
      List<AggregateCall> calls) {
    return new PendingAggregate(traits, input, groupSet, groupSets, calls);
  }

  @Override
  public Result implement(EnumerableRelImplementor implementor, Prefer prefer) {
    throw new IllegalStateException("A pending aggregate must be expanded before it runs");
  }
}
