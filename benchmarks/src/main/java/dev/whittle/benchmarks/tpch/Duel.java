package dev.whittle.benchmarks.tpch;

import com.google.common.math.Quantiles;
import java.lang.management.ManagementFactory;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.LongSupplier;

/**
 * Times one job on stock and on Whittle in pairs, so that a slow moment falls on both.
 *
 * @param stockMillis the median time of stock
 * @param ratio the median of Whittle's time over stock's
 * @param noise half the width of that median's 95% confidence interval
 */
record Duel(double stockMillis, double ratio, double noise) {
  private static final int FEWEST_PAIRS = 4;

  /** On a busy machine, the thread's own time is the better guess. It leaves out the collector. */
  private static final LongSupplier CLOCK =
      "cpu".equals(System.getProperty("clock"))
          ? ManagementFactory.getThreadMXBean()::getCurrentThreadCpuTime
          : System::nanoTime;

  /** What is timed. */
  interface Job {
    void run() throws SQLException;
  }

  /** The first third of the time is for the JIT. */
  static Duel of(Job stock, Job whittle, Duration time) throws SQLException {
    return of(stock, whittle, time, CLOCK);
  }

  /** As above, with the jobs timed by a clock that may run for only a part of each. */
  static Duel of(Job stock, Job whittle, Duration time, LongSupplier clock) throws SQLException {
    long start = CLOCK.getAsLong();
    do {
      stock.run();
      whittle.run();
    } while (CLOCK.getAsLong() - start < time.toNanos() / 3);
    List<Double> stockTimes = new ArrayList<>();
    List<Double> ratios = new ArrayList<>();
    while (ratios.size() < FEWEST_PAIRS || CLOCK.getAsLong() - start < time.toNanos()) {
      boolean stockLeads = ratios.size() % 2 == 0;
      double first = millis(stockLeads ? stock : whittle, clock);
      double second = millis(stockLeads ? whittle : stock, clock);
      stockTimes.add(stockLeads ? first : second);
      ratios.add(stockLeads ? second / first : first / second);
    }
    return new Duel(
        Quantiles.median().compute(stockTimes), Quantiles.median().compute(ratios), noise(ratios));
  }

  private static double millis(Job job, LongSupplier clock) throws SQLException {
    long start = clock.getAsLong();
    job.run();
    return (clock.getAsLong() - start) / 1e6;
  }

  /** The true median lies within about the square root of n ranks of the sample's. */
  private static double noise(List<Double> ratios) {
    List<Double> sorted = ratios.stream().sorted().toList();
    int n = sorted.size();
    int low = (int) Math.max(0, (n - 1) / 2.0 - Math.sqrt(n));
    return (sorted.get(n - 1 - low) - sorted.get(low)) / 2;
  }

  @Override
  public String toString() {
    return String.format(Locale.ROOT, "%,.1f | %.2f +- %.2f", stockMillis, ratio, noise);
  }
}
