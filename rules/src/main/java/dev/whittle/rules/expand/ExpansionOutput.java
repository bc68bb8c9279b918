package dev.whittle.rules.expand;

import com.google.common.collect.ImmutableList;
import dev.whittle.rex.ExprBuilder;
import dev.whittle.rex.RexTrees;
import dev.whittle.rules.walk.Plans;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.logical.LogicalJoin;
import org.apache.calcite.rel.logical.LogicalValues;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.util.ImmutableBitSet;

/** Gives the result of an {@link Expansion} the rows and the row type of the original Aggregate. */
final class ExpansionOutput {
  static final String TOTAL = "$total";
  private final Aggregate aggregate;
  private final RexBuilder rexBuilder;
  private final List<ImmutableBitSet> sets;

  /** The field that numbers the grouping sets, if there are several. */
  private final int setField;

  ExpansionOutput(Aggregate aggregate) {
    this.aggregate = aggregate;
    this.rexBuilder = aggregate.getCluster().getRexBuilder();
    this.sets = aggregate.getGroupSets();
    this.setField = aggregate.getGroupCount();
  }

  /** Returns whether one of several grouping sets is empty. Calcite sorts that set last. */
  static boolean hasTotalRow(Aggregate aggregate) {
    List<ImmutableBitSet> sets = aggregate.getGroupSets();
    return sets.size() > 1 && sets.get(sets.size() - 1).isEmpty();
  }

  static RexLiteral number(RexBuilder rexBuilder, int value) {
    return rexBuilder.makeExactLiteral(BigDecimal.valueOf(value));
  }

  RelNode over(RelNode grouped) {
    RelNode rel = hasTotalRow(aggregate) ? withTotalRow(grouped) : grouped;
    List<RexNode> columns = new ArrayList<>();
    for (int i = 0; i < aggregate.getGroupCount(); i++) {
      columns.add(rexBuilder.makeInputRef(rel, i));
    }
    int next = sets.size() > 1 ? setField + 1 : setField;
    for (AggregateCall call : aggregate.getAggCallList()) {
      columns.add(Measure.isGrouping(call) ? grouping(call, rel) : measure(call, rel, next++));
    }
    RelDataType rowType = aggregate.getRowType();
    for (int i = 0; i < columns.size(); i++) {
      RelDataType type = rowType.getFieldList().get(i).getType();
      if (!columns.get(i).getType().equals(type)) {
        columns.set(i, RexTrees.cast(type, columns.get(i), rexBuilder));
      }
    }
    return Plans.project(rel, columns, rowType);
  }

  /** The empty grouping set has a row even for no input, where GROUP BY gives none. */
  private RelNode withTotalRow(RelNode grouped) {
    RexLiteral total = number(rexBuilder, sets.size() - 1);
    RelNode values =
        LogicalValues.create(
            aggregate.getCluster(),
            rexBuilder.getTypeFactory().builder().add(TOTAL, total.getType()).build(),
            ImmutableList.of(ImmutableList.of(total)));
    RexNode isTotal =
        rexBuilder.makeCall(
            SqlStdOperatorTable.EQUALS,
            rexBuilder.makeInputRef(grouped, setField),
            new RexInputRef(grouped.getRowType().getFieldCount(), total.getType()));
    return LogicalJoin.create(grouped, values, List.of(), isTotal, Set.of(), JoinRelType.FULL);
  }

  private RexNode measure(AggregateCall call, RelNode rel, int field) {
    RexNode value = rexBuilder.makeInputRef(rel, field);
    if (!hasTotalRow(aggregate) || !Measure.isZeroWhenEmpty(call.getAggregation())) {
      return value;
    }
    return rexBuilder.makeCall(
        SqlStdOperatorTable.CASE,
        rexBuilder.makeCall(SqlStdOperatorTable.IS_NOT_NULL, value),
        value,
        ExprBuilder.zero(call.getType(), rexBuilder));
  }

  /** The last set takes the ELSE, as a total row that was added has no number. */
  private RexNode grouping(AggregateCall call, RelNode rel) {
    List<RexNode> operands = new ArrayList<>();
    for (int i = 0; i < sets.size(); i++) {
      long absent = 0;
      for (int key : call.getArgList()) {
        // Calcite drops a key that is constant, and leaves it as an argument. It is in every set.
        boolean rolledUp = aggregate.getGroupSet().get(key) && !sets.get(i).get(key);
        absent = 2 * absent + (rolledUp ? 1 : 0);
      }
      if (i < sets.size() - 1) {
        operands.add(
            rexBuilder.makeCall(
                SqlStdOperatorTable.EQUALS,
                rexBuilder.makeInputRef(rel, setField),
                number(rexBuilder, i)));
      }
      operands.add(rexBuilder.makeExactLiteral(BigDecimal.valueOf(absent), call.getType()));
    }
    return sets.size() == 1
        ? operands.get(0)
        : rexBuilder.makeCall(SqlStdOperatorTable.CASE, operands);
  }
}
