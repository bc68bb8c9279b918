package dev.whittle.benchmarks;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;

/** Row patterns. Stock Calcite can run none of them. */
final class MatchWorkloads {
  private static final String LONG = "PATTERN (U+) DEFINE U AS SUM(U.v) > 0";
  private static final String FAILING =
      "PATTERN (U+ W) DEFINE U AS U.v > 0, W AS W.v < 0 AND SUM(U.v) > 10";
  private static final String V_SHAPE =
      """
      SELECT * FROM t MATCH_RECOGNIZE (PARTITION BY symbol ORDER BY tick
        MEASURES S.tick AS began, LAST(D.price) AS bottom, LAST(U.tick) AS ended
        AFTER MATCH SKIP PAST LAST ROW PATTERN (S D+ U+)
        DEFINE D AS D.price < PREV(D.price), U AS U.price > PREV(U.price))""";

  private static final int TICKS = 1_000_000;

  private MatchWorkloads() {}

  static List<Workload> all() {
    Supplier<RowTable> prices = MatchWorkloads::prices;
    return List.of(
        workload("match-long", 20_000, LONG),
        workload("match-long-10x", 200_000, LONG),
        workload("match-failing", 20_000, FAILING),
        workload("match-failing-10x", 200_000, FAILING),
        workload("match-shortcuts", 2_000, FAILING)
            .with("not lazy", without("MatchLazyRule", () -> positive(2_000), query(FAILING)))
            .with(
                "no current row",
                without("MatchCurrentRowRule", () -> positive(2_000), query(FAILING))),
        new Workload("match-v", TICKS)
            .with(Workload.WHITTLE, without("", prices, V_SHAPE))
            .with("no current row", without("MatchCurrentRowRule", prices, V_SHAPE))
            .with("loop", () -> loop(prices.get().rows())));
  }

  private static Workload workload(String name, int rows, String pattern) {
    return new Workload(name, rows)
        .with(Workload.WHITTLE, without("", () -> positive(rows), query(pattern)));
  }

  private static Workload.Contender without(String rule, Supplier<RowTable> table, String sql) {
    return Engines.calcite("jdbc:whittle:disabledRules=" + rule, table, sql);
  }

  private static String query(String pattern) {
    return "SELECT * FROM t MATCH_RECOGNIZE (ORDER BY i MEASURES COUNT(*) AS n AFTER MATCH SKIP PAST LAST ROW %s)"
        .formatted(pattern);
  }

  private static RowTable positive(int rows) {
    AtomicInteger next = new AtomicInteger();
    return new RowTable(
        List.of("I", "V"),
        rows,
        random -> new Object[] {next.getAndIncrement(), 1 + random.nextInt(9)});
  }

  /** A random walk for each of 100 symbols. The ticks come in order, so sorting hides little. */
  private static RowTable prices() {
    AtomicInteger next = new AtomicInteger();
    int[] prices = new int[100];
    return new RowTable(
        List.of("SYMBOL", "TICK", "PRICE"),
        TICKS,
        random -> {
          int symbol = random.nextInt(prices.length);
          prices[symbol] += random.nextInt(21) - 10;
          return new Object[] {symbol, next.getAndIncrement(), 10_000 + prices[symbol]};
        });
  }

  private static Callable<Long> loop(Object[][] rows) {
    return () -> {
      Map<Object, List<Object[]>> bySymbol = new HashMap<>();
      for (Object[] row : rows) {
        bySymbol.computeIfAbsent(row[0], symbol -> new ArrayList<>()).add(row);
      }
      HeapProbe.atEndOfTable();
      long sum = 0;
      for (List<Object[]> ticks : bySymbol.values()) {
        ticks.sort(Comparator.comparingInt(row -> (int) row[1]));
        sum += sumOfShapes(ticks);
      }
      return sum;
    };
  }

  private static long sumOfShapes(List<Object[]> ticks) {
    long sum = 0;
    int start = 0;
    while (start < ticks.size()) {
      int bottom = run(ticks, start, -1);
      int end = run(ticks, bottom, 1);
      if (start < bottom && bottom < end) {
        Object[] first = ticks.get(start);
        sum +=
            (long) (int) first[0]
                + (int) first[1]
                + (int) ticks.get(bottom)[2]
                + (int) ticks.get(end)[1];
        start = end;
      }
      start++;
    }
    return sum;
  }

  /** Returns the last row of the fall or the rise that follows {@code from}. */
  private static int run(List<Object[]> ticks, int from, int direction) {
    int last = from;
    while (last + 1 < ticks.size()
        && Integer.compare((int) ticks.get(last + 1)[2], (int) ticks.get(last)[2]) == direction) {
      last++;
    }
    return last;
  }
}
