package dev.whittle.enumerable.match.runtime;

import dev.whittle.enumerable.runtime.StructKey;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.calcite.linq4j.Enumerable;
import org.apache.calcite.linq4j.Enumerator;
import org.apache.calcite.linq4j.function.Function1;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;

/** The input of a Match: its rows by key, each key's in order. It is read when first needed. */
@API(status = API.Status.INTERNAL)
public final class Partitions {
  private final Enumerable<?> input;
  private final Function1<@Nullable Object, @Nullable Object> key;
  private final Comparator<@Nullable Object> order;
  private @Nullable Iterator<List<@Nullable Object>> remaining;

  public Partitions(
      Enumerable<?> input,
      Function1<@Nullable Object, @Nullable Object> key,
      boolean hasNestedKey,
      Comparator<@Nullable Object> order) {
    this.input = input;
    this.key = hasNestedKey ? row -> StructKey.of(key.apply(row)) : key;
    this.order = order;
  }

  /** Returns the next partition, or null after the last. */
  @Nullable Object @Nullable [] next(Runnable poll) {
    if (remaining == null) {
      remaining = read(poll);
    }
    if (!remaining.hasNext()) {
      return null;
    }
    @Nullable Object[] rows = remaining.next().toArray();
    remaining.remove();
    Arrays.sort(rows, order);
    return rows;
  }

  private Iterator<List<@Nullable Object>> read(Runnable poll) {
    Map<@Nullable Object, List<@Nullable Object>> byKey = new LinkedHashMap<>();
    try (Enumerator<?> rows = input.enumerator()) {
      for (int count = 0; rows.moveNext(); count++) {
        if (count % 1024 == 0) {
          poll.run();
        }
        Object row = rows.current();
        byKey.computeIfAbsent(key.apply(row), unused -> new ArrayList<>()).add(row);
      }
    }
    return byKey.values().iterator();
  }

  void reset() {
    remaining = null;
  }
}
