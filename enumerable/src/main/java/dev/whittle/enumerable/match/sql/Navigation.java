package dev.whittle.enumerable.match.sql;

import java.util.List;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlFunction;
import org.apache.calcite.sql.SqlFunctionCategory;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.type.OperandTypes;
import org.apache.calcite.sql.type.ReturnTypes;
import org.apache.calcite.sql.validate.SqlValidator;
import org.apache.calcite.sql.validate.SqlValidatorScope;

/**
 * Stands in for PREV, NEXT, FIRST or LAST from validation to conversion.
 *
 * <p>Calcite's validator rewrites these four, and changes their meaning: {@code PREV(x + 1)}
 * becomes {@code PREV(x) + PREV(1)}, {@code PREV(PREV(x))} counts its steps twice, and {@code
 * PREV(B.x)} becomes {@code LAST(B.x, 1)}. It also takes a literal in them for a variable.
 */
public final class Navigation extends SqlFunction {
  private final SqlOperator standard;

  Navigation(SqlOperator standard) {
    super(
        standard.getName(),
        SqlKind.OTHER_FUNCTION,
        ReturnTypes.ARG0_FORCE_NULLABLE,
        null,
        OperandTypes.ANY_NUMERIC,
        SqlFunctionCategory.SYSTEM);
    this.standard = standard;
  }

  /** A function would look itself up by name, and find the standard one. */
  @Override
  public RelDataType deriveType(SqlValidator validator, SqlValidatorScope scope, SqlCall call) {
    call.getOperandList().forEach(operand -> validator.deriveType(scope, operand));
    return validateOperands(validator, scope, call);
  }

  public RexNode toRex(RexBuilder rex, RexNode value, RexNode offset) {
    boolean counts = standard.getKind() == SqlKind.FIRST || standard.getKind() == SqlKind.LAST;
    return rex.makeCall(
        rex.getTypeFactory().createTypeWithNullability(value.getType(), true),
        standard,
        List.of(counts ? withBareColumns(value) : value, offset));
  }

  /** In a DEFINE, Calcite has put each column in a navigation to its variable's last row. */
  private static RexNode withBareColumns(RexNode value) {
    return value.accept(
        new RexShuttle() {
          @Override
          public RexNode visitCall(RexCall call) {
            return call.isA(SqlKind.PREV) || call.isA(SqlKind.LAST)
                ? call.getOperands().get(0)
                : super.visitCall(call);
          }
        });
  }
}
