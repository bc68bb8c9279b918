package dev.whittle.rules.nested;

import dev.whittle.rex.path.FieldPath;
import dev.whittle.rex.path.PathLayout;
import dev.whittle.rex.path.PathSet;
import dev.whittle.rules.leaves.Leaves;
import dev.whittle.rules.leaves.Narrowed;
import dev.whittle.rules.walk.Plans;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Correlate;
import org.apache.calcite.rel.logical.LogicalCorrelate;
import org.apache.calcite.rex.RexFieldAccess;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexSubQuery;
import org.apache.calcite.sql.SqlKind;
import org.apiguardian.api.API;

/**
 * Gives a column to each leaf that crosses the border of a sub-query. Calcite cannot remove a
 * scalar sub-query of which a field is read, and its decorrelator sees only whole columns of a
 * variable.
 */
@API(status = API.Status.INTERNAL)
public final class CorrelatedLeaves {
  private CorrelatedLeaves() {}

  /** Returns a plan of the same row type in which sub-queries give and take whole columns. */
  public static RelNode toColumns(RelNode plan) {
    return Plans.everywhere(
        plan,
        rel ->
            rel instanceof LogicalCorrelate correlate
                ? widen(correlate)
                : Plans.hasExpressions(rel) ? rel.accept(new ScalarFields()) : rel);
  }

  private static RelNode widen(Correlate correlate) {
    List<FieldPath> reads = CorrelateStep.reads(correlate);
    if (reads == null || reads.stream().allMatch(FieldPath::isWhole)) {
      return correlate;
    }
    RelNode left = correlate.getLeft();
    List<FieldPath> columns = new ArrayList<>(PathSet.all(left.getRowType()).paths());
    int width = columns.size();
    reads.stream().filter(path -> !path.isWhole()).forEach(columns::add);
    // The Correlates of one Filter's sub-queries share a variable, but will not share a row.
    RelNode wider =
        CorrelateStep.rebuild(
            correlate,
            correlate.getCluster().createCorrel(),
            new Narrowed(Leaves.LOGICAL.project(left, columns), PathLayout.of(columns)),
            correlate.getRight(),
            reads);
    List<FieldPath> original =
        IntStream.range(0, wider.getRowType().getFieldCount())
            .filter(column -> column < width || column >= columns.size())
            .mapToObj(FieldPath::whole)
            .toList();
    return Leaves.LOGICAL.project(
        wider, Leaves.reads(wider, original), correlate.getRowType().getFieldNames());
  }

  /** Turns {@code (SELECT s FROM t).f} into {@code (SELECT s.f FROM t)}. */
  private static final class ScalarFields extends RexShuttle {
    @Override
    public RexNode visitFieldAccess(RexFieldAccess original) {
      RexFieldAccess access = (RexFieldAccess) super.visitFieldAccess(original);
      if (!(access.getReferenceExpr() instanceof RexSubQuery query)
          || !query.isA(SqlKind.SCALAR_QUERY)) {
        return access;
      }
      FieldPath field = FieldPath.ofFields(0, List.of(access.getField().getIndex()));
      return RexSubQuery.scalar(Leaves.LOGICAL.project(query.rel, List.of(field)));
    }
  }
}
