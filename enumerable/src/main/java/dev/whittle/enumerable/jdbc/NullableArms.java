package dev.whittle.enumerable.jdbc;

import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql2rel.SqlRexConvertlet;
import org.apache.calcite.sql2rel.SqlRexConvertletTable;
import org.jspecify.annotations.Nullable;

/**
 * Converts COALESCE as Calcite converts NVL, with arms that stay nullable.
 *
 * <p>Calcite writes {@code CASE WHEN x IS NOT NULL THEN CAST(x) NOT NULL ...}. Its simplifier then
 * takes the cast out from behind its guard, where a NULL reads as 0 and gives wrong rows.
 */
record NullableArms(SqlRexConvertletTable standard) implements SqlRexConvertletTable {
  @Override
  public @Nullable SqlRexConvertlet get(SqlCall call) {
    SqlRexConvertlet convertlet = standard.get(call);
    if (convertlet == null || call.getKind() != SqlKind.CASE) {
      return convertlet;
    }
    return (context, written) -> {
      RexNode converted = convertlet.convertCall(context, written);
      if (!(converted instanceof RexCall caseWhen)) {
        return converted;
      }
      List<RexNode> operands = new ArrayList<>(caseWhen.getOperands());
      for (int arm = 1; arm < operands.size(); arm += 2) {
        operands.set(arm, keepNull(operands.get(arm), context.getRexBuilder()));
      }
      return caseWhen.clone(caseWhen.getType(), operands);
    };
  }

  /** A second cast, to the type of the CASE, may lie around the one that drops NULL. */
  private static RexNode keepNull(RexNode arm, RexBuilder rex) {
    if (!(arm instanceof RexCall cast) || !cast.isA(SqlKind.CAST) || cast.operandCount() != 1) {
      return arm;
    }
    RexNode written = cast.getOperands().get(0);
    RexNode operand = keepNull(written, rex);
    boolean dropsNull = operand.getType().isNullable() && !cast.getType().isNullable();
    if (!dropsNull && operand.equals(written)) {
      return arm;
    }
    RelDataType nullable = rex.getTypeFactory().enforceTypeWithNullability(cast.getType(), true);
    return rex.ensureType(cast.getParserPosition(), nullable, operand, false);
  }
}
