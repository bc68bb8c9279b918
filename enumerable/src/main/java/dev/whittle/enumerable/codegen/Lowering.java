package dev.whittle.enumerable.codegen;

import com.google.common.collect.Lists;
import dev.whittle.rex.Expr;
import dev.whittle.rex.ExprBuilder;
import dev.whittle.rex.ExprGraph;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.calcite.plan.Strong;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlLibraryOperators;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;

/** Restates calls whose code could outgrow a method, so that they can be split between methods. */
final class Lowering {
  private static final int MAX_OPERANDS = 24;

  private final ExprGraph graph;
  private final RexBuilder rexBuilder;
  private final ExprBuilder builder;
  private final Map<Expr, Boolean> alwaysNull = new HashMap<>();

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
   * Returns few operands that give a CASE the same meaning. A long one becomes two steps: find the
   * number of the arm, and then pick its result by halves.
   *
   * @param share takes the arm's number, which is read many times
   */
  List<Expr> caseOperands(Expr call, Consumer<Expr> share) {
    List<Expr> operands = call.operands();
    if (operands.size() <= MAX_OPERANDS + 1) {
      return operands;
    }
    RelDataType number = number(0).type();
    RelDataType orNull = rexBuilder.getTypeFactory().createTypeWithNullability(number, true);
    List<Expr> searches = new ArrayList<>();
    List<Expr> results = new ArrayList<>();
    for (List<Expr> arms :
        Lists.partition(operands.subList(0, operands.size() - 1), MAX_OPERANDS)) {
      List<Expr> numbered = new ArrayList<>();
      for (int i = 0; i < arms.size(); i += 2) {
        numbered.addAll(List.of(arms.get(i), number(results.size())));
        results.add(arms.get(i + 1));
      }
      numbered.add(builder.constant(rexBuilder.makeNullLiteral(orNull)));
      searches.add(builder.call(orNull, SqlStdOperatorTable.CASE, numbered));
    }
    searches.add(number(results.size()));
    results.add(operands.get(operands.size() - 1));
    Expr arm = builder.call(number, SqlStdOperatorTable.COALESCE, searches);
    share.accept(arm);
    return pick(call.type(), arm, results, 0).operands();
  }

  private Expr pick(RelDataType type, Expr arm, List<Expr> results, int first) {
    if (results.size() == 1) {
      return results.get(0);
    }
    int half = results.size() / 2;
    RelDataType bool = rexBuilder.getTypeFactory().createSqlType(SqlTypeName.BOOLEAN);
    return builder.call(
        type,
        SqlStdOperatorTable.CASE,
        List.of(
            builder.call(bool, SqlStdOperatorTable.LESS_THAN, List.of(arm, number(first + half))),
            pick(type, arm, results.subList(0, half), first),
            pick(type, arm, results.subList(half, results.size()), first + half)));
  }

  private Expr number(int value) {
    return builder.constant(rexBuilder.makeExactLiteral(BigDecimal.valueOf(value)));
  }

  /**
   * Returns few operands that give an AND, OR or COALESCE the same meaning, and the same order of
   * evaluation, as its own.
   */
  List<Expr> operands(Expr call) {
    List<Expr> operands = call.operands();
    if (operands.size() <= MAX_OPERANDS + 1) {
      return operands;
    }
    SqlOperator operator = ((RexCall) call.template()).getOperator();
    RelDataType nullable = rexBuilder.getTypeFactory().createTypeWithNullability(call.type(), true);
    return Lists.partition(operands, (operands.size() + MAX_OPERANDS - 1) / MAX_OPERANDS).stream()
        .map(part -> part.size() == 1 ? part.get(0) : builder.call(nullable, operator, part))
        .toList();
  }

  /**
   * Calcite folds a call such as {@code f(x) + NULL} before it writes code, and so runs none of it.
   */
  boolean isAlwaysNull(Expr expr) {
    Boolean known = alwaysNull.get(expr);
    if (known == null) {
      known =
          (expr.template() instanceof RexCall call && !expr.operands().isEmpty())
              ? (expr.type().isNullable()
                  && Strong.policy(call) == Strong.Policy.ANY
                  && expr.operands().stream().anyMatch(this::isAlwaysNull))
              : RexLiteral.isNullLiteral(expr.template());
      alwaysNull.put(expr, known);
    }
    return known;
  }

  /**
   * Returns a lookup by a number as one by the map's own type of key, as the Integer 1 does not
   * equal the Long 1.
   */
  Expr withMapsKeyType(Expr call) {
    RelDataType key =
        call.kind() == SqlKind.ITEM ? call.operands().get(0).type().getKeyType() : null;
    Expr index = key == null ? null : call.operands().get(1);
    if (key == null
        || index == null
        || !SqlTypeUtil.isNumeric(key)
        || !SqlTypeUtil.isIntType(index.type())
        || key.getSqlTypeName() == index.type().getSqlTypeName()) {
      return call;
    }
    // A number that the keys cannot hold finds nothing.
    Expr cast =
        builder.call(
            rexBuilder.getTypeFactory().createTypeWithNullability(key, true),
            SqlLibraryOperators.SAFE_CAST,
            List.of(index));
    return graph.call((RexCall) call.template(), List.of(call.operands().get(0), cast));
  }
}
