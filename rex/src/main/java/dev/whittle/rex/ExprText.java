package dev.whittle.rex;

import java.util.List;
import java.util.stream.Collectors;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexFieldAccess;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.sql.SqlSyntax;

/** Names an expression in a message. Deep and wide parts are left out. */
final class ExprText {
  private static final int MAX_DEPTH = 3;
  private static final int MAX_OPERANDS = 4;

  private final List<String> columnNames;

  ExprText(List<String> columnNames) {
    this.columnNames = columnNames;
  }

  String of(Expr expr) {
    return of(expr, 0, false);
  }

  private String of(Expr expr, int depth, boolean underInfix) {
    if (expr.template() instanceof RexInputRef ref && ref.getIndex() < columnNames.size()) {
      return columnNames.get(ref.getIndex());
    }
    if (expr.template() instanceof RexFieldAccess access && !expr.operands().isEmpty()) {
      return of(expr.operands().get(0), depth, true) + "." + access.getField().getName();
    }
    if (!(expr.template() instanceof RexCall call)) {
      return expr.template().toString();
    }
    if (depth == MAX_DEPTH) {
      return "...";
    }
    String name = call.getOperator().getName();
    boolean infix = call.getOperator().getSyntax() == SqlSyntax.BINARY;
    String separator = infix ? " " + name + " " : ", ";
    String operands =
        expr.operands().stream()
                .limit(MAX_OPERANDS)
                .map(operand -> of(operand, depth + 1, infix))
                .collect(Collectors.joining(separator))
            + (expr.operands().size() > MAX_OPERANDS ? separator + "..." : "");
    if (infix) {
      return underInfix ? "(" + operands + ")" : operands;
    }
    return name + "(" + operands + ")";
  }
}
