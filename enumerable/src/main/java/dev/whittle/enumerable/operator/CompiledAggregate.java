package dev.whittle.enumerable.operator;

import dev.whittle.enumerable.codegen.IntegerSums;
import java.util.List;
import org.apache.calcite.adapter.enumerable.AggImplementor;
import org.apache.calcite.adapter.enumerable.EnumerableConvention;
import org.apache.calcite.adapter.enumerable.EnumerableRel;
import org.apache.calcite.adapter.enumerable.EnumerableRelImplementor;
import org.apache.calcite.adapter.enumerable.RexImpTable;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/** Runs a plain Aggregate as generated Java, in one loop with the Calc and Expand below it. */
public final class CompiledAggregate extends Aggregate implements EnumerableRel {
  /** The keys are the fields of one record, whose methods must stay small. */
  private static final int MAX_KEYS = 64;

  private CompiledAggregate(
      RelTraitSet traits, RelNode input, ImmutableBitSet keys, List<AggregateCall> calls) {
    super(input.getCluster(), traits, List.of(), input, keys, null, calls);
  }

  /** Implements an aggregate that {@link #supports} over an enumerable input. */
  public static CompiledAggregate of(Aggregate aggregate, RelNode input) {
    RelTraitSet traits = aggregate.getCluster().traitSetOf(EnumerableConvention.INSTANCE);
    return new CompiledAggregate(
        traits, input, aggregate.getGroupSet(), aggregate.getAggCallList());
  }

  public static boolean supports(Aggregate aggregate) {
    return aggregate.getGroupType() == Group.SIMPLE
        && aggregate.getGroupCount() <= MAX_KEYS
        && hasImplementors(aggregate)
        && aggregate.getAggCallList().stream()
            .allMatch(
                c -> !c.isDistinct() && c.distinctKeys == null && c.collation.getKeys().isEmpty());
  }

  /**
   * Returns whether Calcite has Java code for each function. For AVG of a DOUBLE, say, it has none.
   */
  public static boolean hasImplementors(Aggregate aggregate) {
    return aggregate.getAggCallList().stream().allMatch(call -> implementor(call) != null);
  }

  static @Nullable AggImplementor implementor(AggregateCall call) {
    return RexImpTable.INSTANCE.get(
        IntegerSums.exact(call.getAggregation(), call.getType()), false);
  }

  @Override
  public CompiledAggregate copy(
      RelTraitSet traits,
      RelNode input,
      ImmutableBitSet groupSet,
      @Nullable List<ImmutableBitSet> groupSets,
      List<AggregateCall> calls) {
    return new CompiledAggregate(traits, input, groupSet, calls);
  }

  @Override
  public Result implement(EnumerableRelImplementor implementor, Prefer prefer) {
    return AggregateGenerator.implement(this, implementor, prefer);
  }
}
