package dev.whittle.rex;

import java.util.Set;
import java.util.stream.Collectors;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeUtil;

/**
 * What one call costs, without its operands, in additions of two integers; and what is cheap to
 * hold.
 */
final class Costs {
  private static final double COSTLY = 100;

  private static final double TEXT_PASS = 20;
  private static final int MAX_HELD_LENGTH = 256;

  /** Found by name, as the field CHAR_LENGTH has another type in the Calcite of Flink 1.20. */
  private static final Set<SqlOperator> TEXT_PASSES =
      SqlStdOperatorTable.instance().getOperatorList().stream()
          .filter(function -> function.getName().matches("LOWER|UPPER|CHAR(ACTER)?_LENGTH"))
          .collect(Collectors.toUnmodifiableSet());

  private Costs() {}

  static boolean isSmall(RelDataType type) {
    return SqlTypeUtil.isString(type)
        ? type.getPrecision() != RelDataType.PRECISION_NOT_SPECIFIED
            && type.getPrecision() <= MAX_HELD_LENGTH
        : isPrimitive(type) || SqlTypeUtil.isNumeric(type) || SqlTypeUtil.isInterval(type);
  }

  /** Returns whether a call goes through a text once, and never fails. */
  static boolean isTextPass(RexCall call) {
    return TEXT_PASSES.contains(call.getOperator());
  }

  static double of(RexCall call) {
    if (call.isA(SqlKind.BINARY_COMPARISON) || call.isA(SqlKind.SEARCH)) {
      return isPrimitive(call.getOperands().get(0).getType()) ? 1 : 3;
    }
    // By name, as Calcite 1.36 has no checked arithmetic.
    return switch (call.getKind().name().replace("CHECKED_", "")) {
      case "AND", "OR", "NOT", "CASE", "IF", "COALESCE", "NVL", "REINTERPRET" -> 1;
      case "IS_NULL", "IS_NOT_NULL", "IS_TRUE", "IS_NOT_TRUE", "IS_FALSE", "IS_NOT_FALSE" -> 1;
      case "ITEM" -> 3;
      case "ROW" -> 4;
      case "PLUS", "MINUS", "TIMES", "PLUS_PREFIX", "MINUS_PREFIX" -> onNumbers(call, 1);
      case "DIVIDE", "MOD" -> onNumbers(call, 4);
      case "CAST" -> keepsValue(call) ? 1 : onNumbers(call, 1);
      default -> isTextPass(call) ? TEXT_PASS : COSTLY;
    };
  }

  private static double onNumbers(RexCall call, double cost) {
    return isPrimitiveNumber(call.getType())
            && call.getOperands().stream().allMatch(node -> isPrimitiveNumber(node.getType()))
        ? cost
        : COSTLY;
  }

  private static boolean keepsValue(RexCall cast) {
    return cast.getType().getSqlTypeName() == cast.getOperands().get(0).getType().getSqlTypeName();
  }

  private static boolean isPrimitive(RelDataType type) {
    return isPrimitiveNumber(type) || SqlTypeUtil.isDatetime(type) || SqlTypeUtil.isBoolean(type);
  }

  private static boolean isPrimitiveNumber(RelDataType type) {
    return SqlTypeUtil.isIntType(type) || SqlTypeUtil.isApproximateNumeric(type);
  }
}
