package dev.whittle.enumerable.time;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import dev.whittle.rules.match.MarkedMatch;
import dev.whittle.rules.walk.Plans;
import java.util.List;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.TableFunctionScan;
import org.apache.calcite.rel.core.Values;
import org.apache.calcite.rel.logical.LogicalMatch;
import org.apache.calcite.rel.logical.LogicalValues;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexFieldCollation;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexOver;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexWindow;
import org.apache.calcite.runtime.CalciteException;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.util.Pair;
import org.apache.calcite.util.TimestampString;

/** Restates the timestamps finer than a millisecond that stand outside plain expressions. */
record FineOperators(RexBuilder rex, FineTimes fine) {
  /** Restates the operators that hold times outside expressions. */
  RelNode operator(RelNode rel) {
    List<RelDataType> types = RelOptUtil.getFieldTypeList(rel.getRowType());
    if (!(rel instanceof Values || rel instanceof TableFunctionScan)
        || types.stream().allMatch(type -> fine.ticksPerMilli(type) == 1)) {
      return rel;
    }
    if (!(rel instanceof Values values)) {
      throw new CalciteException(
          "A table function would cut a timestamp to milliseconds. If that is meant, cast it to TIMESTAMP(3) first",
          null);
    }
    RelDataTypeFactory.Builder row = rex.getTypeFactory().builder();
    rel.getRowType()
        .getFieldList()
        .forEach(
            field ->
                row.add(
                    field.getName(),
                    fine.ticksPerMilli(field.getType()) == 1
                        ? field.getType()
                        : fine.bigint(field.getType())));
    RelDataType numbers = row.build();
    ImmutableList.Builder<ImmutableList<RexLiteral>> tuples = ImmutableList.builder();
    for (List<RexLiteral> tuple : values.getTuples()) {
      tuples.add(
          Pair.zip(tuple, types).stream()
              .map(cell -> cell(cell.left, cell.right))
              .collect(ImmutableList.toImmutableList()));
    }
    RelNode input = LogicalValues.create(rel.getCluster(), numbers, tuples.build());
    return Plans.project(
        input,
        Pair.zip(rex.identityProjects(numbers), types).stream()
            .map(
                column ->
                    fine.ticksPerMilli(column.right) == 1
                        ? column.left
                        : ClockFunction.call(rex, column.right, "checked", column.left))
            .toList(),
        rel.getRowType());
  }

  private RexLiteral cell(RexLiteral value, RelDataType type) {
    return fine.ticksPerMilli(type) == 1
        ? value
        : value.isNull()
            ? rex.makeNullLiteral(fine.bigint(type))
            : (RexLiteral)
                fine.ticks(
                    fine.literal(
                        rex.makeTimestampLiteral(
                            requireNonNull(value.getValueAs(TimestampString.class)),
                            type.getPrecision())));
  }

  /** Returns a Match whose WITHIN counts the ticks of its first key. */
  MarkedMatch within(MarkedMatch match) {
    if (!(match.getInterval() instanceof RexLiteral interval)) {
      return match;
    }
    long perMilli =
        fine.ticksPerMilli(
            match
                .getInput()
                .getRowType()
                .getFieldList()
                .get(match.getOrderKeys().getKeys().get(0))
                .getType());
    return perMilli == 1 || interval.getType().getSqlTypeName() == SqlTypeName.BIGINT
        ? match
        : new MarkedMatch(
            new LogicalMatch(
                match.getCluster(),
                match.getTraitSet(),
                match.getInput(),
                match.getRowType(),
                match.getPattern(),
                match.isStrictStart(),
                match.isStrictEnd(),
                match.getPatternDefinitions(),
                match.getMeasures(),
                match.getAfter(),
                match.getSubsets(),
                match.isAllRows(),
                match.getPartitionKeys(),
                match.getOrderKeys(),
                fine.ticks(interval, perMilli)),
            match.getTraitSet(),
            match.getInput(),
            match.clauses(),
            match.isLazy());
  }

  /** Returns a window call whose RANGE counts the ticks of its key. */
  RexNode over(RexOver over, List<RexNode> operands) {
    RexWindow window = over.getWindow();
    RexFieldCollation key =
        window.isRows() || window.orderKeys.size() != 1 ? null : window.orderKeys.get(0);
    long perMilli = key == null ? 1 : fine.ticksPerMilli(key.left.getType());
    boolean moves = over.getKind() == SqlKind.LEAD || over.getKind() == SqlKind.LAG;
    if (perMilli == 1 && (!moves || operands.equals(over.getOperands()))) {
      return over;
    }
    RexShuttle bounds =
        new RexShuttle() {
          @Override
          public RexNode visitLiteral(RexLiteral offset) {
            return perMilli == 1 ? offset : fine.ticks(offset, perMilli);
          }
        };
    return rex.makeOver(
        over.getType(),
        over.getAggOperator(),
        moves ? operands : over.getOperands(),
        window.partitionKeys,
        key == null || perMilli == 1
            ? window.orderKeys
            : ImmutableList.of(new RexFieldCollation(fine.ticks(key.left), key.right)),
        window.getLowerBound().accept(bounds),
        window.getUpperBound().accept(bounds),
        window.getExclude(),
        window.isRows(),
        /* allowPartial= */ true,
        /* nullWhenCountZero= */ false,
        over.isDistinct(),
        over.ignoreNulls());
  }
}
