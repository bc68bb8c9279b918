package dev.whittle.cli.schema;

import static java.util.Objects.requireNonNull;

import dev.whittle.cli.script.BadInput;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.runtime.SqlFunctions;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlUtil;
import org.apache.calcite.sql.type.SqlTypeName;
import org.jspecify.annotations.Nullable;

/** Turns the constants of an INSERT into the Java values that Calcite's generated code reads. */
final class Literals {
  private Literals() {}

  static @Nullable Object value(SqlNode node, RelDataType type) {
    if (SqlUtil.isNullLiteral(node, true)) {
      if (!type.isNullable()) {
        throw new BadInput(node.getParserPosition(), "NULL does not fit " + type + " NOT NULL");
      }
      return null;
    }
    if (type.isStruct()) {
      List<SqlNode> fields = operands(node, SqlKind.ROW, "ROW(...)");
      checkCount(node, fields.size(), type.getFieldCount());
      @Nullable Object[] struct = new Object[fields.size()];
      for (int i = 0; i < struct.length; i++) {
        struct[i] = value(fields.get(i), type.getFieldList().get(i).getType());
      }
      return struct;
    }
    if (type.getSqlTypeName() == SqlTypeName.ARRAY) {
      List<@Nullable Object> array = new ArrayList<>();
      for (SqlNode element : operands(node, SqlKind.ARRAY_VALUE_CONSTRUCTOR, "ARRAY[...]")) {
        array.add(value(element, requireNonNull(type.getComponentType())));
      }
      return array;
    }
    if (type.getSqlTypeName() == SqlTypeName.MAP) {
      List<SqlNode> items = operands(node, SqlKind.MAP_VALUE_CONSTRUCTOR, "MAP[...]");
      checkCount(node, items.size(), items.size() + items.size() % 2);
      Map<@Nullable Object, @Nullable Object> map = new LinkedHashMap<>();
      for (int i = 0; i < items.size(); i += 2) {
        map.put(
            value(items.get(i), requireNonNull(type.getKeyType())),
            value(items.get(i + 1), requireNonNull(type.getValueType())));
      }
      return map;
    }
    return scalar(node, type);
  }

  static void checkCount(SqlNode node, int found, int expected) {
    if (found != expected) {
      throw new BadInput(
          node.getParserPosition(), "wrong number of values: " + found + " instead of " + expected);
    }
  }

  private static List<SqlNode> operands(SqlNode node, SqlKind kind, String form) {
    if (node.getKind() != kind) {
      throw new BadInput(node.getParserPosition(), "expected " + form);
    }
    return ((SqlCall) node).getOperandList();
  }

  private static Object scalar(SqlNode node, RelDataType type) {
    String text = node instanceof SqlLiteral literal ? literal.toValue() : null;
    if (text == null) {
      throw new BadInput(node.getParserPosition(), "expected a literal of type " + type);
    }
    try {
      return switch (type.getSqlTypeName()) {
        case BOOLEAN -> SqlFunctions.toBoolean(text);
        case TINYINT -> new BigDecimal(text).byteValueExact();
        case SMALLINT -> new BigDecimal(text).shortValueExact();
        case INTEGER -> new BigDecimal(text).intValueExact();
        case BIGINT -> new BigDecimal(text).longValueExact();
        case REAL -> Float.parseFloat(text);
        case FLOAT, DOUBLE -> Double.parseDouble(text);
        case DECIMAL -> decimal(text, type);
        case CHAR, VARCHAR -> string(text, type);
        case DATE -> Math.toIntExact(LocalDate.parse(text).toEpochDay());
        case TIME -> LocalTime.parse(text).get(ChronoField.MILLI_OF_DAY);
        case TIMESTAMP ->
            LocalDateTime.parse(text.replace(' ', 'T')).toInstant(ZoneOffset.UTC).toEpochMilli();
        default -> throw new BadInput(node.getParserPosition(), "INSERT cannot fill " + type);
      };
    } catch (ArithmeticException | IllegalArgumentException | DateTimeException e) {
      throw new BadInput(node.getParserPosition(), "'" + text + "' does not fit " + type);
    }
  }

  private static BigDecimal decimal(String text, RelDataType type) {
    BigDecimal value = new BigDecimal(text).setScale(type.getScale(), RoundingMode.UNNECESSARY);
    checkPrecision(value.precision(), type);
    return value;
  }

  private static String string(String text, RelDataType type) {
    checkPrecision(text.length(), type);
    boolean padded = type.getSqlTypeName() == SqlTypeName.CHAR;
    return padded ? text + " ".repeat(type.getPrecision() - text.length()) : text;
  }

  private static void checkPrecision(int length, RelDataType type) {
    if (type.getPrecision() != RelDataType.PRECISION_NOT_SPECIFIED
        && length > type.getPrecision()) {
      throw new IllegalArgumentException("too long");
    }
  }
}
