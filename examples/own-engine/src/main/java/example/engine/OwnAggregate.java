package example.engine;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BinaryOperator;
import java.util.stream.Stream;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.util.ImmutableBitSet;

/** Groups rows in memory, once for each grouping set. */
final class OwnAggregate extends Aggregate implements Physical {
  OwnAggregate(
      RelNode input, ImmutableBitSet keys, List<ImmutableBitSet> sets, List<AggregateCall> calls) {
    super(input.getCluster(), Physical.traits(input), List.of(), input, keys, sets, calls);
  }

  @Override
  public Aggregate copy(
      RelTraitSet traits,
      RelNode input,
      ImmutableBitSet keys,
      List<ImmutableBitSet> sets,
      List<AggregateCall> calls) {
    return new OwnAggregate(input, keys, sets, calls);
  }

  @Override
  public List<Object[]> run() {
    List<Object[]> rows = rowsOf(0);
    List<Object[]> result = new ArrayList<>();
    for (ImmutableBitSet set : groupSets) {
      Map<List<Object>, List<Object[]>> groups = new LinkedHashMap<>();
      if (set.isEmpty()) {
        groups.put(Collections.nCopies(getGroupCount(), null), new ArrayList<>());
      }
      for (Object[] row : rows) {
        groups
            .computeIfAbsent(
                groupSet.asList().stream().map(key -> set.get(key) ? row[key] : null).toList(),
                key -> new ArrayList<>())
            .add(row);
      }
      groups.forEach(
          (key, group) ->
              result.add(
                  Stream.concat(
                          key.stream(), aggCalls.stream().map(call -> value(call, set, group)))
                      .toArray()));
    }
    return result;
  }

  private static Object value(AggregateCall call, ImmutableBitSet set, List<Object[]> group) {
    Stream<Object> arguments =
        group.stream()
            .filter(row -> !call.hasFilter() || Boolean.TRUE.equals(row[call.filterArg]))
            .map(row -> call.getArgList().isEmpty() ? true : row[call.getArgList().get(0)])
            .filter(Objects::nonNull);
    List<Object> values = (call.isDistinct() ? arguments.distinct() : arguments).toList();
    BinaryOperator<Object> plus = (a, b) -> (Long) a + (Long) b;
    return switch (call.getAggregation().getKind()) {
      case COUNT -> (long) values.size();
      case SUM -> values.stream().reduce(plus).orElse(null);
      case SUM0 -> values.stream().reduce(0L, plus);
      case MIN -> values.stream().min(Interpreter.ORDER).orElse(null);
      case MAX -> values.stream().max(Interpreter.ORDER).orElse(null);
      case GROUPING ->
          call.getArgList().stream()
              .mapToLong(key -> set.get(key) ? 0 : 1)
              .reduce(0, (bits, bit) -> 2 * bits + bit);
      default -> throw new UnsupportedOperationException(call.toString());
    };
  }
}
