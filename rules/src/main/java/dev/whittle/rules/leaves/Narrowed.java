package dev.whittle.rules.leaves;

import dev.whittle.rex.path.PathLayout;
import dev.whittle.rex.path.PathSet;
import dev.whittle.rules.host.HostOperators;
import dev.whittle.rules.host.Operators;
import dev.whittle.rules.host.Traits;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rex.RexNode;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;

/**
 * An operator that stands in for one with a wider row.
 *
 * @param rel the new operator
 * @param layout where its row holds each part of the old row
 */
@API(status = API.Status.INTERNAL)
public record Narrowed(RelNode rel, PathLayout layout) {
  /**
   * For a rule of another package, puts a logical Project of leaves above an operator's input.
   * Returns null if no value can be taken apart.
   */
  public static @Nullable Narrowed toLeaves(
      RelOptRule rule, RelNode operator, RelNode input, PathSet demand, HostOperators host) {
    Splitter splitter = new Splitter(rule, operator, host, Operators.logical());
    Narrowed leaves = splitter.split(input, demand, column -> null);
    if (!splitter.hasSplit()) {
      return null;
    }
    splitter.reportSavings();
    return leaves;
  }

  public static Narrowed unchanged(RelNode rel) {
    return new Narrowed(rel, PathLayout.of(PathSet.all(rel.getRowType())));
  }

  /** Returns the layout of this row, which had {@code wideCount} columns, and one to its right. */
  public PathLayout beside(Narrowed right, int wideCount) {
    return layout.beside(right.layout, wideCount, rel.getRowType().getFieldCount());
  }

  /** Turns an expression over the old row into one over the new row. */
  public RexNode rewrite(RexNode expression) {
    return layout.rewrite(expression, rel.getCluster().getRexBuilder(), rel.getRowType());
  }

  /** Returns the traits of an operator that had the wide row, and now has this one. */
  public RelTraitSet traitsFor(RelNode wide) {
    return traitsFor(wide, layout);
  }

  public static RelTraitSet traitsFor(RelNode wide, PathLayout layout) {
    return Traits.move(wide, layout::find);
  }
}
