package dev.whittle.rules.nested;

import dev.whittle.rex.path.FieldPath;
import dev.whittle.rex.path.PathLayout;
import dev.whittle.rex.path.PathSet;
import dev.whittle.rules.host.Joins;
import dev.whittle.rules.leaves.Narrowed;
import dev.whittle.rules.leaves.Splitter;
import java.util.List;
import java.util.Set;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.logical.LogicalJoin;
import org.apache.calcite.rex.RexNode;
import org.jspecify.annotations.Nullable;

/**
 * Takes the leaves on each side of a join, those that its condition reads included.
 *
 * @param semi whether the step is for semi and anti joins, or for inner and outer ones
 */
record JoinStep(boolean semi) implements Step {
  private static final Set<JoinRelType> SEMI_TYPES = Set.of(JoinRelType.SEMI, JoinRelType.ANTI);
  private static final Set<JoinRelType> PLAIN_TYPES =
      Set.of(JoinRelType.INNER, JoinRelType.LEFT, JoinRelType.RIGHT, JoinRelType.FULL);

  @Override
  public boolean accepts(RelNode rel) {
    return (rel instanceof LogicalJoin || rel.getConvention() != Convention.NONE)
        && rel instanceof Join join
        && join.getSystemFieldList().isEmpty()
        && (!semi || SEMI_TYPES.contains(join.getJoinType()));
  }

  @Override
  public Narrowed narrow(RelNode rel, PathSet demand, Splitter splitter) {
    Join join = (Join) rel;
    JoinRelType type = join.getJoinType();
    if (!semi && !PLAIN_TYPES.contains(type)) {
      splitter.decline(() -> "leaves " + type.lowerName + " joins alone");
      return Narrowed.unchanged(join);
    }
    List<RexNode> own = List.of(join.getCondition());
    if (!join.getVariablesSet().isEmpty() || Correlation.reads(join, own) == null) {
      splitter.decline(() -> Correlation.OBSTACLE);
      return Narrowed.unchanged(join);
    }
    int leftCount = width(join.getLeft());
    PathSet needed =
        demand.union(PathSet.readBy(own, Joins.conditionRow(join.getLeft(), join.getRight())));
    PathSet neededRight = needed.slice(leftCount, width(join.getRight()));
    Narrowed left = splitter.split(join.getLeft(), needed.slice(0, leftCount), column -> null);
    Narrowed right =
        splitter.split(
            join.getRight(), neededRight, column -> rightObstacle(join, neededRight, column));

    PathLayout layout = left.beside(right, leftCount);
    RexNode condition =
        layout.rewrite(
            join.getCondition(),
            join.getCluster().getRexBuilder(),
            Joins.conditionRow(left.rel(), right.rel()));
    return new Narrowed(
        Joins.copy(join, Narrowed.traitsFor(join, layout), condition, left.rel(), right.rel()),
        layout);
  }

  /**
   * Calcite's nested-loop join tells unmatched right rows apart by identity, and holds a row of one
   * column as its bare value, so two NULLs or two small integers come out as one row. A spare
   * column is no cure: the field trimmer would drop it.
   */
  private static @Nullable String rightObstacle(Join join, PathSet needed, int column) {
    // The leaves of another value count as one column, as that value may yet stay whole.
    long columnsLeft =
        needed.in(column).size()
            + needed.paths().stream()
                .mapToInt(FieldPath::column)
                .filter(other -> other != column)
                .distinct()
                .count();
    boolean losesRows =
        join.getJoinType().generatesNullsOnLeft()
            && columnsLeft < 2
            && join.analyzeCondition().leftKeys.isEmpty();
    return losesRows
        ? "stays whole, as a nested-loop join loses unmatched rows of one column"
        : null;
  }

  private static int width(RelNode rel) {
    return rel.getRowType().getFieldCount();
  }
}
