package dev.whittle.rules.host;

import java.util.List;
import java.util.Set;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.logical.LogicalJoin;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.validate.SqlValidatorUtil;
import org.apiguardian.api.API;

/** What the rules need of any join. */
@API(status = API.Status.INTERNAL)
public final class Joins {
  private static final Set<JoinRelType> KNOWN =
      Set.of(
          JoinRelType.INNER,
          JoinRelType.LEFT,
          JoinRelType.RIGHT,
          JoinRelType.FULL,
          JoinRelType.SEMI,
          JoinRelType.ANTI);

  private Joins() {}

  /** Returns whether a join's row is its inputs' rows, and its condition all that reads them. */
  public static boolean isPlain(Join join) {
    return KNOWN.contains(join.getJoinType())
        && join.getVariablesSet().isEmpty()
        && join.getSystemFieldList().isEmpty()
        && !RexUtil.SubQueryFinder.containsSubQuery(join);
  }

  /** Returns whether a join may give NULLs in place of a row of one input. */
  public static boolean pads(Join join, int input) {
    return input == 0
        ? join.getJoinType().generatesNullsOnLeft()
        : join.getJoinType().generatesNullsOnRight();
  }

  /** Returns the row that a condition sees: both sides, before any padding with NULLs. */
  public static RelDataType conditionRow(RelNode left, RelNode right) {
    return SqlValidatorUtil.createJoinType(
        left.getCluster().getTypeFactory(), left.getRowType(), right.getRowType(), null, List.of());
  }

  public static Join inner(RelNode left, RelNode right, RexNode condition) {
    return LogicalJoin.create(left, right, List.of(), condition, Set.of(), JoinRelType.INNER);
  }

  /** Copies a join with another condition. */
  public static Join on(Join join, RexNode condition) {
    return copy(join, join.getTraitSet(), condition, join.getLeft(), join.getRight());
  }

  public static Join copy(
      Join join, RelTraitSet traits, RexNode condition, RelNode left, RelNode right) {
    return join.copy(traits, condition, left, right, join.getJoinType(), join.isSemiJoinDone());
  }

  /** Copies a join onto inputs that have further columns at their ends. */
  public static Join over(Join join, RelNode left, RelNode right) {
    int width = join.getLeft().getRowType().getFieldCount();
    int extra = left.getRowType().getFieldCount() - width;
    return copy(
        join,
        Traits.move(join, column -> column < width ? column : column + extra),
        RexUtil.shift(join.getCondition(), width, extra),
        left,
        right);
  }
}
