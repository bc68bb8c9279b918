package dev.whittle.enumerable.workaround;

import dev.whittle.rules.walk.Plans;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexFieldAccess;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;

/**
 * Folds a field of a NULL literal. Calcite's rules leave that of an outer join to no rows, and its
 * generator fails on it.
 */
public final class NullStructs extends RexShuttle {
  private final RexBuilder rexBuilder;

  private NullStructs(RexBuilder rexBuilder) {
    this.rexBuilder = rexBuilder;
  }

  public static RelNode fold(RelNode plan) {
    NullStructs fields = new NullStructs(plan.getCluster().getRexBuilder());
    return Plans.bottomUp(plan, rel -> rel.accept(fields));
  }

  @Override
  public RexNode visitFieldAccess(RexFieldAccess access) {
    return isNull(access)
        ? rexBuilder.makeNullLiteral(access.getType())
        : super.visitFieldAccess(access);
  }

  private static boolean isNull(RexNode node) {
    return node instanceof RexFieldAccess access
        ? isNull(access.getReferenceExpr())
        : RexLiteral.isNullLiteral(node);
  }
}
