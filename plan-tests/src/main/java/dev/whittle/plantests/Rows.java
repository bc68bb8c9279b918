package dev.whittle.plantests;

import com.google.common.collect.Comparators;
import java.math.BigDecimal;
import java.math.MathContext;
import java.sql.Array;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Struct;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** The result of a plan, with each value as text, so that structs and arrays compare too. */
record Rows(List<List<String>> rows) {
  private static final int MOST_SHOWN = 12;
  private static final MathContext DIGITS = new MathContext(12);

  static Rows of(List<Object[]> values) throws SQLException {
    List<List<String>> rows = new ArrayList<>();
    for (Object[] row : values) {
      List<String> texts = new ArrayList<>();
      for (Object value : row) {
        texts.add(text(value));
      }
      rows.add(texts);
    }
    return new Rows(rows);
  }

  static Rows run(PreparedStatement statement) throws SQLException {
    List<List<String>> rows = new ArrayList<>();
    try (ResultSet result = statement.executeQuery()) {
      int columnCount = result.getMetaData().getColumnCount();
      while (result.next()) {
        List<String> row = new ArrayList<>();
        for (int column = 1; column <= columnCount; column++) {
          row.add(text(result.getObject(column)));
        }
        rows.add(row);
      }
    }
    return new Rows(rows);
  }

  /** Returns these rows, in order, with only some of their columns. */
  Rows project(List<Integer> columns) {
    return new Rows(rows.stream().map(row -> columns.stream().map(row::get).toList()).toList());
  }

  Rows sorted() {
    return new Rows(
        rows.stream()
            .sorted(Comparators.lexicographical(Comparator.<String>naturalOrder()))
            .toList());
  }

  @Override
  public String toString() {
    return rows.size() <= MOST_SHOWN
        ? rows.toString()
        : rows.subList(0, MOST_SHOWN) + " and " + (rows.size() - MOST_SHOWN) + " more";
  }

  private static String text(@Nullable Object value) throws SQLException {
    if (value instanceof Struct struct) {
      return text(struct.getAttributes());
    }
    if (value instanceof Array array) {
      return text(array.getArray());
    }
    if (value instanceof List<?> list) {
      return text(list.toArray());
    }
    if (value instanceof Map<?, ?> map) {
      List<String> entries = new ArrayList<>();
      for (Map.Entry<?, ?> entry : map.entrySet()) {
        entries.add(text(entry.getKey()) + "=" + text(entry.getValue()));
      }
      return Arrays.toString(entries.stream().sorted().toArray());
    }
    if (value != null && value.getClass().isArray()) {
      StringJoiner elements = new StringJoiner(", ", "{", "}");
      for (int i = 0; i < java.lang.reflect.Array.getLength(value); i++) {
        elements.add(text(java.lang.reflect.Array.get(value, i)));
      }
      return elements.toString();
    }
    // Fractions add up differently in another order.
    if (value instanceof Double number && Double.isFinite(number)) {
      return BigDecimal.valueOf(number).round(DIGITS).stripTrailingZeros().toPlainString();
    }
    if (value instanceof BigDecimal number) {
      return number.stripTrailingZeros().toPlainString();
    }
    return value instanceof String string
        ? "'" + string.replace("'", "''") + "'"
        : value == null ? "NULL" : value.toString();
  }
}
