package dev.whittle.rules.defer;

import dev.whittle.rex.Expr;
import dev.whittle.rex.ReusePolicy;
import dev.whittle.rules.reuse.Layer;
import dev.whittle.rules.walk.Plans;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.sql.SqlOperator;
import org.jspecify.annotations.Nullable;

/** Finds the columns whose calls are worth computing later, on fewer rows. */
final class CostlyColumns {
  private CostlyColumns() {}

  /** Returns the calls of costly functions in a value. Arithmetic is not worth another plan. */
  static Set<SqlOperator> functions(Expr value, ReusePolicy policy) {
    return Expr.postOrder(List.of(value)).stream()
        .filter(
            node ->
                !node.isConstant()
                    && node.template() instanceof RexCall call
                    && policy.isCostlyFunction(call))
        .map(node -> ((RexCall) node.template()).getOperator())
        .collect(Collectors.toSet());
  }

  /** A quick test of whether a plan has any such column. */
  static boolean areIn(RelNode plan, ReusePolicy policy) {
    return Plans.operators(plan)
        .anyMatch(
            rel ->
                !(rel instanceof Filter)
                    && Layer.isLayer(rel)
                    && Plans.calls(rel).stream().anyMatch(policy::isCostlyFunction));
  }

  /**
   * Says why a column of a layer must be computed there, or returns null if it need not.
   *
   * @param staying what the layer computes in any case
   */
  static @Nullable String obstacle(
      Expr column, Layer layer, List<Expr> staying, ReusePolicy policy) {
    if (!column.isStable() || column.isPinned()) {
      return "is not deterministic, or holds a window or a sub-query";
    }
    Set<SqlOperator> functions = functions(column, policy);
    // Sharing will read the value from there, so it costs nothing here.
    boolean runsAnyway =
        staying.stream()
                .anyMatch(
                    root ->
                        Expr.postOrder(List.of(root)).stream()
                            .anyMatch(
                                node ->
                                    !functions(node, policy).isEmpty()
                                        && Expr.postOrder(List.of(column)).contains(node)))
            || Plans.operators(layer.input())
                .flatMap(rel -> Plans.calls(rel).stream())
                .anyMatch(call -> functions.contains(call.getOperator()));
    return runsAnyway ? "has a call that may run below anyway" : null;
  }
}
