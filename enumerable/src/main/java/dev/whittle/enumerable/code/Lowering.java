package dev.whittle.enumerable.code;

import com.google.common.collect.Lists;
import dev.whittle.rex.Expr;
import dev.whittle.rex.ExprBuilder;
import dev.whittle.rex.ExprGraph;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;

/** Restates calls whose code could outgrow a method, so that they can be split between methods. */
final class Lowering {
  private static final int MAX_OPERANDS = 24;

  private final ExprGraph graph;
  private final RexBuilder rexBuilder;
  private final ExprBuilder builder;

  Lowering(ExprGraph graph, RexBuilder rexBuilder) {
    this.graph = graph;
    this.rexBuilder = rexBuilder;
    this.builder = new ExprBuilder(graph, rexBuilder);
  }

  /** Spells a SEARCH out as comparisons, each of which reads its first operand. */
  Expr expandSearch(Expr search) {
    RexCall call = (RexCall) search.template();
    Expr tested = search.operands().get(0);
    List<RexNode> operands =
        List.of(new RexInputRef(0, tested.type()), search.operands().get(1).template());
    RexNode comparisons = RexUtil.expandSearch(rexBuilder, null, call.clone(call.type, operands));
    return graph.read(comparisons, List.of(tested));
  }

  /**
   * Returns few operands that give an AND, OR, COALESCE or CASE the same meaning, and the same
   * order of evaluation, as its own.
   */
  List<Expr> operands(Expr call) {
    List<Expr> operands = call.operands();
    if (operands.size() <= MAX_OPERANDS + 1) {
      return operands;
    }
    SqlOperator operator = ((RexCall) call.template()).getOperator();
    if (call.kind() == SqlKind.CASE) {
      List<Expr> head = new ArrayList<>(operands.subList(0, MAX_OPERANDS));
      head.add(
          builder.call(call.type(), operator, operands.subList(MAX_OPERANDS, operands.size())));
      return head;
    }
    var nullable = rexBuilder.getTypeFactory().createTypeWithNullability(call.type(), true);
    return Lists.partition(operands, (operands.size() + MAX_OPERANDS - 1) / MAX_OPERANDS).stream()
        .map(part -> part.size() == 1 ? part.get(0) : builder.call(nullable, operator, part))
        .toList();
  }
}
