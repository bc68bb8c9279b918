package dev.whittle.rules.fuse;

import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import dev.whittle.rex.Expr;
import dev.whittle.rules.fuse.Cover.View;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.calcite.linq4j.Ord;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.logical.LogicalUnion;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.sql.SqlKind;

/**
 * What several arms compute, once the places where they differ have become columns of their union.
 */
final class Template {
  /** These take a column for any operand. Others, such as SEARCH and EXTRACT, need a literal. */
  private static final Set<SqlKind> TAKE_COLUMNS =
      Sets.union(
          Sets.union(SqlKind.BINARY_COMPARISON, SqlKind.BINARY_ARITHMETIC),
          Set.of(SqlKind.AND, SqlKind.OR, SqlKind.CASE, SqlKind.COALESCE, SqlKind.CAST));

  private final Fusion fusion;
  private final List<Expr> shared;
  private final List<Cover> arms = new ArrayList<>();

  /** For each column of the union, its value in each arm. */
  private final Map<List<Expr>, Expr> slots = new LinkedHashMap<>();

  /** Takes the columns that are the same for all arms. */
  Template(Fusion fusion, List<Expr> shared) {
    this.fusion = fusion;
    this.shared = shared;
  }

  void add(Cover arm, View view, RelDataType row) {
    arms.add(arm.with(List.of(new View(view.filter(), fusion.writer.cast(view.columns(), row)))));
  }

  /** Returns the union, with one view that stands for those of all arms. */
  Cover union() {
    List<View> views = arms.stream().map(arm -> arm.views().get(0)).toList();
    View view =
        new View(
            merge(Lists.transform(views, View::filter), true),
            merge(Lists.transform(views, View::columns), true));
    Obstacle.unless(!slots.isEmpty(), "the arms give nothing of their own");
    List<RelNode> inputs = new ArrayList<>();
    Ord.forEach(
        arms,
        (arm, i) ->
            inputs.add(
                fusion.writer.select(
                    arm.rel(),
                    arm.inputs(),
                    List.of(),
                    slots.keySet().stream().map(slot -> slot.get(i)).toList())));
    return new Cover(
        LogicalUnion.create(inputs, true), List.copyOf(slots.values()), List.of(view), Set.of());
  }

  /** Merges the lists of all arms, place by place. */
  private List<Expr> merge(List<List<Expr>> lists, boolean takesColumns) {
    Obstacle.unless(
        lists.stream().map(List::size).distinct().count() == 1,
        "the arms compute different things");
    return IntStream.range(0, lists.get(0).size())
        .mapToObj(i -> one(lists.stream().map(list -> list.get(i)).toList(), takesColumns))
        .toList();
  }

  private Expr one(List<Expr> values, boolean takesColumn) {
    Expr first = values.get(0);
    if (values.stream().allMatch(first::equals)) {
      return first;
    }
    Obstacle.unless(
        values.stream().allMatch(value -> value.type().equals(first.type())),
        "the arms compute values of different types");
    if (values.stream()
        .allMatch(
            value ->
                value.cannotFail()
                    && (takesColumn || !value.isConstant())
                    && Collections.disjoint(Expr.postOrder(List.of(value)), shared))) {
      return slots.computeIfAbsent(values, key -> fusion.graph.column(first.type()));
    }
    Obstacle.unless(
        values.stream()
            .allMatch(
                value ->
                    value.template() instanceof RexCall call
                        && call.getOperator().equals(((RexCall) first.template()).getOperator())),
        "the arms compute different things");
    return fusion.graph.call(
        (RexCall) first.template(),
        merge(Lists.transform(values, Expr::operands), TAKE_COLUMNS.contains(first.kind())));
  }
}
