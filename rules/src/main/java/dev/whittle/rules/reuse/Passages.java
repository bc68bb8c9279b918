package dev.whittle.rules.reuse;

import dev.whittle.rex.Expr;
import dev.whittle.rex.ExprGraph;
import dev.whittle.rules.host.Operators;
import dev.whittle.rules.host.Traits;
import dev.whittle.rules.walk.Plans;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import org.apache.calcite.linq4j.Ord;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Correlate;
import org.apache.calcite.rel.core.Union;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCorrelVariable;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.sql.SqlCollation;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.Util;

/**
 * Takes the values that a {@link Source} offers through a Correlate, a UNION ALL or the keys of an
 * Aggregate.
 *
 * @param like the operator whose kind new ones have
 */
record Passages(ExprGraph graph, RelNode like, Operators operators) {
  static boolean isPlain(Correlate correlate) {
    return correlate.getJoinType().projectsRight();
  }

  static boolean isPlain(Aggregate aggregate) {
    return aggregate.getGroupType() == Aggregate.Group.SIMPLE
        && Traits.keys(aggregate).isEmpty()
        && aggregate.getRowType().getFieldCount()
            == aggregate.getGroupCount() + aggregate.getAggCallList().size()
        && aggregate.getAggCallList().stream()
            .noneMatch(call -> call.getAggregation().getKind() == SqlKind.GROUPING);
  }

  /**
   * A Correlate holds no rows. Its variable follows the left row, whose old columns keep their
   * places.
   */
  Source lateral(Correlate correlate, Source left) {
    int width = left.columns().size();
    List<Expr> right = Util.skip(graph.columns(correlate.getRowType()), width);
    List<Expr> columns = Source.concat(left.columns(), right);
    return new Source(
        columns,
        left.offers(),
        left.wouldHold(),
        extra -> {
          RelNode wider = left.widen().apply(extra);
          RexShuttle retype =
              new RexShuttle() {
                @Override
                public RexNode visitCorrelVariable(RexCorrelVariable variable) {
                  return variable.id.equals(correlate.getCorrelationId())
                      ? correlate
                          .getCluster()
                          .getRexBuilder()
                          .makeCorrel(wider.getRowType(), variable.id)
                      : variable;
                }
              };
          RelNode inner =
              Plans.everywhere(Plans.outOfPlanner(correlate.getRight()), rel -> rel.accept(retype));
          RelNode rebuilt =
              correlate.copy(
                  Traits.move(correlate, column -> column < width ? column : column + extra.size()),
                  List.of(wider, inner));
          return reorder(
              rebuilt,
              Source.concat(Source.concat(left.columns(), extra), right),
              correlate,
              columns,
              extra);
        });
  }

  /** Offers what every input does, with the same type. */
  Source union(Union union, List<Source> inputs) {
    List<Expr> columns = graph.columns(union.getRowType());
    BiFunction<Source, List<Expr>, List<Expr>> below =
        (input, values) -> graph.rewrite(values, ExprGraph.pairs(columns, input.columns()));
    return new Source(
        columns,
        value ->
            readsOnly(value, columns)
                && inputs.stream()
                    .allMatch(input -> input.has(below.apply(input, List.of(value)).get(0))),
        value ->
            inputs.stream()
                .anyMatch(
                    input -> input.wouldHold().test(below.apply(input, List.of(value)).get(0))),
        extra ->
            union.copy(
                union.getTraitSet(),
                inputs.stream()
                    .map(input -> input.widen().apply(below.apply(input, extra)))
                    .toList(),
                true));
  }

  /**
   * A value that reads only keys is one more key. Equal fractions or collated texts may differ, so
   * those do not count.
   */
  Source keys(Aggregate aggregate, Source input) {
    List<Expr> columns = new ArrayList<>(graph.columns(aggregate.getRowType()));
    List<Expr> keys = new ArrayList<>();
    Ord.forEach(
        aggregate.getGroupSet().asList(),
        (column, key) -> {
          if (isExact(input.columns().get(column).type())) {
            columns.set(key, input.columns().get(column));
            keys.add(columns.get(key));
          }
        });
    return new Source(
        columns,
        value -> isExact(value.type()) && readsOnly(value, keys) && input.has(value),
        value -> true,
        extra -> {
          int width = input.columns().size();
          RelNode wider =
              aggregate.copy(
                  aggregate.getTraitSet(),
                  input.widen().apply(extra),
                  aggregate.getGroupSet().union(ImmutableBitSet.range(width, width + extra.size())),
                  null,
                  aggregate.getAggCallList());
          List<Expr> row = new ArrayList<>(columns);
          row.addAll(aggregate.getGroupCount(), extra);
          return reorder(wider, row, aggregate, columns, extra);
        });
  }

  private static boolean isExact(RelDataType type) {
    SqlCollation collation = type.getCollation();
    return SqlTypeUtil.isIntType(type)
        || SqlTypeUtil.isDatetime(type)
        || SqlTypeUtil.isBoolean(type)
        || (SqlTypeUtil.isCharacter(type)
            && (collation == null || collation.getCollator() == null));
  }

  /** Returns whether a value is computed from some columns, and from no other. */
  private static boolean readsOnly(Expr value, List<Expr> columns) {
    return !value.isConstant()
        && Expr.postOrder(List.of(value), columns::contains).stream()
            .allMatch(node -> columns.contains(node) || !(node.template() instanceof RexInputRef));
  }

  /** Puts the further columns of a widened operator at the end. */
  private RelNode reorder(
      RelNode wider, List<Expr> row, RelNode old, List<Expr> columns, List<Expr> extra) {
    List<Expr> read = graph.columns(wider.getRowType());
    return new Layer(
            wider,
            read,
            null,
            Source.concat(columns, extra).stream()
                .map(value -> read.get(row.indexOf(value)))
                .toList(),
            Columns.append(old, extra))
        .write(like, old.getTraitSet(), operators);
  }
}
