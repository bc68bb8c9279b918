package dev.whittle.rules.match;

import java.math.BigDecimal;
import java.util.function.Supplier;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexPatternFieldRef;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.sql.SqlAggFunction;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeUtil;

/** Walks a DEFINE or a measure, and knows to which row the navigations around a node lead. */
abstract class NavigationShuttle extends RexShuttle {
  private Position position = Position.CURRENT;

  /** Returns the position of the node being visited. Its variable comes from a column. */
  final Position position() {
    return position;
  }

  /** Visits PREV, NEXT, FIRST, LAST, RUNNING or FINAL, whose effect is in {@link #position}. */
  RexNode visitNavigation(RexCall call) {
    return super.visitCall(call);
  }

  /** Visits a navigation whose offset is not a literal count. */
  RexNode visitBadOffset(RexCall call) {
    return call;
  }

  RexNode visitAggregate(RexCall call) {
    return call;
  }

  @Override
  public final RexNode visitPatternFieldRef(RexPatternFieldRef ref) {
    return visitInputRef(ref);
  }

  @Override
  public RexNode visitCall(RexCall call) {
    if (call.getOperator() instanceof SqlAggFunction) {
      return visitAggregate(call);
    }
    if (!isNavigation(call)) {
      return super.visitCall(call);
    }
    int offset = offset(call);
    if (offset < 0) {
      return visitBadOffset(call);
    }
    Position inner =
        switch (call.getKind()) {
          case PREV -> position.shifted(-offset);
          case NEXT -> position.shifted(offset);
          case FIRST, LAST -> position.counted(call.isA(SqlKind.FIRST), offset);
          default -> position.withFinal(call.isA(SqlKind.FINAL));
        };
    return at(inner, () -> visitNavigation(call));
  }

  final <T> T at(Position inner, Supplier<T> visit) {
    Position outer = position;
    position = inner;
    T result = visit.get();
    position = outer;
    return result;
  }

  static boolean isNavigation(RexNode node) {
    return switch (node.getKind()) {
      case PREV, NEXT, FIRST, LAST, RUNNING, FINAL -> true;
      default -> false;
    };
  }

  private static int offset(RexCall call) {
    if (call.getOperands().size() < 2) {
      return 0;
    }
    BigDecimal offset =
        call.getOperands().get(1) instanceof RexLiteral literal
                && SqlTypeUtil.isExactNumeric(literal.getType())
            ? literal.getValueAs(BigDecimal.class)
            : null;
    return offset == null || offset.stripTrailingZeros().scale() > 0
        ? -1
        : offset.min(BigDecimal.valueOf(Integer.MAX_VALUE)).intValue();
  }
}
