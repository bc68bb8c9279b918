package dev.whittle.rules.fuse;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import dev.whittle.rex.Expr;
import dev.whittle.rex.ExprGraph;
import dev.whittle.rules.expand.Measure;
import dev.whittle.rules.fuse.Cover.View;
import dev.whittle.rules.host.HostOperators;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.calcite.linq4j.Ord;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.logical.LogicalAggregate;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.SqlAggFunction;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/** Aggregates the views of a cover in one pass. A measure sees only the rows of its own view. */
record Grouping(Writer writer, HostOperators host) {
  /**
   * A measure over values.
   *
   * @param call gives the function, and whether it is DISTINCT
   * @param filter the terms of its FILTER
   */
  record Call(AggregateCall call, List<Expr> args, List<Expr> filter) {
    static List<Call> of(Aggregate aggregate, View input) {
      List<Call> calls = new ArrayList<>();
      for (AggregateCall call : aggregate.getAggCallList()) {
        Obstacle.unless(
            call.distinctKeys == null
                && call.collation.getKeys().isEmpty()
                && !Measure.isGrouping(call),
            call.getAggregation().getName() + " has a WITHIN clause, or names its keys");
        calls.add(
            new Call(
                call.withName(null),
                call.getArgList().stream().map(input.columns()::get).toList(),
                call.hasFilter() ? List.of(input.columns().get(call.filterArg)) : List.of()));
      }
      return calls;
    }

    /** Returns a plain call of a function. Its type is inferred when it is written. */
    @SuppressWarnings("deprecation") // the only form that every release of Calcite has
    static Call of(SqlAggFunction function, List<Expr> args, RelDataType anyType) {
      return new Call(
          AggregateCall.create(function, false, List.of(), -1, anyType, null), args, List.of());
    }

    /**
     * Returns the call for groups that are never empty. Calcite's Volcano may not end on a SUM that
     * is DISTINCT and never NULL: its rules derive that and SUM0 from each other.
     */
    @SuppressWarnings("deprecation") // as above
    AggregateCall overSomeRows() {
      return call.isDistinct()
              && call.getAggregation().getKind() == SqlKind.SUM
              && filter.isEmpty()
              && !args.get(0).type().isNullable()
          ? AggregateCall.create(SqlStdOperatorTable.SUM0, true, List.of(), -1, call.type, null)
          : call;
    }

    List<Object> identity() {
      return List.of(
          call.getAggregation(),
          call.isDistinct(),
          call.isApproximate(),
          call.ignoreNulls(),
          args,
          filter);
    }
  }

  static List<Expr> keys(Aggregate aggregate, View input) {
    return aggregate.getGroupSet().asList().stream().map(input.columns()::get).toList();
  }

  /** Fuses Aggregates, given the cover of their inputs. */
  Cover of(List<Aggregate> aggregates, Cover inputs) {
    List<List<Expr>> keys =
        Streams.zip(aggregates.stream(), inputs.views().stream(), Grouping::keys).toList();
    Obstacle.unless(
        keys.stream().map(Set::copyOf).distinct().count() == 1,
        "the aggregates have different keys");
    Cover groups =
        group(
            inputs,
            keys,
            Streams.zip(aggregates.stream(), inputs.views().stream(), Call::of).toList());
    return groups.with(
        Streams.zip(
                groups.views().stream(),
                aggregates.stream(),
                (view, own) ->
                    new View(view.filter(), writer.cast(view.columns(), own.getRowType())))
            .toList());
  }

  /** Groups by the keys of the first view. Each view gives its keys, and then its measures. */
  Cover group(Cover wide, List<List<Expr>> keysOfViews, List<List<Call>> calls) {
    Cover buckets = keysOfViews.get(0).isEmpty() ? Buckets.of(wide, calls, this) : null;
    return buckets != null ? buckets : masked(wide, keysOfViews, calls);
  }

  /** As {@link #group}, with measures of its own for each view. */
  Cover masked(Cover wide, List<List<Expr>> keysOfViews, List<List<Call>> calls) {
    Cover rows = Narrowing.exact(wide, writer);
    List<Expr> keys = keysOfViews.get(0).stream().distinct().toList();
    // Where views differ only in which groups they have, they share their measures.
    boolean areSlices =
        !keys.isEmpty()
            && calls.stream()
                    .map(own -> Set.copyOf(Lists.transform(own, Call::identity)))
                    .distinct()
                    .count()
                == 1
            && rows.views().stream()
                .allMatch(
                    view ->
                        Expr.postOrder(view.filter(), keys::contains).stream()
                            .allMatch(e -> keys.contains(e) || !rows.inputs().contains(e)));
    List<List<Call>> masked = new ArrayList<>();
    Ord.forEach(
        rows.views(),
        (view, i) -> {
          List<Expr> mask = areSlices ? List.of() : view.filter();
          List<Call> own =
              new ArrayList<>(Lists.transform(calls.get(i), call -> mask(call, mask, calls)));
          if (!mask.isEmpty() && !keys.isEmpty()) {
            own.add(
                mask(
                    Call.of(SqlStdOperatorTable.COUNT, List.of(), keys.get(0).type()),
                    mask,
                    calls));
          }
          masked.add(own);
        });
    List<Call> all = distinct(masked.stream().flatMap(List::stream));
    RelNode aggregate = write(rows, keys, null, all);
    List<Expr> output = writer.graph().columns(aggregate.getRowType());
    Map<List<Object>, Expr> results = new HashMap<>();
    Ord.forEach(all, (call, i) -> results.put(call.identity(), output.get(keys.size() + i)));
    Map<Expr, Expr> grouped = ExprGraph.pairs(keys, output);

    List<View> views = new ArrayList<>();
    Ord.forEach(
        masked,
        (own, i) -> {
          List<Expr> measures =
              own.stream().map(call -> requireNonNull(results.get(call.identity()))).toList();
          List<Expr> filter =
              own.size() > calls.get(i).size()
                  ? List.of(
                      writer.call(
                          SqlStdOperatorTable.GREATER_THAN, Util.last(measures), writer.literal(0)))
                  : areSlices
                      ? writer.graph().rewrite(rows.views().get(i).filter(), grouped)
                      : List.of();
          views.add(
              new View(
                  filter,
                  Expr.concat(
                      writer.graph().rewrite(keysOfViews.get(i), grouped),
                      measures.subList(0, calls.get(i).size()))));
        });
    return new Cover(
        aggregate, output, views, Set.copyOf(writer.anyOf(views.stream().map(View::filter))));
  }

  static List<Call> distinct(Stream<Call> calls) {
    return List.copyOf(
        calls
            .collect(
                Collectors.toMap(
                    Call::identity, call -> call, (first, second) -> first, LinkedHashMap::new))
            .values());
  }

  /**
   * Hides the other rows behind NULL. A FILTER would not guard the argument, and RelJson drops it.
   */
  private Call mask(Call call, List<Expr> mask, List<List<Call>> calls) {
    if (mask.isEmpty()) {
      return call;
    }
    String name = call.call.getAggregation().getName();
    Obstacle.unless(
        Measure.isKnown(call.call.getAggregation()), name + " is not known to skip NULLs");
    Predicate<Expr> runsAnyway =
        value ->
            value.cannotFail()
                || calls.stream()
                    .allMatch(own -> own.stream().anyMatch(other -> other.args.contains(value)));
    List<Expr> args = new ArrayList<>(call.args.isEmpty() ? List.of(writer.literal(1)) : call.args);
    Obstacle.unless(
        Expr.concat(Util.skip(args, host.keepsGuardsOfArguments() ? 1 : 0), call.filter).stream()
            .allMatch(runsAnyway),
        "the argument of "
            + name
            + " may fail, and a host's rules may take it from behind its guard");
    args.set(0, writer.when(Expr.concat(mask, call.filter), args.get(0)));
    return new Call(call.call, args, List.of());
  }

  private static String name(Call call, RelNode input, Map<Expr, Integer> positions) {
    String argument =
        call.args.isEmpty()
            ? "rows"
            : input
                .getRowType()
                .getFieldNames()
                .get(requireNonNull(positions.get(call.args.get(0))));
    return "$"
        + (call.call.getAggregation().getName().toLowerCase(Locale.ROOT) + "_" + argument)
            .replace("$", "");
  }

  /** Writes an Aggregate of all rows. Its grouping sets, if it has any, number the keys from 0. */
  RelNode write(
      Cover rows, List<Expr> keys, @Nullable List<ImmutableBitSet> sets, List<Call> calls) {
    Set<Expr> values = new LinkedHashSet<>(keys);
    calls.forEach(call -> values.addAll(Expr.concat(call.args, call.filter)));
    List<Expr> columns = values.isEmpty() ? rows.inputs() : List.copyOf(values);
    Map<Expr, Integer> positions = new HashMap<>();
    Ord.forEach(columns, positions::put);
    RelNode input = writer.select(rows.rel(), rows.inputs(), List.of(), columns);
    int fewestKeys =
        sets == null
            ? keys.size()
            : sets.stream().mapToInt(ImmutableBitSet::cardinality).min().orElse(0);
    return LogicalAggregate.create(
        input,
        List.of(),
        ImmutableBitSet.range(keys.size()),
        sets,
        calls.stream()
            .map(
                call ->
                    // A count of keys that differs makes Calcite infer the type anew.
                    (fewestKeys > 0 ? call.overSomeRows() : call.call)
                        .adaptTo(
                            input,
                            call.args.stream().map(positions::get).toList(),
                            call.filter.isEmpty()
                                ? -1
                                : requireNonNull(positions.get(call.filter.get(0))),
                            -1,
                            fewestKeys)
                        .withName(name(call, input, positions)))
            .toList());
  }
}
