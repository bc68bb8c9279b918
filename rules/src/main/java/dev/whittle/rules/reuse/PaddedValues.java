package dev.whittle.rules.reuse;

import static java.util.Objects.requireNonNull;

import dev.whittle.rex.Expr;
import dev.whittle.rex.ExprBuilder;
import dev.whittle.rex.ExprGraph;
import dev.whittle.rex.ReusePolicy;
import dev.whittle.rex.Verdict;
import dev.whittle.rules.host.Joins;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/**
 * Carries values from the padded side of an outer join. A call may turn NULL into a value, so it
 * still runs where all that it reads is NULL.
 */
final class PaddedValues {
  private PaddedValues() {}

  /**
   * Returns the layer over a wider join, and adds the calls that it no longer runs to {@code
   * carried}. Returns null if there are none.
   */
  static @Nullable Layer carry(Layer layer, Join join, ValueTracer tracer, List<Expr> carried) {
    ExprGraph graph = tracer.graph();
    ReusePolicy policy = tracer.policy();
    int width = join.getLeft().getRowType().getFieldCount();
    RexBuilder rex = join.getCluster().getRexBuilder();
    ExprBuilder builder = new ExprBuilder(graph, rex);
    for (int side = 0; side < 2; side++) {
      if (!Joins.pads(join, side)) {
        continue;
      }
      List<Expr> own =
          side == 0 ? layer.inputs().subList(0, width) : Util.skip(layer.inputs(), width);
      ComputedValues source = tracer.trace(join.getInput(side));
      Map<Expr, Expr> values = graph.replace(layer.roots(), ExprGraph.pairs(own, source.columns()));
      Predicate<Expr> isCarried =
          use ->
              Verdict.isWorthKeeping(use, Verdict.Lifetime.HELD, policy)
                  && source.has(requireNonNull(values.get(use)));
      Predicate<Expr> isRead =
          node ->
              node.kind() == SqlKind.CASE
                  && node.operands().size() == 3
                  && own.contains(node.operands().get(2))
                  && isCarried.test(node.operands().get(1))
                  && node.operands().get(0).equals(allNull(node.operands().get(1), own, builder));
      Expr.postOrder(layer.roots(), isRead.or(isCarried)).stream()
          .filter(isCarried.and(isRead.negate()))
          .forEach(carried::add);
      if (carried.isEmpty()) {
        continue;
      }
      List<Expr> fresh =
          carried.stream()
              .map(values::get)
              .filter(value -> !source.columns().contains(value))
              .toList();
      RelNode wider = source.widen().apply(fresh);
      Join rebuilt =
          side == 0
              ? Joins.over(join, wider, join.getRight())
              : Joins.over(join, join.getLeft(), wider);
      int first = side == 0 ? width : layer.inputs().size();
      List<Expr> added = graph.columns(rebuilt.getRowType()).subList(first, first + fresh.size());
      Map<Expr, Expr> reads = new HashMap<>();
      for (Expr use : carried) {
        reads.put(
            use,
            builder.call(
                use.type(),
                SqlStdOperatorTable.CASE,
                List.of(
                    allNull(use, own, builder),
                    use,
                    Expr.concat(own, added)
                        .get(Expr.concat(source.columns(), fresh).indexOf(values.get(use))))));
      }
      List<Expr> row = new ArrayList<>(layer.inputs());
      row.addAll(first, added);
      Layer reading = layer.replace(graph, reads);
      return new Layer(rebuilt, row, reading.condition(), reading.projects(), layer.rowType());
    }
    return null;
  }

  private static Expr allNull(Expr use, List<Expr> columns, ExprBuilder builder) {
    return builder.and(
        Expr.postOrder(List.of(use)).stream()
            .filter(columns::contains)
            .map(column -> builder.test(SqlStdOperatorTable.IS_NULL, column))
            .toList());
  }
}
