package dev.whittle.enumerable.operator;

import dev.whittle.rex.ReusePolicy;
import dev.whittle.rules.reuse.SubPlans;
import java.util.List;
import org.apache.calcite.adapter.enumerable.EnumerableCorrelate;
import org.apache.calcite.adapter.enumerable.EnumerableRel;
import org.apache.calcite.adapter.enumerable.EnumerableRelImplementor;
import org.apache.calcite.adapter.enumerable.EnumerableUncollect;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Correlate;
import org.apache.calcite.rel.core.CorrelationId;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.Uncollect;
import org.apache.calcite.rel.core.Values;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/** An UNNEST of one array, which runs in one loop with the operators around it. */
public interface CompiledUnnest extends EnumerableRel {
  /**
   * Returns the operator that runs {@code rel} in a loop, or {@code rel} itself if it is no such
   * UNNEST.
   */
  static RelNode of(RelNode rel, ReusePolicy policy) {
    if (rel instanceof EnumerableUncollect uncollect
        && uncollect.getInput().getRowType().getFieldCount() == 1
        && SqlTypeUtil.isCollection(
            uncollect.getInput().getRowType().getFieldList().get(0).getType())) {
      return new CompiledUncollect(uncollect, uncollect.getInput(), policy);
    }
    if (rel instanceof EnumerableCorrelate correlate
        && correlate.getJoinType().projectsRight()
        && uncollectOf(correlate) != null) {
      return new CompiledCorrelate(correlate, policy);
    }
    return rel;
  }

  /**
   * Returns the UNNEST of a Correlate whose right side is just that of an expression, perhaps under
   * a Calc; otherwise null.
   */
  static @Nullable CompiledUncollect uncollectOf(Correlate correlate) {
    RelNode right = correlate.getRight();
    RelNode rel =
        right instanceof CompiledCalc calc && !SubPlans.isNonDeterministic(calc)
            ? calc.getInput()
            : right;
    return rel instanceof CompiledUncollect uncollect
            && uncollect.getInput() instanceof CompiledCalc array
            && array.getProgram().getCondition() == null
            && array.getInput() instanceof Values one
            && one.getTuples().size() == 1
            && !RelOptUtil.InputFinder.bits(
                    array.getProgram().expandLocalRef(array.getProgram().getProjectList().get(0)))
                .get(0)
            && one.getRowType().getFieldCount() == 1
        ? uncollect
        : null;
  }

  ReusePolicy policy();

  @Override
  default Result implement(EnumerableRelImplementor implementor, Prefer prefer) {
    return LaneGenerator.implement(this, implementor, prefer);
  }

  /** Gives the elements of the array in each input row. */
  final class CompiledUncollect extends Uncollect implements CompiledUnnest {
    private final ReusePolicy policy;

    private CompiledUncollect(Uncollect like, RelNode input, ReusePolicy policy) {
      super(
          like.getCluster(), like.getTraitSet(), input, like.withOrdinality, like.getItemAliases());
      this.policy = policy;
    }

    @Override
    public ReusePolicy policy() {
      return policy;
    }

    @Override
    public RelNode copy(RelTraitSet traits, RelNode input) {
      return new CompiledUncollect(this, input, policy);
    }
  }

  /** Gives each left row with the elements of an array that is computed from it. */
  final class CompiledCorrelate extends Correlate implements CompiledUnnest {
    private final EnumerableCorrelate stock;
    private final ReusePolicy policy;

    private CompiledCorrelate(EnumerableCorrelate stock, ReusePolicy policy) {
      super(
          stock.getCluster(),
          stock.getTraitSet(),
          List.of(),
          stock.getLeft(),
          stock.getRight(),
          stock.getCorrelationId(),
          stock.getRequiredColumns(),
          stock.getJoinType());
      this.stock = stock;
      this.policy = policy;
    }

    @Override
    public ReusePolicy policy() {
      return policy;
    }

    @Override
    public Correlate copy(
        RelTraitSet traits,
        RelNode left,
        RelNode right,
        CorrelationId id,
        ImmutableBitSet required,
        JoinRelType type) {
      return (Correlate) of(stock.copy(traits, left, right, id, required, type), policy);
    }
  }
}
