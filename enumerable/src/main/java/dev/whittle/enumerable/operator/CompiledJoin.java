package dev.whittle.enumerable.operator;

import dev.whittle.enumerable.runtime.HeldLimits;
import dev.whittle.rex.ExprGraph;
import dev.whittle.rex.ReusePolicy;
import dev.whittle.rules.host.Joins;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.calcite.adapter.enumerable.EnumerableNestedLoopJoin;
import org.apache.calcite.adapter.enumerable.EnumerableRel;
import org.apache.calcite.adapter.enumerable.EnumerableRelImplementor;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinInfo;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.type.SqlTypeUtil;

/**
 * Runs a join as generated Java, in one loop with the operators around it. A call that reads one
 * side runs at most once for a row of that side.
 */
public abstract class CompiledJoin extends Join implements EnumerableRel {

  /** The hash of the keys is computed in one method. */
  private static final int MAX_KEYS = 32;

  private final ReusePolicy policy;
  private final HeldLimits limits;

  private CompiledJoin(
      RelTraitSet traits,
      RelNode left,
      RelNode right,
      RexNode condition,
      JoinRelType type,
      ReusePolicy policy,
      HeldLimits limits) {
    super(left.getCluster(), traits, List.of(), left, right, condition, Set.of(), type);
    this.policy = policy;
    this.limits = limits;
  }

  public static boolean supports(Join join) {
    JoinInfo keys = join.analyzeCondition();
    return Joins.isPlain(join)
        && keys.leftKeys.size() <= MAX_KEYS
        && !new ExprGraph()
            .read(
                join.getCondition(),
                new ExprGraph().columns(Joins.conditionRow(join.getLeft(), join.getRight())))
            .isPinned()
        && (join instanceof EnumerableNestedLoopJoin
            || keys.pairs().stream()
                .allMatch(
                    key ->
                        isHashable(
                            typeOf(join.getLeft(), key.source),
                            typeOf(join.getRight(), key.target))));
  }

  private static RelDataType typeOf(RelNode rel, int column) {
    return rel.getRowType().getFieldList().get(column).getType();
  }

  private static boolean isHashable(RelDataType left, RelDataType right) {
    return (left.getSqlTypeName() == right.getSqlTypeName()
            || SqlTypeUtil.inCharFamily(left)
            || (SqlTypeUtil.isIntType(left) && SqlTypeUtil.isIntType(right)))
        && Stream.of(left, right)
            .map(RelDataType::getCollation)
            .allMatch(collation -> collation == null || collation.getCollator() == null);
  }

  /** Implements a join that {@link #supports} by a nested loop. */
  public static Join loop(Join join, ReusePolicy policy, HeldLimits limits) {
    return new CompiledNestedLoopJoin(
        join.getTraitSet(),
        join.getLeft(),
        join.getRight(),
        join.getCondition(),
        join.getJoinType(),
        policy,
        limits);
  }

  /** Implements a join that {@link #supports} by hashing. */
  public static Join hash(Join join, RelNode left, RelNode right, ReusePolicy policy) {
    return new CompiledHashJoin(
        join.getTraitSet(), left, right, join.getCondition(), join.getJoinType(), policy);
  }

  final ReusePolicy policy() {
    return policy;
  }

  final HeldLimits limits() {
    return limits;
  }

  @Override
  public final Result implement(EnumerableRelImplementor implementor, Prefer prefer) {
    return LaneGenerator.implement(this, implementor, prefer);
  }

  static final class CompiledHashJoin extends CompiledJoin {

    private CompiledHashJoin(
        RelTraitSet traits,
        RelNode left,
        RelNode right,
        RexNode condition,
        JoinRelType type,
        ReusePolicy policy) {
      super(traits, left, right, condition, type, policy, HeldLimits.DEFAULT);
    }

    @Override
    public Join copy(
        RelTraitSet traits,
        RexNode condition,
        RelNode left,
        RelNode right,
        JoinRelType type,
        boolean isSemiJoinDone) {
      return new CompiledHashJoin(traits, left, right, condition, type, policy());
    }
  }

  private static final class CompiledNestedLoopJoin extends CompiledJoin {
    CompiledNestedLoopJoin(
        RelTraitSet traits,
        RelNode left,
        RelNode right,
        RexNode condition,
        JoinRelType type,
        ReusePolicy policy,
        HeldLimits limits) {
      super(traits, left, right, condition, type, policy, limits);
    }

    @Override
    public Join copy(
        RelTraitSet traits,
        RexNode condition,
        RelNode left,
        RelNode right,
        JoinRelType type,
        boolean isSemiJoinDone) {
      return new CompiledNestedLoopJoin(traits, left, right, condition, type, policy(), limits());
    }
  }
}
