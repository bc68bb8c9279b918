package dev.whittle.enumerable.runtime;

import java.time.Month;
import java.time.Year;
import org.apache.calcite.avatica.util.DateTimeUtils;
import org.jspecify.annotations.Nullable;

/** A short cut for the commonest cast to TIMESTAMP. Calcite's own runs regular expressions. */
public final class Timestamps {
  /** Says that the text is for Calcite to read, or to refuse. */
  public static final long OTHER = Long.MIN_VALUE;

  private static final String FORM = "0000-00-00 00:00:00";

  private Timestamps() {}

  /** Returns the milliseconds of a valid {@code yyyy-MM-dd HH:mm:ss}, or {@link #OTHER}. */
  public static long parsePlain(@Nullable String text) {
    if (text == null || text.length() != FORM.length()) {
      return OTHER;
    }
    for (int i = 0; i < FORM.length(); i++) {
      char c = text.charAt(i);
      if (FORM.charAt(i) == '0' ? c < '0' || c > '9' : c != FORM.charAt(i)) {
        return OTHER;
      }
    }
    int year = 100 * twoDigits(text, 0) + twoDigits(text, 2);
    int month = twoDigits(text, 5);
    int day = twoDigits(text, 8);
    int hour = twoDigits(text, 11);
    int minute = twoDigits(text, 14);
    int second = twoDigits(text, 17);
    boolean isDate =
        year > 0
            && month > 0
            && month <= 12
            && day > 0
            && day <= Month.of(month).length(Year.isLeap(year));
    return isDate && hour < 24 && minute < 60 && second < 60
        ? DateTimeUtils.unixTimestamp(year, month, day, hour, minute, second)
        : OTHER;
  }

  private static int twoDigits(String text, int at) {
    return 10 * (text.charAt(at) - '0') + text.charAt(at + 1) - '0';
  }
}
