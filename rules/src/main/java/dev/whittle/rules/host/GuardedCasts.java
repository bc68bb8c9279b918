package dev.whittle.rules.host;

import dev.whittle.rex.Expr;
import dev.whittle.rex.ExprBuilder;
import dev.whittle.rex.ExprGraph;
import dev.whittle.rex.RexWriter;
import dev.whittle.rules.walk.Plans;
import dev.whittle.rules.walk.SharesCalls;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Calc;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLocalRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexProgram;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.util.Util;
import org.apiguardian.api.API;

/**
 * Calcite writes COALESCE as {@code CASE WHEN x IS NOT NULL THEN CAST(x AS .. NOT NULL) ..}. If
 * {@code x} is a column and the result is compared, its simplifier drops the guard, and its code
 * then casts NULL to 0. So where a rule has made a column of a call, that cast must allow NULL.
 */
@API(status = API.Status.INTERNAL)
public final class GuardedCasts {
  private static final List<SqlKind> PATTERN =
      List.of(SqlKind.CASE, SqlKind.IS_NOT_NULL, SqlKind.CAST);

  private final ExprGraph graph = new ExprGraph();
  private final ExprBuilder builder;

  private GuardedCasts(RelNode rel) {
    this.builder = new ExprBuilder(graph, rel.getCluster().getRexBuilder());
  }

  /** Mends the operators of a rule's result that the planner does not have yet. */
  public static RelNode mend(RelNode result) {
    if (!Plans.stripped(result).equals(result)) {
      return result;
    }
    RelNode rel = Plans.mapInputs(result, GuardedCasts::mend);
    boolean isSimplified =
        rel instanceof Calc ? !(rel instanceof SharesCalls) : Plans.hasExpressions(rel);
    return isSimplified && Util.transform(Plans.calls(rel), RexCall::getKind).containsAll(PATTERN)
        ? new GuardedCasts(rel).rewrite(rel)
        : rel;
  }

  private RelNode rewrite(RelNode rel) {
    RelDataType row =
        rel instanceof Join
            ? Joins.conditionRow(rel.getInput(0), rel.getInput(1))
            : rel.getInput(0).getRowType();
    List<Expr> inputs = graph.columns(row);
    List<Expr> locals = rel instanceof Calc calc ? graph.read(calc.getProgram(), inputs) : null;
    List<Expr> roots =
        locals == null
            ? graph.read(Plans.expressions(rel), inputs)
            : Plans.expressions(rel).stream()
                .map(ref -> locals.get(((RexLocalRef) ref).getIndex()))
                .toList();
    List<Expr> mended = graph.transform(roots, this::mendCase);
    if (mended.equals(roots)) {
      return rel;
    }
    if (rel instanceof Calc calc) {
      int first = roots.size() - rel.getRowType().getFieldCount();
      RexProgram program =
          RexWriter.program(
              row,
              inputs,
              first == 0 ? null : mended.get(0),
              Util.skip(mended, first),
              rel.getRowType());
      return calc.copy(
          rel.getTraitSet(),
          calc.getInput(),
          RexWriter.normalized(program, rel.getCluster().getRexBuilder()));
    }
    List<RexNode> trees = RexWriter.over(inputs).write(mended);
    return rel instanceof Project project
        ? project.copy(rel.getTraitSet(), project.getInput(), trees, rel.getRowType())
        : rel instanceof Filter filter
            ? filter.copy(rel.getTraitSet(), filter.getInput(), trees.get(0))
            : Joins.on((Join) rel, trees.get(0));
  }

  private Expr mendCase(Expr node) {
    if (node.kind() != SqlKind.CASE || !node.isStable()) {
      return node;
    }
    List<Expr> operands = new ArrayList<>(node.operands());
    for (int i = 0; i + 1 < operands.size(); i += 2) {
      Expr guard = operands.get(i);
      if (guard.kind() == SqlKind.IS_NOT_NULL
          && guard.operands().get(0).template() instanceof RexInputRef) {
        operands.set(i + 1, allowNull(guard.operands(), operands.get(i + 1)));
      }
    }
    return graph.call((RexCall) node.template(), operands);
  }

  private Expr allowNull(List<Expr> column, Expr value) {
    return graph
        .transform(
            List.of(value),
            node ->
                node.kind() == SqlKind.CAST
                        && node.operands().equals(column)
                        && column.get(0).type().isNullable()
                    ? builder.cast(column.get(0), builder.nullOf(node.type()).type())
                    : node)
        .get(0);
  }
}
