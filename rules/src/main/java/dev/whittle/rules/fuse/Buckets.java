package dev.whittle.rules.fuse;

import com.google.common.collect.Lists;
import dev.whittle.rex.Expr;
import dev.whittle.rules.expand.Measure;
import dev.whittle.rules.fuse.Cover.View;
import dev.whittle.rules.fuse.Grouping.Call;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.calcite.linq4j.Ord;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.jspecify.annotations.Nullable;

/**
 * Aggregates views that have the same measures, no keys and no row in common. It groups the rows by
 * their view, so that a row runs each measure once, and not once for each view. A second Aggregate
 * puts the groups side by side.
 */
final class Buckets {
  /** For fewer, finding a row's group costs as much as hiding it from the other views. */
  private static final int MIN_BUCKETS = 3;

  private Buckets() {}

  /** Returns null if the views are not of that kind. */
  static @Nullable Cover of(Cover wide, List<List<Call>> calls, Grouping grouping) {
    List<Call> all = Grouping.distinct(calls.stream().flatMap(List::stream));
    if (calls.size() < MIN_BUCKETS
        || !all.stream().allMatch(call -> Measure.isKnown(call.call().getAggregation()))) {
      return null;
    }
    Writer writer = grouping.writer();
    Cover rows = Narrowing.rough(wide, writer);
    Map<List<Expr>, Set<List<Object>>> measures = new LinkedHashMap<>();
    Ord.forEach(
        rows.views(),
        (view, i) ->
            measures
                .computeIfAbsent(view.filter(), filter -> new HashSet<>())
                .addAll(Lists.transform(calls.get(i), Call::identity)));
    List<List<Expr>> filters = List.copyOf(measures.keySet());
    if (filters.size() < MIN_BUCKETS
        || measures.values().stream().anyMatch(own -> own.size() < all.size())
        || !writer.areDisjoint(rows, filters)) {
      return null;
    }
    List<Expr> cases = new ArrayList<>();
    Ord.forEach(
        filters, (filter, i) -> cases.addAll(List.of(writer.guarded(filter), writer.literal(i))));
    cases.add(writer.builder().nullOf(writer.literal(0).type()));
    Expr bucket = writer.call(SqlStdOperatorTable.CASE, cases.toArray(Expr[]::new));
    Expr key = writer.graph().column(bucket.type());
    Cover numbered = writer.withColumns(rows, Map.of(bucket, key));
    boolean hasOthers = !rows.known().containsAll(writer.anyOf(filters.stream()));
    Cover groups =
        writer.whole(
            grouping.write(
                hasOthers
                    ? writer.where(
                        numbered, List.of(writer.call(SqlStdOperatorTable.IS_NOT_NULL, key)))
                    : numbered,
                List.of(key),
                null,
                all));

    List<List<Object>> identities = Lists.transform(all, Call::identity);
    List<View> views = new ArrayList<>();
    List<List<Call>> picks = new ArrayList<>();
    Ord.forEach(
        rows.views(),
        (view, i) -> {
          Expr isOwn = writer.isNumber(groups.inputs().get(0), filters.indexOf(view.filter()));
          views.add(new View(List.of(isOwn), List.of()));
          picks.add(
              calls.get(i).stream()
                  .map(
                      call ->
                          pick(call, groups.inputs().get(1 + identities.indexOf(call.identity()))))
                  .toList());
        });
    return grouping.masked(
        writer.partitioned(groups, views), Collections.nCopies(views.size(), List.of()), picks);
  }

  private static Call pick(Call call, Expr result) {
    return Call.of(
        Measure.pickerOf(call.call().getAggregation(), result.type()),
        List.of(result),
        result.type());
  }
}
