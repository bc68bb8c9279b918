package dev.whittle.benchmarks.tpch;

import dev.whittle.quidem.suites.Engine;
import dev.whittle.quidem.suites.TpchDatabase;
import dev.whittle.quidem.suites.TpchQuery;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Function;

/** Prints the time that Whittle takes to prepare and to run TPC-H, as a multiple of stock's. */
public final class TpchReport {
  private static final Duration DUEL = Duration.ofMillis(Long.getLong("millis", 3_000));

  /** Calcite runs this one as a product of two tables. */
  private static final TpchQuery QUADRATIC = new TpchQuery(19);

  private static final double SCALE = 0.01;
  private static final double SLOWER = 1.05;

  private TpchReport() {}

  /** Takes a regular expression for the names of the queries, such as Q1. */
  public static void main(String[] args) throws SQLException {
    List<TpchQuery> queries = TpchQuery.named(args[0]);
    warmUp(queries);
    report("TPC-H", queries, TpchQuery::sql, SCALE);
    report("Ten copies of each query in a UNION ALL", queries, TpchQuery::tenfold, SCALE / 10);
  }

  /** Calcite's planner is a lot of code, and the JIT needs more than one duel for it. */
  private static void warmUp(List<TpchQuery> queries) throws SQLException {
    TpchDatabase database = new TpchDatabase(SCALE);
    try (Connection stock = database.connect(Engine.STOCK);
        Connection whittle = database.connect(Engine.WHITTLE)) {
      for (TpchQuery query : queries) {
        prepare(query, query.sql(), stock, whittle, DUEL.dividedBy(2));
      }
    }
  }

  private static void report(
      String title, List<TpchQuery> queries, Function<TpchQuery, String> text, double scale)
      throws SQLException {
    System.out.printf(Locale.ROOT, "%n%s, at scale factor %s%n%n", title, scale);
    System.out.println("| query | prepare: stock ms | x stock | run: stock ms | x stock |");
    System.out.println("|---|--:|--:|--:|--:|");
    TpchDatabase usual = new TpchDatabase(scale);
    List<Duel> prepares = new ArrayList<>();
    List<Duel> runs = new ArrayList<>();
    List<TpchQuery> slower = new ArrayList<>();
    for (TpchQuery query : queries) {
      TpchDatabase database = query.equals(QUADRATIC) ? new TpchDatabase(scale / 10) : usual;
      try (Connection stock = database.connect(Engine.STOCK);
          Connection whittle = database.connect(Engine.WHITTLE)) {
        String sql = text.apply(query);
        Duel prepare = prepare(query, sql, stock, whittle, DUEL);
        Duel run = run(query.prepare(stock, sql), query.prepare(whittle, sql));
        System.out.printf("| %s | %s | %s |%n", query, prepare, run);
        prepares.add(prepare);
        runs.add(run);
        if (run.ratio() - run.noise() > SLOWER) {
          slower.add(query);
        }
      }
    }
    System.out.printf(
        Locale.ROOT,
        "| geometric mean | | %.2f | | %.2f |%n%nRuns over 5%% slower, beyond noise: %s%n",
        geometricMean(prepares),
        geometricMean(runs),
        slower);
  }

  private static Duel prepare(
      TpchQuery query, String sql, Connection stock, Connection whittle, Duration time)
      throws SQLException {
    return Duel.of(
        () -> query.prepare(stock, sql).close(), () -> query.prepare(whittle, sql).close(), time);
  }

  private static Duel run(PreparedStatement stock, PreparedStatement whittle) throws SQLException {
    if (checksum(stock) != checksum(whittle)) {
      throw new IllegalStateException("Whittle and stock disagree");
    }
    return Duel.of(() -> checksum(stock), () -> checksum(whittle), DUEL);
  }

  private static long checksum(PreparedStatement statement) throws SQLException {
    long sum = 0;
    try (ResultSet rows = statement.executeQuery()) {
      int width = rows.getMetaData().getColumnCount();
      while (rows.next()) {
        for (int i = 1; i <= width; i++) {
          sum += Objects.hashCode(rows.getObject(i));
        }
      }
    }
    return sum;
  }

  private static double geometricMean(List<Duel> duels) {
    return Math.exp(duels.stream().mapToDouble(d -> Math.log(d.ratio())).average().orElse(0));
  }
}
