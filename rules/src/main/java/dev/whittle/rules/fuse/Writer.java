package dev.whittle.rules.fuse;

import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import dev.whittle.rex.Expr;
import dev.whittle.rex.ExprBuilder;
import dev.whittle.rex.ExprGraph;
import dev.whittle.rex.Mutation;
import dev.whittle.rex.RexTrees;
import dev.whittle.rex.RexWriter;
import dev.whittle.rules.fuse.Cover.View;
import dev.whittle.rules.host.Operators;
import dev.whittle.rules.reuse.Layer;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.calcite.linq4j.Ord;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;

/** Turns views into operators. Each view's filter keeps guarding that view's expressions. */
record Writer(ExprGraph graph, RexBuilder rex) {
  /** A column that is inlined stands at each of its uses, so views can grow very large as trees. */
  private static final double MAX_TREE_SIZE = 10_000;

  /** Each pair of filters is tested for a row in common. */
  private static final int MAX_DISJOINT = 16;

  ExprBuilder builder() {
    return new ExprBuilder(graph, rex);
  }

  Expr literal(int number) {
    return builder().constant(rex.makeExactLiteral(BigDecimal.valueOf(number)));
  }

  Expr literal(boolean value) {
    return builder().constant(rex.makeLiteral(value));
  }

  /** Applies an operator, and infers the type. */
  Expr call(SqlOperator operator, Expr... operands) {
    List<Expr> all = List.of(operands);
    return graph.read(
        rex.makeCall(
            operator, Lists.transform(Ord.zip(all), e -> new RexInputRef(e.i, e.e.type()))),
        all);
  }

  Expr isNumber(Expr value, int number) {
    return call(SqlStdOperatorTable.EQUALS, value, literal(number));
  }

  Expr cast(Expr value, RelDataType type) {
    return builder().cast(value, type);
  }

  List<Expr> cast(List<Expr> values, RelDataType row) {
    return builder().cast(values, row);
  }

  /** Returns a value where some terms hold, and otherwise NULL. */
  Expr when(List<Expr> terms, Expr value) {
    RelDataType nullable = builder().nullOf(value.type()).type();
    return terms.isEmpty()
        ? value
        : builder()
            .when(
                builder().and(terms), value.kind() == SqlKind.CAST ? cast(value, nullable) : value);
  }

  /** Returns the test that one of some filters passes, as terms; none if one passes every row. */
  List<Expr> anyOf(Stream<List<Expr>> filters) {
    List<List<Expr>> distinct = filters.distinct().toList();
    return distinct.contains(List.of())
        ? List.of()
        : Ranges.union(builder().or(distinct.stream().map(builder()::and).toList()), this)
            .conjuncts();
  }

  RexNode condition(List<Expr> inputs, List<Expr> terms) {
    return RexUtil.composeConjunction(rex, RexWriter.over(inputs).write(terms));
  }

  RexNode simplified(List<Expr> inputs, List<Expr> terms) {
    return RexTrees.simplified(condition(inputs, terms), rex);
  }

  boolean isFalse(Cover cover, List<Expr> terms) {
    return simplified(cover.inputs(), terms.stream().filter(Expr::cannotFail).toList())
        .isAlwaysFalse();
  }

  /** Returns whether it is sure that no row passes two of some filters. */
  boolean areDisjoint(Cover cover, List<List<Expr>> filters) {
    return filters.size() <= MAX_DISJOINT
        && Ord.zip(filters).stream()
            .allMatch(
                one ->
                    filters.stream()
                        .limit(one.i)
                        .allMatch(other -> isFalse(cover, Expr.concat(one.e, other))));
  }

  /** Returns the cover of a plan that is not fused with another. It has no views yet. */
  Cover whole(RelNode rel) {
    return new Cover(rel, graph.columns(rel.getRowType()));
  }

  /** Gives a cover some views, of which each row passes the first term of one. */
  Cover partitioned(Cover cover, List<View> views) {
    return new Cover(
        cover.rel(),
        cover.inputs(),
        views,
        Set.copyOf(anyOf(views.stream().map(view -> view.filter().subList(0, 1)))));
  }

  /** Keeps the rows of a cover that pass some terms. */
  Cover where(Cover cover, List<Expr> terms) {
    List<Expr> fresh =
        terms.stream().filter(term -> !cover.known().contains(term)).distinct().toList();
    return new Cover(
        select(cover.rel(), cover.inputs(), fresh, cover.inputs()),
        cover.inputs(),
        cover.views(),
        Sets.union(cover.known(), Set.copyOf(fresh)));
  }

  /** Adds a column for each key of a map. From then on the key's value stands for it. */
  Cover withColumns(Cover cover, Map<Expr, Expr> columns) {
    return new Cover(
        select(
            cover.rel(),
            cover.inputs(),
            List.of(),
            Expr.concat(cover.inputs(), List.copyOf(columns.keySet()))),
        Expr.concat(cover.inputs(), List.copyOf(columns.values())),
        cover.views(),
        cover.known());
  }

  /** Returns some terms as one, in which those that can fail run only if the others hold. */
  Expr guarded(List<Expr> written) {
    List<Expr> terms = Lists.transform(written, this::plain);
    List<Expr> safe = terms.stream().filter(Expr::cannotFail).toList();
    List<Expr> others = terms.stream().filter(term -> !term.cannotFail()).toList();
    if (safe.isEmpty() || others.isEmpty()) {
      return terms.isEmpty() ? literal(true) : builder().and(terms);
    }
    // Calcite's code for AND runs every operand.
    return call(
        SqlStdOperatorTable.CASE, builder().and(safe), builder().and(others), literal(false));
  }

  /**
   * Takes from a comparison the casts that make its columns NOT NULL for the rows of one view. A
   * key that has come to be compared with itself is only tested for NULL, or a host would expect
   * few rows to pass.
   */
  Expr plain(Expr term) {
    if (!term.kind().belongsTo(SqlKind.BINARY_COMPARISON)) {
      return term;
    }
    List<Expr> operands = term.operands().stream().map(builder()::withoutNullabilityCast).toList();
    if (term.kind() == SqlKind.EQUALS
        && operands.get(0).equals(operands.get(1))
        && Mutation.isExact(operands.get(0).type())) {
      return call(SqlStdOperatorTable.IS_NOT_NULL, operands.get(0));
    }
    return operands.equals(term.operands())
        ? term
        : call(((RexCall) term.template()).getOperator(), operands.toArray(Expr[]::new));
  }

  /** Writes a Filter and a Project, whose columns are named after their values. */
  RelNode select(RelNode input, List<Expr> inputs, List<Expr> terms, List<Expr> columns) {
    return write(Layer.of(input, inputs, builder().andOrNull(terms), columns));
  }

  /** Writes one view, with the row type of the plan that it stands for. */
  RelNode select(Cover cover, View view, RelDataType row) {
    List<Expr> terms =
        view.filter().stream().filter(term -> !cover.known().contains(term)).distinct().toList();
    Expr condition = terms.isEmpty() ? null : guarded(terms);
    return write(new Layer(cover.rel(), cover.inputs(), condition, cast(view.columns(), row), row));
  }

  private static RelNode write(Layer layer) {
    Obstacle.unless(
        Expr.treeSize(layer.roots()) <= MAX_TREE_SIZE * layer.roots().size(),
        "an expression would grow too large");
    // Names matter only at the root, and are not worth a Project.
    RelDataType row =
        layer.projects().equals(layer.inputs()) ? layer.input().getRowType() : layer.rowType();
    return new Layer(layer.input(), layer.inputs(), layer.condition(), layer.projects(), row)
        .asFilterAndProject(Operators.logical());
  }
}
