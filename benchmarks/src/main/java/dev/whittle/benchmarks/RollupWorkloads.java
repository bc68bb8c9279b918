package dev.whittle.benchmarks;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** The "N-day active users" dashboard, and other DISTINCT and grouping shapes over its table. */
final class RollupWorkloads {
  private static final int[] WINDOWS = {1, 3, 7, 14, 30, 60, 90, 180, 365};
  private static final int ROWS = 100_000;

  private RollupWorkloads() {}

  static List<Workload> all() {
    String columns = dashboard(days -> "age(ts) <= " + days);
    String sql = "SELECT " + columns + " FROM t";
    String builtIn =
        "SELECT %s FROM t"
            .formatted(
                dashboard(
                    days ->
                        "CAST(ts AS TIMESTAMP) >= TIMESTAMP '%s'"
                            .formatted(Functions.NOW.minusDays(days).format(Functions.FORMAT))));
    Supplier<RowTable> table = () -> traffic(ROWS);
    Supplier<RowTable> large = () -> traffic(10 * ROWS);
    return List.of(
        Engines.both("rollup", ROWS, table, sql)
            .with("loop", () -> loop(table.get().rows()))
            .with(
                "no hoisting",
                Engines.calcite("jdbc:whittle:disabledRules=ExpandHoistRule", table, sql)),
        Engines.both("rollup-10x", 10 * ROWS, large, sql)
            .with("loop", () -> loop(large.get().rows())),
        Engines.both("rollup-built-in", ROWS, table, builtIn)
            .with("duckdb", Engines.duckDb("", table, builtIn))
            .with(
                "duckdb, no rewrite", Engines.duckDb("distinct_aggregate_rewrite", table, builtIn)),
        Engines.both("rollup-grouped", ROWS, table, sql + " GROUP BY region"),
        withDuckDb(
            "distinct-columns",
            "SELECT COUNT(DISTINCT uid), COUNT(DISTINCT page), COUNT(DISTINCT region), COUNT(*) FROM t"),
        withDuckDb("distinct-one", "SELECT COUNT(DISTINCT uid) FROM t GROUP BY region"),
        withDuckDb("cube", "SELECT COUNT(*), SUM(uid) FROM t GROUP BY CUBE(region, page)"));
  }

  private static Workload withDuckDb(String name, String sql) {
    Supplier<RowTable> table = () -> traffic(ROWS);
    return Engines.both(name, ROWS, table, sql).with("duckdb", Engines.duckDb("", table, sql));
  }

  private static String dashboard(IntFunction<String> inWindow) {
    return Arrays.stream(WINDOWS)
        .mapToObj(inWindow)
        .map(
            "COUNT(DISTINCT CASE WHEN %1$s THEN uid END), SUM(CASE WHEN %1$s THEN 1 ELSE 0 END)"
                ::formatted)
        .collect(Collectors.joining(", "));
  }

  /** Has a user for each ten rows. */
  private static RowTable traffic(int rows) {
    return new RowTable(
        List.of("UID", "TS", "REGION", "PAGE"),
        rows,
        random ->
            new Object[] {
              random.nextInt(rows / 10),
              Functions.timestamp(random),
              random.nextInt(20),
              random.nextInt(500)
            });
  }

  /** Keeps one hash map from user to a bit for each window. */
  private static Callable<Long> loop(Object[][] rows) {
    return () -> {
      Map<Integer, Integer> windowsOfUser = new HashMap<>();
      long[] visits = new long[WINDOWS.length];
      for (Object[] row : rows) {
        int age = Functions.age((String) row[1]);
        int mask = 0;
        for (int i = 0; i < WINDOWS.length; i++) {
          if (age <= WINDOWS[i]) {
            mask |= 1 << i;
            visits[i]++;
          }
        }
        if (mask != 0) {
          windowsOfUser.merge((Integer) row[0], mask, (a, b) -> a | b);
        }
      }
      HeapProbe.atEndOfTable();
      return Arrays.stream(visits).sum()
          + windowsOfUser.values().stream().mapToLong(Integer::bitCount).sum();
    };
  }
}
