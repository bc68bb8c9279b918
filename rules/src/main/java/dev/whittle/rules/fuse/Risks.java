package dev.whittle.rules.fuse;

import com.google.common.collect.Sets;
import dev.whittle.rex.Expr;
import dev.whittle.rex.ExprGraph;
import dev.whittle.rules.host.Joins;
import dev.whittle.rules.reuse.Layer;
import dev.whittle.rules.walk.Plans;
import java.math.BigDecimal;
import java.util.List;
import java.util.Set;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlFunction;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeUtil;

/** Tells the expressions that must not run on further rows from those that may. */
final class Risks {
  private static final Set<SqlKind> ARITHMETIC =
      Set.of(
          SqlKind.CAST,
          SqlKind.EXTRACT,
          SqlKind.FLOOR,
          SqlKind.CEIL,
          SqlKind.MOD,
          SqlKind.COALESCE);

  /** The digits of a BIGINT. A cast to so many fails only by overflow. */
  private static final int WIDE = 19;

  private Risks() {}

  /** Returns whether an expression does more than test, cast and do arithmetic. */
  static boolean callsFunction(Expr expr) {
    return Expr.postOrder(List.of(expr)).stream()
        .anyMatch(e -> e.template() instanceof RexCall call && isFunction(call));
  }

  static boolean isFunction(RexCall call) {
    return call.getOperator() instanceof SqlFunction && !call.isA(ARITHMETIC);
  }

  /** Sums and products fail only by overflow, against which no query has a guard. */
  static boolean needsGuard(Expr term) {
    return callsFunction(term) || mayFail(term, Set.of());
  }

  /** Returns whether an operator's own expressions need a guard. */
  static boolean needsGuard(RelNode rel) {
    ExprGraph graph = new ExprGraph();
    return rel instanceof Join join
        ? needsGuard(
            graph.read(
                join.getCondition(),
                graph.columns(Joins.conditionRow(join.getLeft(), join.getRight()))))
        : Twins.isOpen(rel)
            ? Layer.read(graph, rel).roots().stream().anyMatch(Risks::needsGuard)
            : Plans.calls(rel).stream().anyMatch(Risks::isFunction);
  }

  private static boolean mayFail(Expr term, Set<Expr> nonZero) {
    return Expr.postOrder(List.of(term), Risks::testsForZero).stream()
        .anyMatch(node -> failsOnSomeValues(node, nonZero));
  }

  private static boolean failsOnSomeValues(Expr node, Set<Expr> nonZero) {
    List<Expr> parts = node.operands();
    if (testsForZero(node)) {
      return mayFail(parts.get(0), nonZero)
          || mayFail(
              parts.get(1), Sets.union(nonZero, Set.of(uncast(parts.get(0).operands().get(0)))))
          || mayFail(parts.get(2), nonZero);
    }
    if (node.kind() == SqlKind.CAST) {
      RelDataType from = parts.get(0).type();
      return SqlTypeUtil.isCharacter(from)
          ? !SqlTypeUtil.isCharacter(node.type())
          : SqlTypeUtil.isExactNumeric(node.type())
              && node.type().getPrecision() < WIDE
              && !RexUtil.isLosslessCast(node.template());
    }
    return divides(node) && !parts.get(1).isConstant() && !nonZero.contains(uncast(parts.get(1)));
  }

  /** A cast that loses nothing is zero just where its operand is. */
  private static Expr uncast(Expr value) {
    return RexUtil.isLosslessCast(value.template()) ? value.operands().get(0) : value;
  }

  /** As in {@code CASE WHEN d > 0 THEN n / d END}. */
  private static boolean testsForZero(Expr node) {
    return node.kind() == SqlKind.CASE
        && node.operands().size() == 3
        && excludesZero(node.operands().get(0));
  }

  private static boolean excludesZero(Expr test) {
    return (test.kind() == SqlKind.GREATER_THAN || test.kind() == SqlKind.NOT_EQUALS)
        && test.operands().get(1).template() instanceof RexLiteral literal
        && literal.getValue() instanceof BigDecimal number
        && number.signum() == 0;
  }

  /** By name, as Calcite 1.36 has no checked arithmetic. */
  private static boolean divides(Expr node) {
    return node.kind().name().matches(".*DIVIDE|MOD");
  }
}
