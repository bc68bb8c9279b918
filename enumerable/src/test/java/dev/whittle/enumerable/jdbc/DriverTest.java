package dev.whittle.enumerable.jdbc;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.whittle.fixture.Fixtures;
import dev.whittle.fixture.Functions;
import dev.whittle.fixture.Queries;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.calcite.jdbc.CalciteConnection;
import org.apache.calcite.runtime.Hook;
import org.apache.calcite.schema.SchemaPlus;
import org.apache.calcite.schema.impl.ViewTable;
import org.apache.calcite.tools.Program;
import org.apache.calcite.tools.Programs;
import org.apache.calcite.util.Holder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests that the driver is a drop-in for Calcite's. */
class DriverTest {
  private static final String THREE_USES = "SELECT F(a) + 1, F(a) + 2 FROM t WHERE F(a) > 0";

  private static int calls(Connection connection, String sql) throws SQLException {
    Functions.reset();
    Queries.rows(connection, sql);
    return Functions.calls();
  }

  @Test
  void leavesStockConnectionInTheSameJvmAlone() throws SQLException {
    try (Connection ours = Fixtures.whittle("");
        Connection stock = Fixtures.stock("")) {
      assertEquals(100, calls(ours, THREE_USES));
      assertEquals(200, calls(stock, THREE_USES));
      assertTrue(Queries.plan(ours, THREE_USES).contains("eager=[[$t4]]"));
      assertFalse(Queries.plan(stock, THREE_USES).contains("Compiled"));
    }
  }

  @Test
  void takesCalcitesProperties() throws SQLException {
    try (Connection connection = Fixtures.whittle("lex=JAVA;defaultNullCollation=LOW")) {
      assertEquals(
          List.of("null", "1"),
          Queries.rows(connection, "SELECT `x` FROM (VALUES 1, NULL) v(x) ORDER BY x"));
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"disabledRules=CalcMarkRule", "DISABLEDRULES=ExpandHoistRule, CalcMarkRule"})
  void switchesRulesOff(String property) throws SQLException {
    try (Connection connection = Fixtures.whittle(property)) {
      assertEquals(200, calls(connection, THREE_USES));
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"AggregateExpandRule", "ExpandHoistRule", "CalcMarkRule", "CalcCarryRule"})
  void givesTheSameRowsWithAnyRuleOff(String rule) throws SQLException {
    String sql =
        "SELECT l.b, COUNT(DISTINCT CASE WHEN F(l.a) < 50 THEN r.c END), COUNT(DISTINCT F(l.a))"
            + " FROM t AS l JOIN t AS r ON F(l.a) = r.a GROUP BY ROLLUP(l.b)";
    try (Connection connection = Fixtures.whittle("disabledRules=" + rule)) {
      assertEquals(
          List.of("0, 1, 5", "1, 1, 5", "null, 1, 10"), Queries.sortedRows(connection, sql));
    }
  }

  @Test
  void runsFoldedCallsInCalcitesOwnCalc() throws SQLException {
    String sql = "SELECT COUNT(*) FROM n JOIN l ON F(1) + F(1) IS NOT DISTINCT FROM CAST(? AS INT)";
    try (Connection connection = Fixtures.whittle("disabledRules=CalcMarkRule");
        PreparedStatement statement = connection.prepareStatement(sql)) {
      statement.setInt(1, 20);
      assertEquals(List.of("9"), Queries.rows(statement.executeQuery()));
    }
  }

  @Test
  void refusesUnknownRuleAtOnce() {
    SQLException e = assertThrows(SQLException.class, () -> Fixtures.whittle("disabledRules=Calc"));
    assertTrue(
        e.getMessage().startsWith("There is no rule 'Calc'. The rules are "), e.getMessage());
  }

  @ParameterizedTest
  @EnumSource(
      names = {
        "PARSE_TREE",
        "CONVERTED",
        "TRIMMED",
        "PLANNER",
        "PROGRAM",
        "PLAN_BEFORE_IMPLEMENTATION",
        "JAVA_PLAN"
      })
  void firesHookOnce(Hook hook) throws SQLException {
    List<Object> seen = new ArrayList<>();
    try (Connection connection = Fixtures.whittle("");
        Hook.Closeable ignored = hook.addThread((Consumer<Object>) seen::add)) {
      Queries.rows(connection, THREE_USES);
    }
    assertEquals(1, seen.size());
  }

  @Test
  void runsProgramFromHookInsteadOfItsOwn() throws SQLException {
    String sql =
        "SELECT COUNT(*), MAX(u) FROM (SELECT TICK() AS u FROM t WHERE b = 1 OR F(a) > 980)";
    Consumer<Holder<Program>> stock = holder -> holder.set(Programs.standard());
    try (Connection connection = Fixtures.whittle("");
        Hook.Closeable ignored = Hook.PROGRAM.addThread(stock)) {
      Functions.reset();
      assertEquals(List.of("51, 51"), Queries.rows(connection, sql));
      assertFalse(Queries.plan(connection, sql).contains("Compiled"));
    }
  }

  @Test
  void keepsNoParameterFromTheRunBefore() throws SQLException {
    try (Connection connection = Fixtures.whittle("");
        PreparedStatement statement =
            connection.prepareStatement("SELECT SUM(F(a + ?)) FROM t WHERE a <= F(?)")) {
      for (int i = 1; i <= 2; i++) {
        statement.setInt(1, i);
        statement.setInt(2, i);
        assertEquals(List.of(i == 1 ? "650" : "2500"), Queries.rows(statement.executeQuery()));
      }
    }
  }

  @Test
  void drawsColumnOfViewOnce() throws SQLException {
    try (Connection connection = Fixtures.whittle("")) {
      SchemaPlus root = connection.unwrap(CalciteConnection.class).getRootSchema();
      root.add(
          "V",
          ViewTable.viewMacro(root, "SELECT TICK() AS u FROM t", List.of(), List.of("V"), false));
      assertEquals(100, calls(connection, "SELECT u + 1, u + 2 FROM v WHERE MOD(u, 2) = 0"));
    }
  }

  @Test
  void saysInWordsThatQueryIsTooDeep() throws SQLException {
    String sql = "SELECT a FROM t WHERE " + "F(a) = 1 OR ".repeat(20_000) + "a = 1";
    try (Connection connection = Fixtures.whittle("")) {
      SQLException e = assertThrows(SQLException.class, () -> Queries.rows(connection, sql));
      assertTrue(e.getCause().getMessage().startsWith("The query is nested too deeply"));
    }
  }
}
