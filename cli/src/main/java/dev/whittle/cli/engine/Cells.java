package dev.whittle.cli.engine;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.util.RawValue;
import dev.whittle.rex.path.FieldPath;
import java.math.BigDecimal;
import java.sql.Array;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Struct;
import java.sql.Time;
import java.sql.Timestamp;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.calcite.avatica.util.DateTimeUtils;
import org.apache.calcite.linq4j.tree.Primitive;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.runtime.SqlFunctions;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/** Reads rows as text. JDBC's own text shows a date inside a struct or a map as a number. */
public final class Cells {
  private static final ObjectMapper JSON = new ObjectMapper();

  private final ResultSet rows;
  private final List<RelDataTypeField> columns;

  Cells(ResultSet rows, List<RelDataTypeField> columns) {
    this.rows = rows;
    this.columns = columns;
  }

  public List<String> labels() throws SQLException {
    List<String> labels = new ArrayList<>();
    for (int column = 1; column <= rows.getMetaData().getColumnCount(); column++) {
      labels.add(rows.getMetaData().getColumnLabel(column));
    }
    return labels;
  }

  public boolean next() throws SQLException {
    return rows.next();
  }

  /** Returns the values of the current row. */
  public List<@Nullable String> read() throws SQLException {
    List<@Nullable String> cells = new ArrayList<>();
    for (int i = 0; i < rows.getMetaData().getColumnCount(); i++) {
      if (i < columns.size() && hasFields(columns.get(i).getType())) {
        Object value = rows.getObject(i + 1);
        cells.add(value == null ? null : text(value, columns.get(i).getType()));
      } else {
        String text = rows.getString(i + 1);
        boolean isDecimal = i < columns.size() && SqlTypeUtil.isDecimal(columns.get(i).getType());
        cells.add(text != null && isDecimal ? new BigDecimal(text).toPlainString() : text);
      }
    }
    return cells;
  }

  public boolean isNumberOrBoolean(int column) {
    return column < columns.size() && isNumberOrBoolean(columns.get(column).getType());
  }

  private static boolean isNumberOrBoolean(RelDataType type) {
    return SqlTypeUtil.isNumeric(type) || SqlTypeUtil.isBoolean(type);
  }

  /** Returns the values of the current row as JSON. */
  public List<JsonNode> readJson() throws SQLException {
    List<JsonNode> cells = new ArrayList<>();
    for (int i = 0; i < rows.getMetaData().getColumnCount(); i++) {
      boolean isTyped =
          i < columns.size()
              && (isNumberOrBoolean(i) || FieldPath.isNested(columns.get(i).getType()));
      cells.add(
          isTyped
              ? json(rows.getObject(i + 1), columns.get(i).getType())
              : JSON.valueToTree(rows.getString(i + 1)));
    }
    return cells;
  }

  private static JsonNode json(@Nullable Object value, RelDataType type) {
    List<?> parts = parts(value);
    if (value instanceof Map<?, ?> map && type.getKeyType() != null) {
      ObjectNode object = JSON.createObjectNode();
      map.forEach(
          (key, part) ->
              object.set(
                  text(key, requireNonNull(type.getKeyType())),
                  json(part, requireNonNull(type.getValueType()))));
      return object;
    }
    if (parts != null && type.isStruct()) {
      ObjectNode object = JSON.createObjectNode();
      type.getFieldList()
          .forEach(
              field ->
                  object.set(field.getName(), json(parts.get(field.getIndex()), field.getType())));
      return object;
    }
    if (parts != null) {
      return JSON.createArrayNode()
          .addAll(
              parts.stream()
                  .map(
                      part -> json(part, Objects.requireNonNullElse(type.getComponentType(), type)))
                  .toList());
    }
    return value instanceof BigDecimal decimal
        ? JSON.getNodeFactory().rawValueNode(new RawValue(decimal.toPlainString()))
        : JSON.valueToTree(value == null || isNumberOrBoolean(type) ? value : text(value, type));
  }

  /** An array of arrays is left to JDBC, which cannot hand one over if it holds a NULL. */
  private static boolean hasFields(RelDataType type) {
    RelDataType value = type.getComponentType() != null ? type.getComponentType() : type;
    return value.isStruct() || value.getValueType() != null;
  }

  private static String text(@Nullable Object value, RelDataType type) {
    if (value instanceof Map<?, ?> map && type.getKeyType() != null) {
      return map.entrySet().stream()
          .map(
              entry ->
                  text(entry.getKey(), requireNonNull(type.getKeyType()))
                      + "="
                      + text(entry.getValue(), requireNonNull(type.getValueType())))
          .collect(joining(", ", "{", "}"));
    }
    List<?> parts = parts(value);
    if (parts != null && type.isStruct()) {
      return IntStream.range(0, parts.size())
          .mapToObj(i -> text(parts.get(i), type.getFieldList().get(i).getType()))
          .collect(joining(", ", "{", "}"));
    }
    if (parts != null) {
      RelDataType element = type.getComponentType() != null ? type.getComponentType() : type;
      return parts.stream().map(part -> text(part, element)).collect(joining(", ", "[", "]"));
    }
    if (value instanceof Time time) {
      return number(SqlFunctions.toInt(time), type);
    }
    // The driver's own subclass has the right text.
    if (value instanceof Timestamp timestamp && value.getClass() == Timestamp.class) {
      return number(SqlFunctions.toLong(timestamp), type);
    }
    return value instanceof Number number ? number(number, type) : String.valueOf(value);
  }

  private static @Nullable List<?> parts(@Nullable Object value) {
    try {
      if (value instanceof Struct struct) {
        return parts(struct.getAttributes());
      }
      if (value instanceof Array array) {
        return parts(array.getArray());
      }
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
    if (value instanceof Object[] array) {
      return Arrays.asList(array);
    }
    if (value != null && value.getClass().isArray() && !(value instanceof byte[])) {
      return Primitive.asList(value);
    }
    return value instanceof List<?> list ? list : null;
  }

  private static String number(Number number, RelDataType type) {
    return switch (type.getSqlTypeName()) {
      case DATE -> DateTimeUtils.unixDateToString(number.intValue());
      case TIME -> DateTimeUtils.unixTimeToString(number.intValue(), type.getPrecision());
      case TIMESTAMP, TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
          DateTimeUtils.unixTimestampToString(number.longValue(), type.getPrecision());
      default -> number instanceof BigDecimal decimal ? decimal.toPlainString() : number.toString();
    };
  }
}
