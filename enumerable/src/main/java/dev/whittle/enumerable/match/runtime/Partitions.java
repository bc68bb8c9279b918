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
import org.jspecify.annotations.Nullable;

/** The input of a Match: its rows by key, each key's in order. It is read when first needed. */
public final class Partitions {
  private final Enumerable<?> input;
  private final Function1<@Nullable Object, @Nullable Object> key;
  private final Comparator<@Nullable Object> order;
  private @Nullable Iterator<Partition> remaining;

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
    Partition partition = remaining.next();
    remaining.remove();
    return partition.sorted();
  }

  private Iterator<Partition> read(Runnable poll) {
    Map<@Nullable Object, Partition> byKey = new LinkedHashMap<>();
    try (Enumerator<?> rows = input.enumerator()) {
      for (int count = 0; rows.moveNext(); count++) {
        if (count % 1024 == 0) {
          poll.run();
        }
        Object row = rows.current();
        byKey.computeIfAbsent(key.apply(row), unused -> new Partition()).add(row);
      }
    }
    return byKey.values().iterator();
  }

  void reset() {
    remaining = null;
  }

  /** Rows often come in order. That is cheapest to see while they are still in the cache. */
  private final class Partition {
    private final List<@Nullable Object> rows = new ArrayList<>();
    private boolean isSorted = true;

    void add(@Nullable Object row) {
      isSorted = isSorted && (rows.isEmpty() || order.compare(rows.get(rows.size() - 1), row) <= 0);
      rows.add(row);
    }

    @Nullable Object[] sorted() {
      @Nullable Object[] all = rows.toArray();
      if (!isSorted) {
        Arrays.sort(all, order);
      }
      return all;
    }
  }
}
