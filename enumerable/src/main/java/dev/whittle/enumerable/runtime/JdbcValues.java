package dev.whittle.enumerable.runtime;

import static java.util.Objects.requireNonNull;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.sql.Array;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatterBuilder;
import java.time.temporal.ChronoField;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Calendar;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TimeZone;
import org.apache.calcite.DataContext;
import org.apache.calcite.avatica.ColumnMetaData;
import org.apache.calcite.avatica.util.ArrayFactoryImpl;
import org.apache.calcite.avatica.util.ArrayImpl;
import org.apache.calcite.avatica.util.ByteString;
import org.apache.calcite.avatica.util.DateTimeUtils;
import org.apache.calcite.avatica.util.StructImpl;
import org.apache.calcite.linq4j.Enumerable;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/**
 * Readies the values of a result for Avatica's getters. Those know neither instants nor timestamps
 * finer than a millisecond, and fail on a NULL list in a list.
 *
 * @param hasFineUnits whether the precision of a timestamp is also its unit
 */
public record JdbcValues(RelDataType rowType, boolean hasFineUnits) {
  /** Returns whether a type has a value that needs it. */
  public boolean isNeeded(@Nullable RelDataType type) {
    if (type == null) {
      return false;
    }
    RelDataType element = type.getComponentType();
    return isInstant(type)
        || finerDigits(type) > 0
        || (element != null && element.getComponentType() != null && element.isNullable())
        || isNeeded(element)
        || isNeeded(type.getKeyType())
        || isNeeded(type.getValueType())
        || (type.isStruct()
            && type.getFieldList().stream().anyMatch(field -> isNeeded(field.getType())));
  }

  private static boolean isInstant(RelDataType type) {
    return type.getSqlTypeName() == SqlTypeName.TIMESTAMP_WITH_LOCAL_TIME_ZONE;
  }

  private int finerDigits(RelDataType type) {
    return hasFineUnits && (isInstant(type) || SqlTypeUtil.isTimestamp(type))
        ? Math.max(0, type.getPrecision() - 3)
        : 0;
  }

  /** Takes rows that are arrays, or the bare value if there is one column. */
  public Enumerable<@Nullable Object> convert(
      Enumerable<@Nullable Object> rows, DataContext context) {
    TimeZone zone = DataContext.Variable.TIME_ZONE.get(context);
    List<RelDataType> types = RelOptUtil.getFieldTypeList(rowType);
    return rows.select(
        row -> {
          if (types.size() == 1) {
            return column(row, types.get(0), zone);
          }
          @Nullable Object[] values = ((Object[]) requireNonNull(row)).clone();
          Arrays.setAll(values, index -> column(values[index], types.get(index), zone));
          return values;
        });
  }

  /** A column's time stays a number, as its getter may be given a calendar. */
  private @Nullable Object column(@Nullable Object value, RelDataType type, TimeZone zone) {
    return !isNeeded(type)
        ? value
        : value instanceof Long ticks
            ? BigDecimal.valueOf(ticks, finerDigits(type))
            : toJdbc(value, type, zone);
  }

  /** Avatica hands arrays and structs of its own classes on as they are. */
  private @Nullable Object toJdbc(
      @Nullable Object value, @Nullable RelDataType type, TimeZone zone) {
    if (value == null || type == null) {
      return value;
    }
    if (value instanceof Map<?, ?> map) {
      Map<@Nullable Object, @Nullable Object> entries = new LinkedHashMap<>();
      map.forEach(
          (key, part) ->
              entries.put(
                  toJdbc(key, type.getKeyType(), zone), toJdbc(part, type.getValueType(), zone)));
      return entries;
    }
    List<?> parts =
        value instanceof Object[] array
            ? Arrays.asList(array)
            : value instanceof List<?> list ? list : null;
    if (parts != null && (type.isStruct() || type.getComponentType() != null)) {
      List<@Nullable Object> converted = new ArrayList<>();
      for (Object part : parts) {
        converted.add(
            toJdbc(
                part,
                type.isStruct()
                    ? type.getFieldList().get(converted.size()).getType()
                    : type.getComponentType(),
                zone));
      }
      return type.isStruct()
          ? new StructImpl(converted)
          : new Elements(converted, requireNonNull(type.getComponentType()), zone);
    }
    if (value instanceof Long ticks && (isInstant(type) || SqlTypeUtil.isTimestamp(type))) {
      return timestamp(
          BigDecimal.valueOf(ticks, finerDigits(type)), isInstant(type), 1, zone.toZoneId());
    }
    if (value instanceof Integer number && SqlTypeUtil.isDatetime(type)) {
      Calendar calendar = Calendar.getInstance(zone, Locale.ROOT);
      return SqlTypeUtil.isDate(type)
          ? DateTimeUtils.unixDateToSqlDate(number, calendar)
          : DateTimeUtils.unixTimeToSqlTime(number, calendar);
    }
    return value instanceof ByteString bytes ? bytes.getBytes() : value;
  }

  /**
   * Returns a timestamp whose text is the time in {@code zone}, with a fraction of at least {@code
   * digits}.
   */
  public static Timestamp timestamp(BigDecimal millis, boolean isInstant, int digits, ZoneId zone) {
    BigDecimal whole = millis.setScale(0, RoundingMode.FLOOR);
    Instant held =
        Instant.ofEpochMilli(whole.longValue())
            .plusNanos(millis.subtract(whole).movePointRight(6).longValue());
    LocalDateTime local = LocalDateTime.ofInstant(held, isInstant ? zone : ZoneOffset.UTC);
    Instant instant = isInstant ? held : local.atZone(zone).toInstant();
    Timestamp value =
        new Timestamp(instant.toEpochMilli()) {
          @Override
          public String toString() {
            return local.format(
                new DateTimeFormatterBuilder()
                    .appendPattern("uuuu-MM-dd HH:mm:ss")
                    .appendFraction(ChronoField.NANO_OF_SECOND, digits, 9, true)
                    .toFormatter(Locale.ROOT));
          }
        };
    value.setNanos(instant.get(ChronoField.NANO_OF_SECOND));
    return value;
  }

  /** An array whose elements are JDBC's objects already. */
  private static final class Elements extends ArrayImpl {
    private final Array plain;
    private final @Nullable Object[] elements;
    private final SqlTypeName type;

    @SuppressWarnings("NullAway") // each method that would use the accessor is overridden
    Elements(List<@Nullable Object> elements, RelDataType type, TimeZone zone) {
      super(elements, null);
      this.elements = elements.toArray();
      this.type = type.getSqlTypeName();
      this.plain =
          new ArrayFactoryImpl(zone)
              .createArray(
                  ColumnMetaData.scalar(
                      SqlTypeName.ANY.getJdbcOrdinal(), type.toString(), ColumnMetaData.Rep.OBJECT),
                  elements);
    }

    @Override
    public Object getArray() {
      return elements.clone();
    }

    @Override
    public Object getArray(long index, int count) {
      return Arrays.copyOfRange(elements, (int) index - 1, (int) index - 1 + count);
    }

    @Override
    public String getBaseTypeName() throws SQLException {
      return plain.getBaseTypeName();
    }

    @Override
    public int getBaseType() {
      return type.getJdbcOrdinal();
    }

    @Override
    public ResultSet getResultSet() throws SQLException {
      return plain.getResultSet();
    }

    @Override
    public String toString() {
      return Arrays.toString(elements);
    }
  }
}
