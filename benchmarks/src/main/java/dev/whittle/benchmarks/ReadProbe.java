package dev.whittle.benchmarks;

import java.util.Locale;

/** Adds up the bytes that tables read from files. */
final class ReadProbe {
  private static long bytes;

  private ReadProbe() {}

  static void add(long count) {
    bytes += count;
  }

  /** Returns what has been read since the last call; nothing if no table of ours has read. */
  static String takeKilobytes() {
    long read = bytes;
    bytes = 0;
    return read == 0 ? "" : String.format(Locale.ROOT, "%,d", read / 1024);
  }
}
