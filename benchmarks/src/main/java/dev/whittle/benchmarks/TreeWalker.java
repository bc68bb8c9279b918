package dev.whittle.benchmarks;

import java.math.BigDecimal;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.apache.calcite.jdbc.JavaTypeFactoryImpl;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.jspecify.annotations.Nullable;

/** What compiling is measured against: an evaluator that walks Calcite's expression tree. */
final class TreeWalker {
  private TreeWalker() {}

  /** Counts the rows where {@code a > 5 AND b < 5}. */
  static Callable<Long> count(Object[][] rows) {
    RexBuilder rex = new RexBuilder(new JavaTypeFactoryImpl());
    RelDataType integer = rex.getTypeFactory().createSqlType(SqlTypeName.INTEGER);
    RexNode five = rex.makeExactLiteral(BigDecimal.valueOf(5));
    RexNode condition =
        rex.makeCall(
            SqlStdOperatorTable.AND,
            rex.makeCall(SqlStdOperatorTable.GREATER_THAN, new RexInputRef(0, integer), five),
            rex.makeCall(SqlStdOperatorTable.LESS_THAN, new RexInputRef(1, integer), five));
    return () -> {
      long count = 0;
      for (Object[] row : rows) {
        if (evaluate(condition, row) instanceof Boolean holds && holds) {
          count++;
        }
      }
      return count;
    };
  }

  private static @Nullable Object evaluate(RexNode node, Object[] row) {
    if (node instanceof RexInputRef ref) {
      return row[ref.getIndex()];
    }
    if (node instanceof RexLiteral literal) {
      return literal.getValue();
    }
    List<RexNode> operands = ((RexCall) node).getOperands();
    Object left = evaluate(operands.get(0), row);
    if (left instanceof Boolean holds && !holds) {
      return false;
    }
    Object right = evaluate(operands.get(1), row);
    if (left == null || right == null) {
      return Objects.equals(right, false) ? false : null;
    }
    return switch (node.getKind()) {
      case AND -> right;
      case GREATER_THAN -> ((Number) left).intValue() > ((Number) right).intValue();
      case LESS_THAN -> ((Number) left).intValue() < ((Number) right).intValue();
      default -> throw new IllegalArgumentException("Cannot evaluate " + node);
    };
  }
}
