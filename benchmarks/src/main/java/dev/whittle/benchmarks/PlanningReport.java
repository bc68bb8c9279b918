package dev.whittle.benchmarks;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Prints how the time to prepare a query grows with its size, on stock Calcite and in the driver.
 */
public final class PlanningReport {
  private static final int RUNS = 7;

  private PlanningReport() {}

  /** Takes no arguments. */
  public static void main(String[] args) throws SQLException, NoSuchMethodException {
    System.out.println(
        "| query | engine | small: ms | ten times the size: x that |\n|---|---|--:|--:|");
    report(
        "20 arms of a UNION ALL",
        20,
        size -> repeat(size, "SELECT a + %1$d FROM t WHERE b > %1$d", " UNION ALL "));
    report(
        "20 scalar sub-queries",
        20,
        size -> "SELECT " + repeat(size, "(SELECT SUM(a) FROM t WHERE b > %d)", ", "));
    report(
        "5 left joins on calls",
        5,
        size ->
            "SELECT t0.a FROM t AS t0 "
                + repeat(
                    size, "LEFT JOIN t AS t%1$d ON parse(t%1$d.ts) = parse(t0.ts) + %1$d", " "));
  }

  private static String repeat(int times, String part, String separator) {
    return IntStream.rangeClosed(1, times)
        .mapToObj(part::formatted)
        .collect(Collectors.joining(separator));
  }

  private static void report(String name, int size, IntFunction<String> query)
      throws SQLException, NoSuchMethodException {
    for (String engine : List.of("calcite", "whittle")) {
      try (Connection connection =
          Engines.connect(
              "jdbc:" + engine + ":",
              () -> new RowTable(List.of("A", "B", "TS"), 1, random -> new Object[] {1, 1, ""}))) {
        double large = millis(connection, query.apply(10 * size));
        double small = millis(connection, query.apply(size));
        System.out.printf(
            Locale.ROOT, "| %s | %s | %.0f | %.1f |%n", name, engine, small, large / small);
      }
    }
  }

  private static double millis(Connection connection, String query) throws SQLException {
    double best = Double.MAX_VALUE;
    for (int run = 0; run < RUNS; run++) {
      long start = System.nanoTime();
      connection.prepareStatement("EXPLAIN PLAN FOR " + query).close();
      best = Math.min(best, (System.nanoTime() - start) / 1e6);
    }
    return best;
  }
}
