package dev.whittle.rules.fuse;

import com.google.common.collect.Lists;
import dev.whittle.rex.Expr;
import dev.whittle.rules.fuse.Cover.View;
import dev.whittle.rules.fuse.Grouping.Call;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import org.apache.calcite.linq4j.Ord;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.Util;
import org.apache.calcite.util.mapping.IntPair;

/**
 * A plan that gives totals of some groups, and the ways to compute them in a window over those.
 *
 * @param equated the pairs of a column of the groups and one of the totals that the join equates
 */
record Totals(Fusion fusion, RelNode plan, List<IntPair> equated) {
  private static final Set<SqlKind> MEASURES =
      Set.of(SqlKind.SUM, SqlKind.SUM0, SqlKind.COUNT, SqlKind.MIN, SqlKind.MAX, SqlKind.AVG);

  private Aggregate aggregate() {
    return (Aggregate) Twins.core(plan);
  }

  /** Returns a plan with the columns of some groups, and then those of their totals. */
  RelNode beside(RelNode groups) {
    Fusion.checkMovable(plan);
    for (AggregateCall call : aggregate().getAggCallList()) {
      Obstacle.unless(
          MEASURES.contains(call.getAggregation().getKind())
              && !call.isDistinct()
              && !call.hasFilter()
              && call.getArgList().size() < 2,
          call.getAggregation().getName() + " is not a plain measure that a window has");
    }
    Aggregate own = (Aggregate) Twins.core(groups);
    Obstacle.unless(
        own.getGroupCount() > aggregate().getGroupCount(),
        "neither aggregate is a total of the other");
    List<Object> rows = Twins.outline(aggregate().getInput());
    if (rows.equals(Twins.outline(groups))) {
      Cover cover =
          Narrowing.exact(fusion.of(List.of(groups, aggregate().getInput())), fusion.writer);
      View input = cover.views().get(1);
      return over(
          groups,
          cover,
          Grouping.keys(aggregate(), input),
          Lists.transform(Call.of(aggregate(), input), List::of),
          false);
    }
    Obstacle.unless(rows.equals(Twins.outline(own.getInput())), "the total is of other rows");
    return Twins.aggregate(own.getInput()) != null && aggregate().getGroupCount() == 0
        ? throughGroups(groups, own)
        : ofRawRows(groups, own);
  }

  /** One value for all rows can be a further key of an Aggregate above the window. */
  private RelNode throughGroups(RelNode groups, Aggregate own) {
    RelNode input = beside(own.getInput());
    int width = own.getInput().getRowType().getFieldCount();
    ImmutableBitSet totals = ImmutableBitSet.range(width, input.getRowType().getFieldCount());
    Cover cover =
        fusion.writer.whole(
            own.copy(
                own.getTraitSet(),
                input,
                own.getGroupSet().union(totals),
                null,
                own.getAggCallList()));
    List<Expr> row = new ArrayList<>(cover.inputs());
    List<Expr> keys = row.subList(own.getGroupCount(), own.getGroupCount() + totals.cardinality());
    List<Expr> total = List.copyOf(keys);
    keys.clear();
    View view = new View(List.of(), row).under(groups, fusion.graph);
    return fusion.writer.select(
        cover,
        new View(view.filter(), Expr.concat(view.columns(), total)),
        JoinTree.rowOf(List.of(groups, plan)));
  }

  /** Each group computes its part of a measure, and the window adds the parts up. */
  private RelNode ofRawRows(RelNode groups, Aggregate own) {
    Fusion.checkMovable(groups);
    Cover rows =
        Narrowing.exact(fusion.of(List.of(own.getInput(), aggregate().getInput())), fusion.writer);
    View mine = rows.views().get(0);
    View theirs = rows.views().get(1);
    List<Expr> keys = Grouping.keys(own, mine);
    List<Expr> partition = Grouping.keys(aggregate(), theirs);
    Obstacle.unless(
        mine.filter().isEmpty() && keys.containsAll(partition),
        "the total would need further groups");
    List<List<Call>> parts =
        Call.of(aggregate(), theirs).stream()
            .map(call -> parts(call, rows, Call.of(own, mine)))
            .toList();
    Obstacle.unless(
        parts.stream()
            .flatMap(List::stream)
            .allMatch(
                call -> !isSum(call) || SqlTypeUtil.isExactNumeric(call.args().get(0).type())),
        "a sum of floating-point numbers would be added in another order");
    Cover cover =
        fusion.grouping.group(
            rows,
            List.of(keys, partition),
            List.of(Call.of(own, mine), parts.stream().flatMap(List::stream).toList()));
    View total = cover.views().get(1);
    Iterator<Expr> results = Util.skip(total.columns(), partition.size()).iterator();
    List<List<Call>> calls = new ArrayList<>();
    for (List<Call> measure : parts) {
      calls.add(
          measure.stream()
              .map(part -> new Call(part.call(), List.of(results.next()), List.of()))
              .toList());
    }
    View grouped = cover.views().get(0);
    View view =
        new View(grouped.filter(), fusion.writer.cast(grouped.columns(), own.getRowType()))
            .under(groups, fusion.graph);
    return over(
        groups,
        cover.with(List.of(view, total)),
        total.columns().subList(0, partition.size()),
        calls,
        true);
  }

  private static boolean isSum(Call call) {
    return call.call().getAggregation().getKind() == SqlKind.SUM
        || call.call().getAggregation().getKind() == SqlKind.SUM0;
  }

  /**
   * Calcite has no AVG in a window, so that is a sum and a count. A sum that is new must not
   * overflow.
   *
   * @param computed the measures that the plan computes in any case
   */
  private List<Call> parts(Call call, Cover rows, List<Call> computed) {
    boolean isAverage = call.call().getAggregation().getKind() == SqlKind.AVG;
    if (!isAverage
        && (!isSum(call) || Lists.transform(computed, Call::identity).contains(call.identity()))) {
      return List.of(call);
    }
    Expr value = call.args().get(0);
    Obstacle.unless(
        value.type().getSqlTypeName() != SqlTypeName.BIGINT || isCount(value, rows),
        "a new sum of BIGINTs might overflow");
    RelDataTypeFactory types = fusion.writer.rex().getTypeFactory();
    Expr wide =
        SqlTypeUtil.isIntType(value.type())
            ? fusion.writer.cast(
                value,
                types.createTypeWithNullability(
                    types.createSqlType(SqlTypeName.BIGINT), value.type().isNullable()))
            : value;
    Call sum =
        Call.of(
            isAverage ? SqlStdOperatorTable.SUM : call.call().getAggregation(),
            List.of(wide),
            value.type());
    return isAverage
        ? List.of(sum, Call.of(SqlStdOperatorTable.COUNT, call.args(), value.type()))
        : List.of(sum);
  }

  private static boolean isCount(Expr value, Cover cover) {
    return cover.rel() instanceof Aggregate groups
        && Ord.zip(groups.getAggCallList()).stream()
            .anyMatch(
                call ->
                    call.e.getAggregation().getKind() == SqlKind.COUNT
                        && cover.inputs().get(groups.getGroupCount() + call.i).equals(value));
  }

  /**
   * Writes the window.
   *
   * @param cover has the view of the groups, and that of the rows that the totals read
   * @param areParts whether the arguments of {@code measures} are their results for each group
   */
  private RelNode over(
      RelNode groups,
      Cover cover,
      List<Expr> partition,
      List<List<Call>> measures,
      boolean areParts) {
    Writer writer = fusion.writer;
    View own = cover.views().get(0);
    // The join would drop a partition that has no total, so it need not enter the window.
    List<Expr> mask = new ArrayList<>(cover.views().get(1).filter());
    List<Expr> onKeys = mask.stream().filter(term -> term.readsOnly(partition)).toList();
    mask.removeAll(onKeys);
    Windows windows = new Windows(writer, writer.where(cover, onKeys), partition, mask);
    List<Expr> row = new ArrayList<>(partition);
    for (List<Call> measure : measures) {
      List<Call> calls = areParts ? measure : parts(measure.get(0), cover, measure);
      RelDataType type = aggregate().getRowType().getFieldList().get(row.size()).getType();
      row.add(
          calls.size() == 1
              ? windows.add(calls.get(0), areParts, type)
              : windows.addAverage(calls.get(0), calls.get(1), areParts, type));
    }
    List<Expr> isThere =
        mask.isEmpty() || partition.isEmpty() ? List.of() : List.of(windows.hasRows());
    View total =
        new View(isThere, writer.cast(row, aggregate().getRowType())).under(plan, fusion.graph);
    Obstacle.unless(
        partition.stream()
            .allMatch(
                key ->
                    key.cannotFail()
                        && equated.stream()
                            .anyMatch(
                                pair ->
                                    key.equals(own.columns().get(pair.source))
                                        && key.equals(total.columns().get(pair.target)))),
        "the total is not joined on all its keys");
    Obstacle.unless(
        total.roots().stream().noneMatch(Risks::callsFunction),
        "a function of the total would run for each group");
    return writer.select(
        windows.write(),
        new View(
            Expr.concat(own.filter(), total.filter()), Expr.concat(own.columns(), total.columns())),
        JoinTree.rowOf(List.of(groups, plan)));
  }
}
