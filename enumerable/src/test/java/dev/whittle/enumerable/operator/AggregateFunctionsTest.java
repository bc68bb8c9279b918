package dev.whittle.enumerable.operator;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.whittle.fixture.Fixtures;
import dev.whittle.fixture.Queries;
import java.sql.Connection;
import java.sql.SQLException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests that Calcite's aggregate functions give stock's answers on our state and arguments. */
class AggregateFunctionsTest {
  /** X is NOT NULL and Y is nullable; both have the type under test. */
  private static final String SQL =
      """
      SELECT b, %s FROM (SELECT a, b, CAST(c - 1 AS %2$s) AS x, CAST(NULLIF(c, 2) - 1 AS %2$s) AS y FROM t WHERE a < 9)
      GROUP BY b""";

  private static final String ANY_TYPE =
      "COUNT(@), MIN(@), MAX(@), ANY_VALUE(@), MODE(@), ARG_MAX(a, @), ARG_MIN(@, a), ARG_MIN(a, @),"
          + " ARRAY_AGG(@), COLLECT(@), LISTAGG(CAST(@ AS VARCHAR)), BOOL_AND(@ > 0), BOOL_OR(@ > 0),"
          + " COUNTIF(@ > 0), JSON_ARRAYAGG(@)";

  @ParameterizedTest
  @ValueSource(strings = {"TINYINT", "INTEGER", "BIGINT", "DOUBLE", "DECIMAL(5, 2)", "VARCHAR"})
  void agreesWithStock(String type) throws SQLException {
    String calls =
        ANY_TYPE
            + (type.equals("VARCHAR") ? "" : ", SUM(@), AVG(@), VAR_POP(@), REGR_COUNT(@, a)")
            + (type.contains("INT") ? ", BIT_AND(@), BIT_OR(@), BIT_XOR(@)" : "");
    String sql = SQL.formatted(calls.replace('@', 'x') + ", " + calls.replace('@', 'y'), type);
    try (Connection stock = Fixtures.stock("");
        Connection ours = Fixtures.whittle("")) {
      assertEquals(Queries.sortedRows(stock, sql), Queries.sortedRows(ours, sql));
    }
  }
}
