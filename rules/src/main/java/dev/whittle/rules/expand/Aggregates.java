package dev.whittle.rules.expand;

import dev.whittle.rules.walk.Plans;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.IntUnaryOperator;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelCollations;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.logical.LogicalAggregate;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlAggFunction;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.validate.SqlValidatorUtil;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.Util;

/**
 * Makes the plain aggregates above an Expand.
 *
 * @param aggregate the one that they replace
 */
record Aggregates(Aggregate aggregate, RexBuilder rexBuilder, boolean isPortable) {
  /** A call over columns of the Expand. */
  record Call(SqlAggFunction function, List<Integer> args, int filter, boolean handsOn) {
    Call(SqlAggFunction function, List<Integer> args, int filter) {
      this(function, args, filter, false);
    }
  }

  @SuppressWarnings("deprecation") // the only form of a call that the Calcite of Flink 1.20 has
  RelNode over(RelNode rows, ImmutableBitSet keys, List<Call> calls) {
    List<String> names = new ArrayList<>(rows.getRowType().getFieldNames());
    List<RexNode> columns = new ArrayList<>(rexBuilder.identityProjects(rows.getRowType()));
    List<Call> placed =
        calls.stream()
            .map(
                call ->
                    !isPortable || call.filter < 0 || !Measure.isKnown(call.function)
                        ? call
                        : filterAsCase(call, columns, names))
            .toList();
    // Calcite's metadata takes the keys of an Aggregate for the first columns of its input.
    List<Integer> kept =
        Stream.concat(
                keys.asList().stream(),
                placed.stream()
                    .flatMap(
                        call ->
                            Stream.concat(
                                call.args.stream(), Stream.of(call.filter).filter(f -> f >= 0))))
            .distinct()
            .toList();
    boolean isReady =
        columns.size() == rows.getRowType().getFieldCount()
            && (!isPortable || keys.equals(ImmutableBitSet.range(keys.cardinality())));
    IntUnaryOperator at = column -> isReady || column < 0 ? column : kept.indexOf(column);
    List<RexNode> read = Util.transform(kept, columns::get);
    RelNode input =
        isReady
            ? rows
            : Plans.project(
                rows,
                read,
                RexUtil.createStructType(
                    rexBuilder.getTypeFactory(),
                    read,
                    SqlValidatorUtil.uniquify(Util.transform(kept, names::get), true),
                    null));
    Set<String> taken = new HashSet<>(Util.transform(keys.asList(), names::get));
    List<AggregateCall> aggCalls = new ArrayList<>();
    for (Call call : placed) {
      aggCalls.add(
          AggregateCall.create(
              call.function,
              false,
              false,
              false,
              call.args.stream().map(at::applyAsInt).toList(),
              at.applyAsInt(call.filter),
              null,
              RelCollations.EMPTY,
              keys.cardinality(),
              input,
              null,
              SqlValidatorUtil.uniquify(
                  nameOf(call, names), taken, SqlValidatorUtil.EXPR_SUGGESTER)));
    }
    return LogicalAggregate.create(
        input,
        aggregate.getHints(),
        isReady ? keys : ImmutableBitSet.range(keys.cardinality()),
        null,
        aggCalls);
  }

  /** Hides a row from a function that skips NULLs, by a further column for its first argument. */
  private Call filterAsCase(Call call, List<RexNode> columns, List<String> names) {
    RexNode value =
        call.args.isEmpty() ? rexBuilder.makeLiteral(true) : columns.get(call.args.get(0));
    RelDataType type = rexBuilder.getTypeFactory().createTypeWithNullability(value.getType(), true);
    columns.add(
        rexBuilder.makeCall(
            type,
            SqlStdOperatorTable.CASE,
            List.of(columns.get(call.filter), value, rexBuilder.makeNullLiteral(type))));
    names.add(
        (call.args.isEmpty() ? "row" : names.get(call.args.get(0)))
            + "_"
            + names.get(call.filter).replace("$", ""));
    List<Integer> args = new ArrayList<>(List.of(columns.size() - 1));
    call.args.stream().skip(1).forEach(args::add);
    return new Call(call.function, args, -1);
  }

  /** A call that only hands on a flag or a result of the level below keeps its name. */
  private static String nameOf(Call call, List<String> columns) {
    String argument = call.args.isEmpty() ? "rows" : columns.get(call.args.get(0));
    return call.handsOn
        ? argument
        : "$"
            + call.function.getName().replace("$", "").toLowerCase(Locale.ROOT)
            + "_"
            + argument.replace("$", "");
  }
}
