package dev.whittle.quidem.fuzz;

import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.rel.RelCollations;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.RelFactories;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.tools.RelBuilder;

/** Has stock Calcite give the total row of a ROLLUP or CUBE over no rows, which it loses. */
final class Totals {
  private Totals() {}

  /** Joins such an aggregate to one row, which finds no partner if the total is missing. */
  static RelNode keep(RelNode rel) {
    if (!(rel instanceof Aggregate aggregate)
        || aggregate.getGroupCount() == 0
        || !aggregate.hasEmptyGroup()) {
      return rel;
    }
    RelBuilder builder =
        RelFactories.LOGICAL_BUILDER
            .create(rel.getCluster(), null)
            .transform(config -> config.withSimplify(false).withBloat(-1));
    int width = rel.getRowType().getFieldCount();
    RelDataType id = builder.push(withGroupingId(aggregate)).field(width).getType();
    builder.values(
        builder.getTypeFactory().builder().add("total", id).build(),
        allRolledUp(aggregate.getGroupCount()));
    builder.join(
        JoinRelType.FULL, builder.equals(builder.field(2, 0, width), builder.field(2, 1, 0)));
    List<RexNode> columns = new ArrayList<>(builder.fields().subList(0, aggregate.getGroupCount()));
    for (AggregateCall call : aggregate.getAggCallList()) {
      columns.add(orValueForNoRows(builder.field(columns.size()), call, builder));
    }
    return builder.project(columns).convert(rel.getRowType(), true).build();
  }

  private static Aggregate withGroupingId(Aggregate aggregate) {
    List<AggregateCall> calls = new ArrayList<>(aggregate.getAggCallList());
    calls.add(
        AggregateCall.create(
            SqlStdOperatorTable.GROUPING,
            false,
            false,
            false,
            List.of(),
            aggregate.getGroupSet().asList(),
            -1,
            null,
            RelCollations.EMPTY,
            true,
            aggregate.getInput(),
            null,
            "id"));
    return aggregate.copy(
        aggregate.getTraitSet(),
        aggregate.getInput(),
        aggregate.getGroupSet(),
        aggregate.getGroupSets(),
        calls);
  }

  private static RexNode orValueForNoRows(RexNode column, AggregateCall call, RelBuilder builder) {
    long value =
        call.getAggregation() == SqlStdOperatorTable.GROUPING
            ? allRolledUp(call.getArgList().size())
            : 0;
    return call.getType().isNullable()
        ? column
        : builder.call(SqlStdOperatorTable.COALESCE, column, builder.literal(value));
  }

  private static long allRolledUp(int keys) {
    return (1L << keys) - 1;
  }
}
