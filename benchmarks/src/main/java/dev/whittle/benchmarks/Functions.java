package dev.whittle.benchmarks;

import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.Random;

/** The user functions of the workloads. Generated code calls them, so they are public. */
public final class Functions {
  static final LocalDateTime NOW = LocalDateTime.of(2026, 1, 1, 0, 0);
  static final DateTimeFormatter FORMAT =
      DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss", Locale.ROOT);

  private static final int DAY = 86_400;

  private Functions() {}

  /** Returns the seconds since 1970. */
  public static long parse(String timestamp) {
    return LocalDateTime.parse(timestamp, FORMAT).toEpochSecond(ZoneOffset.UTC);
  }

  /** Returns the days that have begun since a timestamp. */
  public static int age(String timestamp) {
    return (int) ((NOW.toEpochSecond(ZoneOffset.UTC) - parse(timestamp) + DAY - 1) / DAY);
  }

  /** Returns a time in the last 400 days. */
  static String timestamp(Random random) {
    return NOW.minusSeconds(1 + random.nextInt(400 * DAY)).format(FORMAT);
  }
}
