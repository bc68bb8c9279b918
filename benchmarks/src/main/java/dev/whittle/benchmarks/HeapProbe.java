package dev.whittle.benchmarks;

import java.lang.management.ManagementFactory;
import java.util.Locale;
import java.util.concurrent.Callable;

/** Measures the live heap that a query has built up by the time that a table is read to its end. */
final class HeapProbe {
  private static boolean armed;
  private static long peak;

  private HeapProbe() {}

  /** Returns nothing for a job that reads no table of ours. */
  static String heldKilobytes(Callable<?> job) throws Exception {
    long before = liveBytes();
    peak = 0;
    armed = true;
    job.call();
    armed = false;
    return peak == 0 ? "" : String.format(Locale.ROOT, "%,d", Math.max(0, peak - before) / 1024);
  }

  static void atEndOfTable() {
    if (armed) {
      peak = Math.max(peak, liveBytes());
    }
  }

  private static long liveBytes() {
    ManagementFactory.getMemoryMXBean().gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
  }
}
