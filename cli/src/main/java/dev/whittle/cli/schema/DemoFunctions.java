package dev.whittle.cli.schema;

import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The Java functions of the demo schema. Generated code calls them, so they are public. */
public final class DemoFunctions {
  static final DateTimeFormatter FORMAT =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss", Locale.ROOT);

  private DemoFunctions() {}

  /** {@code parse_ts('2025-01-31 08:00:00')}: the seconds since 1970, in UTC. */
  public static @Nullable Long parseTs(@Nullable String text) {
    return text == null ? null : LocalDateTime.parse(text, FORMAT).toEpochSecond(ZoneOffset.UTC);
  }
}
