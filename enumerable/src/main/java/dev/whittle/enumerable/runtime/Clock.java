package dev.whittle.enumerable.runtime;

import com.google.common.base.Strings;
import com.google.common.math.LongMath;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.sql.SQLDataException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.TimeZone;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.calcite.DataContext;
import org.jspecify.annotations.Nullable;

/** The arithmetic of time zones and of fractions of a millisecond, on Calcite's numbers. */
public final class Clock {
  private static final Pattern SECONDS = Pattern.compile("(:\\d+:\\d+)(?:\\.(\\d{0,3})(\\d*))?");

  private Clock() {}

  /** Returns what the clocks of the connection's zone show at an instant. */
  public static long local(DataContext root, long instant) {
    return instant + 1_000L * offset(root, instant).getTotalSeconds();
  }

  /** A time that the clocks show twice is the earlier one, and one that they skip moves on. */
  public static long instant(DataContext root, long local) {
    return toInstant(root, local, null);
  }

  /**
   * As {@link #instant}, but keeps the offset of {@code origin} if the clocks show the time twice.
   */
  public static long instantFrom(DataContext root, long local, long origin) {
    return toInstant(root, local, offset(root, origin));
  }

  private static long toInstant(DataContext root, long local, @Nullable ZoneOffset preferred) {
    LocalDateTime time = LocalDateTime.ofInstant(Instant.ofEpochMilli(local), ZoneOffset.UTC);
    return ZonedDateTime.ofLocal(time, zone(root), preferred).toInstant().toEpochMilli();
  }

  private static ZoneOffset offset(DataContext root, long instant) {
    return zone(root).getRules().getOffset(Instant.ofEpochMilli(instant));
  }

  private static ZoneId zone(DataContext root) {
    return DataContext.Variable.TIME_ZONE.<TimeZone>get(root).toZoneId();
  }

  /**
   * Out of range, it gives a number that still compares rightly, and that {@link #checked} refuses.
   */
  public static long ticks(long coarse, long ticksPerUnit, long rest) {
    return LongMath.saturatedAdd(LongMath.saturatedMultiply(coarse, ticksPerUnit), rest);
  }

  public static long checked(long ticks) {
    if (ticks > Long.MAX_VALUE - 1_000_000 || ticks < Long.MIN_VALUE + 1_000_000) {
      throw Interruptions.raise(
          new SQLDataException(
              "A timestamp with nanoseconds must lie in the years 1678 to 2261. Cast it to TIMESTAMP(6)",
              "22003"));
    }
    return ticks;
  }

  public static long floor(long ticks, long ticksPerUnit) {
    return Math.floorDiv(ticks, ticksPerUnit);
  }

  public static long ceil(long ticks, long ticksPerUnit) {
    return -Math.floorDiv(-ticks, ticksPerUnit);
  }

  public static long rest(long ticks, long ticksPerUnit) {
    return Math.floorMod(ticks, ticksPerUnit);
  }

  public static long exact(long ticks, long ticksPerMilli, String function) {
    if (ticks % ticksPerMilli != 0) {
      throw Interruptions.raise(
          new SQLDataException(
              function
                  + " would cut a timestamp to milliseconds. If that is meant, cast it to TIMESTAMP(3) first",
              "22003"));
    }
    return ticks / ticksPerMilli;
  }

  public static long ofMillis(BigDecimal millis, long ticksPerMilli) {
    return millis
        .multiply(BigDecimal.valueOf(ticksPerMilli))
        .setScale(0, RoundingMode.FLOOR)
        .longValue();
  }

  /** Returns the text of a timestamp without its digits past the millisecond. */
  public static String cut(String text) {
    return SECONDS.matcher(text).replaceFirst(time -> time.group(2) == null ? "$1" : "$1.$2");
  }

  /** Returns the first {@code count} of those digits as a number. */
  public static long finerDigits(String text, long count) {
    Matcher time = SECONDS.matcher(text);
    String digits = time.find() && time.group(3) != null ? time.group(3) : "";
    return Long.parseLong(Strings.padEnd(digits, (int) count, '0').substring(0, (int) count));
  }

  /** Returns the text of a timestamp with a fraction of {@code precision} digits. */
  public static String withFraction(String text, long fraction, long precision) {
    return SECONDS
        .matcher(text)
        .replaceFirst("$1." + Strings.padStart(Long.toString(fraction), (int) precision, '0'));
  }
}
