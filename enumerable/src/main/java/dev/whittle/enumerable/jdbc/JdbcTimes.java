package dev.whittle.enumerable.jdbc;

import dev.whittle.enumerable.runtime.JdbcValues;
import java.math.BigDecimal;
import java.sql.Date;
import java.sql.ParameterMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLDataException;
import java.sql.SQLException;
import java.sql.Time;
import java.sql.Timestamp;
import java.sql.Types;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.util.Calendar;
import java.util.Set;
import java.util.TimeZone;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The getters and setters for instants, and for timestamps finer than a millisecond. Avatica holds
 * either as a number of milliseconds, which here may have a fraction.
 */
record JdbcTimes(Supplier<TimeZone> zone) {
  private static final Set<String> GETTERS =
      Set.of("getObject", "getTimestamp", "getDate", "getTime", "getString");
  private static final Set<String> SETTERS =
      Set.of("setObject", "setTimestamp", "setDate", "setString");

  static boolean areIn(ResultSetMetaData row) throws SQLException {
    for (int column = 1; column <= row.getColumnCount(); column++) {
      if (isOurs(
          row.getColumnType(column), row.getColumnTypeName(column), row.getPrecision(column))) {
        return true;
      }
    }
    return false;
  }

  private static boolean isOurs(int type, String typeName, int precision) {
    return type == Types.TIMESTAMP && (isInstant(typeName) || precision > 3);
  }

  private static boolean isInstant(String typeName) {
    return typeName.replace(' ', '_').contains("LOCAL_TIME_ZONE");
  }

  /** Answers a getter. Returns null to leave it to Avatica. */
  @Nullable Object get(ResultSet rows, String getter, @Nullable Object[] arguments)
      throws SQLException {
    if (!GETTERS.contains(getter)) {
      return null;
    }
    int column =
        arguments[0] instanceof Integer index ? index : rows.findColumn((String) arguments[0]);
    ResultSetMetaData row = rows.getMetaData();
    BigDecimal millis =
        column > 0
                && column <= row.getColumnCount()
                && isOurs(
                    row.getColumnType(column),
                    row.getColumnTypeName(column),
                    row.getPrecision(column))
            ? rows.getBigDecimal(column)
            : null;
    if (millis == null) {
      return null;
    }
    Timestamp value =
        JdbcValues.timestamp(
            millis,
            isInstant(row.getColumnTypeName(column)),
            getter.equals("getString") ? row.getPrecision(column) : 1,
            zoneOf(arguments, isInstant(row.getColumnTypeName(column))));
    Object wanted = arguments[arguments.length - 1];
    return switch (getter) {
      case "getString" -> value.toString();
      case "getDate" -> new Date(value.getTime());
      case "getTime" -> new Time(value.getTime());
      default ->
          Instant.class.equals(wanted)
              ? value.toInstant()
              : OffsetDateTime.class.equals(wanted)
                  ? value.toInstant().atZone(zone.get().toZoneId()).toOffsetDateTime()
                  : value;
    };
  }

  /** A calendar says where a time without a zone is meant. An instant needs none. */
  private ZoneId zoneOf(@Nullable Object[] arguments, boolean isInstant) {
    return (!isInstant && arguments[arguments.length - 1] instanceof Calendar calendar
            ? calendar.getTimeZone()
            : zone.get())
        .toZoneId();
  }

  /** Runs a setter. Returns false to leave it to Avatica. */
  boolean set(PreparedStatement statement, String setter, @Nullable Object[] arguments)
      throws SQLException {
    ParameterMetaData all = SETTERS.contains(setter) ? statement.getParameterMetaData() : null;
    if (all == null
        || !(arguments[0] instanceof Integer index)
        || index < 1
        || index > all.getParameterCount()
        || !isOurs(
            all.getParameterType(index),
            all.getParameterTypeName(index),
            all.getPrecision(index))) {
      return false;
    }
    boolean isInstant = isInstant(all.getParameterTypeName(index));
    ZoneId where = zoneOf(arguments, isInstant);
    Instant instant = instant(arguments[1], where);
    if (instant == null) {
      return false;
    }
    Instant held =
        isInstant ? instant : LocalDateTime.ofInstant(instant, where).toInstant(ZoneOffset.UTC);
    int nanos = held.get(ChronoField.NANO_OF_SECOND) % 1_000_000;
    statement.setObject(
        index,
        nanos == 0 || all.getPrecision(index) <= 3
            ? (Object) held.toEpochMilli()
            : BigDecimal.valueOf(held.toEpochMilli()).add(BigDecimal.valueOf(nanos, 6)));
    return true;
  }

  @SuppressWarnings("JavaUtilDate") // JDBC's Date and Time refuse toInstant.
  private static @Nullable Instant instant(@Nullable Object value, ZoneId zone)
      throws SQLException {
    if (value instanceof String text) {
      try {
        return instant(LocalDateTime.parse(text.strip().replace(' ', 'T')), zone);
      } catch (DateTimeParseException e) {
        throw new SQLDataException(
            "'" + text + "' is not a timestamp such as 2024-01-31 12:00:00", "22007", e);
      }
    }
    if (value instanceof java.util.Date date) {
      return date instanceof Timestamp ? date.toInstant() : Instant.ofEpochMilli(date.getTime());
    }
    return value instanceof LocalDateTime local
        ? local.atZone(zone).toInstant()
        : value instanceof TemporalAccessor time && time.isSupported(ChronoField.INSTANT_SECONDS)
            ? Instant.from(time)
            : null;
  }
}
