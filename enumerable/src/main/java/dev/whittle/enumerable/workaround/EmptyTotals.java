package dev.whittle.enumerable.workaround;

import com.google.common.collect.ImmutableList;
import dev.whittle.rules.volcano.BorrowedPlanner;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.apache.calcite.adapter.enumerable.EnumerableAggregate;
import org.apache.calcite.adapter.enumerable.EnumerableCalc;
import org.apache.calcite.adapter.enumerable.EnumerableRel;
import org.apache.calcite.adapter.enumerable.EnumerableRelImplementor;
import org.apache.calcite.adapter.enumerable.EnumerableUnion;
import org.apache.calcite.adapter.enumerable.EnumerableValues;
import org.apache.calcite.linq4j.Enumerable;
import org.apache.calcite.linq4j.tree.BlockBuilder;
import org.apache.calcite.linq4j.tree.Expression;
import org.apache.calcite.linq4j.tree.Expressions;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.BiRel;
import org.apache.calcite.rel.InvalidRelException;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.logical.LogicalValues;
import org.apache.calcite.rel.rules.CoreRules;
import org.apache.calcite.rel.rules.PruneEmptyRules;
import org.apache.calcite.rel.rules.PruneEmptyRules.RemoveEmptySingleRule.RemoveEmptySingleRuleConfig;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexProgram;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.util.ImmutableBitSet;

/**
 * Calcite's Aggregate gives a ROLLUP no row for no input, and rules assume so. One drops it over an
 * input that is known to be empty, and one pushes a constant condition below it. A third takes a
 * join with an unread total for a test of whether its input has a row.
 */
public final class EmptyTotals {
  private static final RelOptRule PRUNE =
      RemoveEmptySingleRuleConfig.AGGREGATE
          .withOperandFor(Aggregate.class, EmptyTotals::hasNoTotal)
          .toRule();

  private EmptyTotals() {}

  /** Has Calcite's own Aggregate give the total rows of a ROLLUP or a CUBE for no input. */
  public static RelNode mend(EnumerableAggregate aggregate) throws InvalidRelException {
    int totals = Collections.frequency(aggregate.getGroupSets(), ImmutableBitSet.of());
    if (totals == 0 || aggregate.getGroupCount() == 0) {
      return aggregate;
    }
    RelOptCluster cluster = aggregate.getCluster();
    RexBuilder rex = cluster.getRexBuilder();
    List<AggregateCall> calls =
        aggregate.getAggCallList().stream().filter(call -> !isGrouping(call)).toList();
    RelNode none =
        EnumerableValues.create(cluster, aggregate.getInput().getRowType(), ImmutableList.of());
    RelNode total =
        calls.isEmpty()
            ? EnumerableValues.create(
                cluster,
                LogicalValues.createOneRow(cluster).getRowType(),
                LogicalValues.createOneRow(cluster).getTuples())
            : new EnumerableAggregate(
                cluster, none.getTraitSet(), none, ImmutableBitSet.of(), null, calls);
    List<RexNode> row = new ArrayList<>();
    int next = 0;
    for (RelDataTypeField field : aggregate.getRowType().getFieldList()) {
      AggregateCall call =
          field.getIndex() < aggregate.getGroupCount()
              ? null
              : aggregate.getAggCallList().get(field.getIndex() - aggregate.getGroupCount());
      row.add(
          call == null
              ? rex.makeNullLiteral(field.getType())
              : isGrouping(call)
                  ? rex.makeLiteral((1L << call.getArgList().size()) - 1, field.getType(), true)
                  : rex.makeInputRef(total, next++));
    }
    RelNode rows =
        EnumerableCalc.create(
            total, RexProgram.create(total.getRowType(), row, null, aggregate.getRowType(), rex));
    return new OrTotal(
        aggregate,
        totals == 1
            ? rows
            : new EnumerableUnion(
                cluster, none.getTraitSet(), Collections.nCopies(totals, rows), true));
  }

  private static boolean isGrouping(AggregateCall call) {
    return call.getAggregation().getKind() == SqlKind.GROUPING;
  }

  /** Gives the rows of its left input, or those of its right if there are none. */
  private static final class OrTotal extends BiRel implements EnumerableRel {
    OrTotal(RelNode groups, RelNode total) {
      super(groups.getCluster(), groups.getTraitSet(), groups, total);
      this.rowType = groups.getRowType();
    }

    @Override
    public RelNode copy(RelTraitSet traits, List<RelNode> inputs) {
      return new OrTotal(inputs.get(0), inputs.get(1));
    }

    @Override
    public Result implement(EnumerableRelImplementor implementor, Prefer prefer) {
      BlockBuilder block = new BlockBuilder();
      Result groups = implementor.visitChild(this, 0, (EnumerableRel) left, Prefer.ARRAY);
      Result total = implementor.visitChild(this, 1, (EnumerableRel) right, Prefer.ARRAY);
      Expression rows = block.append("groups", groups.block, false);
      Expression otherwise =
          total.physType.convertTo(block.append("total", total.block, false), groups.format);
      // Calcite has aggregated by now, so asking for a first row repeats nothing.
      block.add(
          Expressions.condition(
              Expressions.call(rows, "any"),
              Expressions.convert_(rows, Enumerable.class),
              Expressions.convert_(otherwise, Enumerable.class)));
      return implementor.result(groups.physType, block.toBlock());
    }
  }

  public static void keep(BorrowedPlanner planner) {
    planner.replace(PruneEmptyRules.AGGREGATE_INSTANCE, PRUNE);
    Stream.of(
            CoreRules.FILTER_AGGREGATE_TRANSPOSE,
            CoreRules.PROJECT_TO_SEMI_JOIN,
            CoreRules.JOIN_TO_SEMI_JOIN)
        .forEach(rule -> planner.restrict(rule, Aggregate.class, EmptyTotals::hasNoTotal));
  }

  private static boolean hasNoTotal(Aggregate aggregate) {
    return !aggregate.hasEmptyGroup();
  }
}
