package dev.whittle.enumerable.jdbc;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.whittle.fixture.Fixtures;
import dev.whittle.fixture.Functions;
import dev.whittle.fixture.MemoryTable;
import dev.whittle.fixture.Queries;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.apache.calcite.jdbc.CalciteConnection;
import org.apache.calcite.schema.SchemaPlus;
import org.apache.calcite.schema.impl.ScalarFunctionImpl;
import org.apache.calcite.sql.type.SqlTypeName;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests that names and literals stay text in generated Java. */
@ParameterizedClass
@ValueSource(strings = {"\"); } */ '\\", "\\u0022 \\u000a \\uZ // \\\\u", "a\tb\0", "class"})
class UsersTextTest {
  @Parameter private String text;

  private Connection connection;

  /** Adds a function, and a table with a column and a struct with a field, all of one name. */
  @BeforeEach
  void connect() throws SQLException {
    connection = Fixtures.whittle("");
    SchemaPlus root = connection.unwrap(CalciteConnection.class).getRootSchema();
    root.add(text, ScalarFunctionImpl.create(Functions.class, "f"));
    root.add(
        text,
        new MemoryTable(
            types ->
                types
                    .builder()
                    .add(text, SqlTypeName.INTEGER)
                    .add(
                        "S",
                        types
                            .builder()
                            .add(text, SqlTypeName.VARCHAR)
                            .add("UNREAD", SqlTypeName.INTEGER)
                            .build())
                    .build(),
            List.of(
                new Object[] {1, new Object[] {text, 0}},
                new Object[] {2, new Object[] {"other", 0}})));
  }

  @AfterEach
  void close() throws SQLException {
    connection.close();
  }

  /** Runs a query in which {@code NAME} and {@code TEXT} stand for the text. */
  private List<String> rows(String sql) throws SQLException {
    return Queries.sortedRows(
        connection,
        sql.replace("NAME", '"' + text.replace("\"", "\"\"") + '"')
            .replace("TEXT", "'" + text.replace("'", "''") + "'"));
  }

  @Test
  void inACalc() throws SQLException {
    assertEquals(
        List.of("11, " + text + text + "\r\n"),
        rows(
            "SELECT NAME(NAME) + 1 AS NAME, x.s.NAME || TEXT || '\r\n' FROM NAME AS x"
                + " WHERE NAME(NAME) > 0 AND x.s.NAME IN (TEXT, 'a', 'b')"));
  }

  @Test
  void belowAJoin() throws SQLException {
    assertEquals(
        List.of(text + ", other"),
        rows(
            "SELECT x.s.NAME, y.s.NAME FROM NAME AS x JOIN NAME AS y ON x.NAME + 1 = y.NAME"
                + " ORDER BY x.NAME"));
  }

  @Test
  void inARollup() throws SQLException {
    assertEquals(
        List.of("1, 1, " + text, "2, 0, " + text, "null, 1, " + text),
        rows(
            "SELECT NAME, COUNT(DISTINCT CASE WHEN x.s.NAME = TEXT THEN NAME(NAME) END) AS n,"
                + " MAX(TEXT) FROM NAME AS x GROUP BY ROLLUP(NAME)"));
  }

  @Test
  void inAPattern() throws SQLException {
    assertEquals(
        List.of(text + ", 3"),
        rows(
            "SELECT * FROM NAME MATCH_RECOGNIZE (ORDER BY NAME"
                + " MEASURES CLASSIFIER() AS NAME, SUM(NAME.NAME) AS total PATTERN (NAME{2})"
                + " DEFINE NAME AS CLASSIFIER() = TEXT)"));
  }
}
