package dev.whittle.enumerable.operator;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.whittle.fixture.Fixtures;
import dev.whittle.fixture.Queries;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CompiledSortTest {
  @ParameterizedTest
  @ValueSource(strings = {"ASC", "DESC", "ASC NULLS FIRST", "DESC NULLS LAST"})
  void givesCalcitesOrderWithNullsAndTies(String direction) throws SQLException {
    try (Connection stock = Fixtures.stock("");
        Connection whittle = Fixtures.whittle("")) {
      for (String columns :
          List.of("NULLIF(c, 2) - 3", "CAST(NULLIF(c, 2) AS BIGINT), a", "c, a")) {
        String sql = "SELECT " + columns + " FROM t ORDER BY 1 " + direction;
        assertTrue(Queries.plan(whittle, sql).contains("CompiledSort"), sql);
        assertEquals(Queries.rows(stock, sql), Queries.rows(whittle, sql), sql);
      }
    }
  }
}
