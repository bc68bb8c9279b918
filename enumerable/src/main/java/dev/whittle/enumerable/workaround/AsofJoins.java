package dev.whittle.enumerable.workaround;

import dev.whittle.rules.volcano.BorrowedPlanner;
import dev.whittle.rules.walk.Plans;
import java.util.Objects;
import org.apache.calcite.adapter.enumerable.EnumerableAsofJoin;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.AsofJoin;
import org.apache.calcite.rel.rules.SingleValuesOptimizationRules;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexUtil;

/**
 * Mends Calcite's ASOF join. It takes the closest candidate only if the match condition begins with
 * the right side, and otherwise the farthest. Some rules take it for a plain join.
 */
public final class AsofJoins {
  private AsofJoins() {}

  /** Keeps away the rules that turn a join with one row of VALUES into a filter. */
  public static void keep(BorrowedPlanner planner, RelNode plan) {
    if (Plans.contains(plan, AsofJoin.class::isInstance)) {
      planner.replace(SingleValuesOptimizationRules.JOIN_LEFT_INSTANCE);
      planner.replace(SingleValuesOptimizationRules.JOIN_RIGHT_INSTANCE);
      planner.replace(SingleValuesOptimizationRules.JOIN_LEFT_PROJECT_INSTANCE);
      planner.replace(SingleValuesOptimizationRules.JOIN_RIGHT_PROJECT_INSTANCE);
    }
  }

  /** Turns {@code l.t >= r.t} into {@code r.t <= l.t}. */
  public static RelNode mend(RelNode rel) {
    if (!(rel instanceof EnumerableAsofJoin join)
        || !(join.getMatchCondition() instanceof RexCall match)
        || !(match.getOperands().get(0) instanceof RexInputRef first)
        || first.getIndex() >= join.getLeft().getRowType().getFieldCount()) {
      return rel;
    }
    return EnumerableAsofJoin.create(
        join.getLeft(),
        join.getRight(),
        join.getCondition(),
        Objects.requireNonNull(RexUtil.invert(rel.getCluster().getRexBuilder(), match)),
        join.getVariablesSet(),
        join.getJoinType());
  }
}
