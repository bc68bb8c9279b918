package dev.whittle.enumerable.workaround;

import dev.whittle.rex.RexTrees;
import dev.whittle.rules.walk.Plans;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.sql2rel.SqlRexConvertlet;
import org.apache.calcite.sql2rel.SqlRexConvertletTable;

/**
 * Leaves the arms of a CASE nullable, as Calcite does for NVL.
 *
 * <p>For COALESCE it writes {@code CASE WHEN x IS NOT NULL THEN CAST(x) NOT NULL ...}. Its
 * simplifier then takes the cast out from behind its guard, where a NULL reads as 0.
 */
public final class NullableArms {
  private final RexBuilder rex;

  private NullableArms(RexBuilder rex) {
    this.rex = rex;
  }

  /** Returns convertlets that mend each CASE before the converter can simplify it. */
  public static SqlRexConvertletTable over(SqlRexConvertletTable standard) {
    return call -> {
      SqlRexConvertlet convertlet = standard.get(call);
      return convertlet == null || call.getKind() != SqlKind.CASE
          ? convertlet
          : (context, written) ->
              new NullableArms(context.getRexBuilder())
                  .mend(convertlet.convertCall(context, written));
    };
  }

  /** Mends a plan that another converter has made. */
  public static RelNode restore(RelNode plan) {
    RexShuttle arms = RexTrees.onCalls(new NullableArms(plan.getCluster().getRexBuilder())::mend);
    return Plans.everywhere(plan, rel -> rel.accept(arms));
  }

  private RexNode mend(RexNode node) {
    if (!(node instanceof RexCall caseWhen) || !node.isA(SqlKind.CASE)) {
      return node;
    }
    List<RexNode> operands = new ArrayList<>(caseWhen.getOperands());
    for (int arm = 1; arm < operands.size(); arm += 2) {
      operands.set(arm, keepNull(operands.get(arm)));
    }
    // With equal arms the CASE would go, and Calcite would then print a cast integer without its
    // point.
    if (operands.equals(caseWhen.getOperands())
        || (SqlTypeUtil.isApproximateNumeric(node.getType())
            && operands.size() == 3
            && operands.get(1).equals(operands.get(2)))) {
      return node;
    }
    // Typed NOT NULL, a comparison that the planner moves into an arm would be taken for NOT NULL
    // too.
    RelDataType nullable = rex.getTypeFactory().enforceTypeWithNullability(node.getType(), true);
    RexNode mended = caseWhen.clone(nullable, operands);
    return node.getType().isNullable()
        ? mended
        : rex.makeAbstractCast(node.getType(), mended, false);
  }

  /** A second cast, to the type of the CASE, may lie around the one that drops NULL. */
  private RexNode keepNull(RexNode arm) {
    if (!(arm instanceof RexCall cast) || !cast.isA(SqlKind.CAST) || cast.operandCount() != 1) {
      return arm;
    }
    RexNode written = cast.getOperands().get(0);
    RexNode operand = keepNull(written);
    boolean dropsNull = operand.getType().isNullable() && !cast.getType().isNullable();
    if (!dropsNull && operand.equals(written)) {
      return arm;
    }
    RelDataType nullable = rex.getTypeFactory().enforceTypeWithNullability(cast.getType(), true);
    return rex.ensureType(cast.getParserPosition(), nullable, operand, false);
  }
}
