package dev.whittle.parquet;

import static java.util.stream.Collectors.joining;

import java.math.BigDecimal;
import java.nio.file.Path;
import java.sql.Array;
import java.sql.Blob;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Struct;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.apache.calcite.jdbc.CalciteConnection;

/** Runs SQL over a Parquet table T, in DuckDB and in Calcite, and gives the rows in one form. */
final class Engines {
  static final String WHITTLE = "jdbc:whittle:";
  static final String STOCK = "jdbc:calcite:";

  private Engines() {}

  /** Has DuckDB write the result of a query. */
  static Path write(Path file, String query, String options) throws SQLException {
    try (Connection duck = DriverManager.getConnection("jdbc:duckdb:");
        Statement statement = duck.createStatement()) {
      statement.execute("COPY (%s) TO '%s' (FORMAT parquet%s)".formatted(query, file, options));
    }
    return file;
  }

  static List<String> duckDb(Path files, String sql) throws SQLException {
    try (Connection duck = DriverManager.getConnection("jdbc:duckdb:");
        Statement statement = duck.createStatement()) {
      statement.execute(
          "CREATE VIEW t AS FROM read_parquet('%s', union_by_name = true)".formatted(files));
      return rows(duck, sql);
    }
  }

  static List<String> calcite(String url, ParquetTable table, String sql) throws SQLException {
    try (Connection connection = connect(url, table)) {
      return rows(connection, sql);
    }
  }

  static Connection connect(String url, ParquetTable table) throws SQLException {
    String properties =
        (url.endsWith(":") ? "" : ";")
            + "unquotedCasing=TO_LOWER;conformance=LENIENT;typeSystem="
            + WideDecimals.class.getName();
    Connection connection = DriverManager.getConnection(url + properties);
    connection.unwrap(CalciteConnection.class).getRootSchema().add("t", table);
    return connection;
  }

  /** Returns the rows as text, sorted. */
  static List<String> rows(Connection connection, String sql) throws SQLException {
    List<String> rows = new ArrayList<>();
    try (Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery(sql)) {
      while (result.next()) {
        List<Object> values = new ArrayList<>();
        for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
          values.add(result.getObject(column));
        }
        rows.add(text(values));
      }
    }
    return rows.stream().sorted().toList();
  }

  private static String text(Object value) {
    try {
      if (value instanceof Struct struct) {
        return text(struct.getAttributes());
      }
      if (value instanceof Array array) {
        return text(array.getArray());
      }
      if (value instanceof Blob blob) {
        return text(blob.getBytes(1, (int) blob.length()));
      }
    } catch (SQLException e) {
      throw new AssertionError(e);
    }
    if (value instanceof byte[] bytes) {
      return HexFormat.of().formatHex(bytes);
    }
    if (value instanceof Object[] values) {
      return text(Arrays.asList(values));
    }
    if (value instanceof List<?> values) {
      return values.stream().map(Engines::text).collect(joining(", ", "[", "]"));
    }
    if (value instanceof Map<?, ?> map) {
      return text(
          map.entrySet().stream().map(e -> text(e.getKey()) + "=" + text(e.getValue())).toList());
    }
    if (value instanceof java.sql.Date date) {
      return date.toLocalDate().toString();
    }
    return value instanceof BigDecimal number ? number.toPlainString() : String.valueOf(value);
  }
}
