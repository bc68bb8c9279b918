package dev.whittle.enumerable.plan;

import dev.whittle.rules.walk.Plans;
import org.apache.calcite.plan.RelOptPredicateList;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexSimplify;
import org.apache.calcite.rex.RexSubQuery;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;

/**
 * Folds each CASE in a condition that is always NULL. One pass of Calcite's simplifier would leave
 * {@code NULL < x} of it, on which Calcite's metadata fails.
 */
final class NullCases extends RexShuttle {
  private final RexBuilder rexBuilder;

  private NullCases(RexBuilder rexBuilder) {
    this.rexBuilder = rexBuilder;
  }

  static RelNode fold(RelNode plan) {
    NullCases cases = new NullCases(plan.getCluster().getRexBuilder());
    return Plans.bottomUp(
        plan, rel -> rel instanceof Filter || rel instanceof Join ? rel.accept(cases) : rel);
  }

  @Override
  public RexNode visitCall(RexCall call) {
    if (!call.isA(SqlKind.CASE)) {
      return super.visitCall(call);
    }
    RexSimplify simplify = new RexSimplify(rexBuilder, RelOptPredicateList.EMPTY, RexUtil.EXECUTOR);
    return call.getType().isNullable() && RexUtil.isNull(simplify.simplify(call))
        ? rexBuilder.makeNullLiteral(call.getType())
        : call;
  }

  @Override
  public RexNode visitSubQuery(RexSubQuery query) {
    RelNode folded = fold(query.rel);
    return folded.equals(query.rel) ? query : query.clone(folded);
  }
}
