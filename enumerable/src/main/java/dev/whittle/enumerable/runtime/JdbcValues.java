package dev.whittle.enumerable.runtime;

import static java.util.Objects.requireNonNull;

import java.sql.Array;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TimeZone;
import org.apache.calcite.DataContext;
import org.apache.calcite.avatica.ColumnMetaData;
import org.apache.calcite.avatica.util.ArrayFactoryImpl;
import org.apache.calcite.avatica.util.ArrayImpl;
import org.apache.calcite.linq4j.Enumerable;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;

/**
 * Readies the values of a result for Avatica's getters, which show an instant in UTC, and fail on a
 * NULL list in a list.
 */
@API(status = API.Status.INTERNAL)
public record JdbcValues(RelDataType rowType) {
  /** Returns whether a type has a value that needs it. */
  public static boolean isNeeded(@Nullable RelDataType type) {
    return type != null
        && (type.getSqlTypeName() == SqlTypeName.TIMESTAMP_WITH_LOCAL_TIME_ZONE
            || holdsLists(type)
            || isNeeded(type.getComponentType())
            || isNeeded(type.getValueType())
            || (type.isStruct()
                && type.getFieldList().stream().anyMatch(field -> isNeeded(field.getType()))));
  }

  private static boolean holdsLists(RelDataType type) {
    RelDataType element = type.getComponentType();
    return element != null && element.getComponentType() != null && element.isNullable();
  }

  /** Takes rows that are arrays, or the bare value if there is one column. */
  public Enumerable<@Nullable Object> convert(
      Enumerable<@Nullable Object> rows, DataContext context) {
    TimeZone zone = DataContext.Variable.TIME_ZONE.get(context);
    return rows.select(
        row ->
            convert(
                row,
                rowType.getFieldCount() == 1 ? rowType.getFieldList().get(0).getType() : rowType,
                zone));
  }

  private static @Nullable Object convert(
      @Nullable Object value, @Nullable RelDataType type, TimeZone zone) {
    if (value == null || type == null || !isNeeded(type)) {
      return value;
    }
    if (value instanceof Long instant) {
      return instant + zone.getOffset(instant);
    }
    if (value instanceof Map<?, ?> map) {
      Map<Object, @Nullable Object> entries = new LinkedHashMap<>();
      map.forEach((key, part) -> entries.put(key, convert(part, type.getValueType(), zone)));
      return entries;
    }
    List<?> parts =
        value instanceof Object[] array
            ? Arrays.asList(array)
            : value instanceof List<?> list ? list : null;
    if (parts == null) {
      return value;
    }
    List<@Nullable Object> converted = new ArrayList<>();
    parts.forEach(
        part ->
            converted.add(
                convert(
                    part,
                    type.isStruct()
                        ? type.getFieldList().get(converted.size()).getType()
                        : type.getComponentType(),
                    zone)));
    return type.isStruct() && value instanceof Object[]
        ? converted.toArray()
        : holdsLists(type) && converted.contains(null)
            ? new WithNullLists(converted, type, zone)
            : converted;
  }

  private static ColumnMetaData.AvaticaType avaticaType(RelDataType type) {
    RelDataType element = type.getComponentType();
    SqlTypeName name = type.getSqlTypeName();
    if (element != null) {
      return ColumnMetaData.array(avaticaType(element), type.toString(), ColumnMetaData.Rep.ARRAY);
    }
    return type.isStruct()
        ? ColumnMetaData.struct(List.of())
        : ColumnMetaData.scalar(
            name.getJdbcOrdinal(),
            name.getName(),
            name == SqlTypeName.DATE || name == SqlTypeName.TIME
                ? ColumnMetaData.Rep.INTEGER
                : SqlTypeUtil.isTimestamp(type)
                    ? ColumnMetaData.Rep.LONG
                    : ColumnMetaData.Rep.OBJECT);
  }

  /** Avatica hands an array of its own class on as it is. */
  private static final class WithNullLists extends ArrayImpl {
    private final Array plain;
    private final @Nullable Object[] lists;

    @SuppressWarnings({
      "unchecked",
      "NullAway"
    }) // each method that would use the accessor is overridden
    WithNullLists(List<@Nullable Object> parts, RelDataType type, TimeZone zone) {
      super(parts, null);
      ArrayFactoryImpl arrays = new ArrayFactoryImpl(zone);
      RelDataType list = requireNonNull(type.getComponentType());
      this.plain = arrays.createArray(avaticaType(list), parts);
      this.lists =
          parts.stream()
              .map(
                  part ->
                      part instanceof List<?> elements
                          ? arrays.createArray(
                              avaticaType(requireNonNull(list.getComponentType())),
                              (List<Object>) elements)
                          : part)
              .toArray();
    }

    @Override
    public Object getArray() {
      return lists.clone();
    }

    @Override
    public Object getArray(long index, int count) {
      return Arrays.copyOfRange(lists, (int) index - 1, (int) index - 1 + count);
    }

    @Override
    public String getBaseTypeName() throws SQLException {
      return plain.getBaseTypeName();
    }

    @Override
    public int getBaseType() throws SQLException {
      return plain.getBaseType();
    }

    @Override
    public ResultSet getResultSet() throws SQLException {
      return plain.getResultSet();
    }

    @Override
    public String toString() {
      return plain.toString();
    }
  }
}
