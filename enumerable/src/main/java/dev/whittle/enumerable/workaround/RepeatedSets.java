package dev.whittle.enumerable.workaround;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import org.apache.calcite.linq4j.Ord;
import org.apache.calcite.rel.RelCollations;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.RelFactories;
import org.apache.calcite.rel.logical.LogicalAggregate;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.tools.RelBuilder;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/**
 * Converts GROUPING SETS with both an empty and a repeated set. Calcite makes a union of
 * aggregates, and gives those without the empty set the types of the one that has it.
 */
public final class RepeatedSets {
  private RepeatedSets() {}

  /**
   * Computes each set once, and joins its rows to a number for each copy. Returns null for other
   * sets.
   */
  public static @Nullable RelNode aggregate(
      RelNode input, ImmutableBitSet keys, List<ImmutableBitSet> sets, List<AggregateCall> calls) {
    List<ImmutableBitSet> distinct = ImmutableBitSet.ORDERING.sortedCopy(Set.copyOf(sets));
    if (distinct.size() == sets.size()
        || !sets.contains(ImmutableBitSet.of())
        || keys.isEmpty()
        || keys.cardinality() >= Long.SIZE) {
      return null;
    }
    RelBuilder b =
        RelFactories.LOGICAL_BUILDER
            .create(input.getCluster(), null)
            .transform(config -> config.withSimplify(false));
    List<AggregateCall> kept =
        new ArrayList<>(calls.stream().filter(call -> !isCopyNumber(call)).toList());
    kept.add(
        AggregateCall.create(
            SqlStdOperatorTable.GROUPING,
            false,
            false,
            false,
            List.of(),
            keys.asList(),
            -1,
            null,
            RelCollations.EMPTY,
            true,
            input,
            null,
            "$set"));
    List<Object> copies = new ArrayList<>();
    Ord.forEach(
        sets,
        (set, index) -> {
          copies.add(
              keys.asList().stream()
                  .mapToLong(key -> set.get(key) ? 0 : 1)
                  .reduce(0, (id, bit) -> 2 * id + bit));
          copies.add((long) Collections.frequency(sets.subList(0, index), set));
        });
    b.push(LogicalAggregate.create(input, List.of(), keys, distinct, kept))
        .values(
            b.getTypeFactory()
                .builder()
                .add("$id", SqlTypeName.BIGINT)
                .add("$copy", SqlTypeName.BIGINT)
                .build(),
            copies.toArray())
        .join(JoinRelType.INNER, b.equals(b.field(2, 0, "$set"), b.field(2, 1, "$id")));
    List<RexNode> columns = new ArrayList<>(b.fields().subList(0, keys.cardinality()));
    int next = columns.size();
    for (AggregateCall call : calls) {
      columns.add(isCopyNumber(call) ? b.field("$copy") : b.field(next++));
    }
    return b.project(columns).build();
  }

  private static boolean isCopyNumber(AggregateCall call) {
    return call.getAggregation().getKind() == SqlKind.GROUP_ID;
  }
}
