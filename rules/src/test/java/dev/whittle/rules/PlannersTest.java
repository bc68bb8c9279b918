package dev.whittle.rules;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import dev.whittle.rex.ReusePolicy;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.calcite.plan.RelOptPlanner;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.plan.hep.HepPlanner;
import org.apache.calcite.plan.hep.HepProgram;
import org.apache.calcite.rel.rules.CoreRules;
import org.apache.calcite.runtime.Hook;
import org.apache.calcite.tools.Program;
import org.apache.calcite.tools.Programs;
import org.apache.calcite.util.Holder;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs the sharing and Expand rules beside Calcite's own, on an engine that knows none of them. */
class PlannersTest {
  private static final String TABLE =
      "WITH t(a, b, s) AS (VALUES (1, 1, 'x'), (2, 1, 'y'), (3, 0, 'x'), (3, NULL, 'z')) ";

  static List<String> queries() {
    return List.of(
        "SELECT ABS(a) + 1, ABS(a) + 2 FROM t WHERE b = 1 AND ABS(a) > 1",
        "SELECT CASE WHEN b = 1 THEN UPPER(s) END, CASE WHEN a > 2 THEN UPPER(s) || '!' END FROM t",
        "SELECT ABS(l.a), r.s FROM t AS l JOIN t AS r ON ABS(l.a) = r.a",
        "SELECT UPPER(s) FROM (SELECT * FROM t WHERE UPPER(s) > 'A' ORDER BY a, s LIMIT 3)",
        "SELECT COUNT(DISTINCT CASE WHEN ABS(a) < 3 THEN s END),"
            + " COUNT(DISTINCT CASE WHEN ABS(a) < 2 THEN s END), SUM(b) FROM t",
        "SELECT b, s, GROUPING(b, s), SUM(a) FROM t GROUP BY CUBE(b, s)");
  }

  @ParameterizedTest
  @MethodSource("queries")
  void inVolcano(String sql) throws SQLException {
    List<String> expected = rows(sql);
    Consumer<RelOptPlanner> register = planner -> WhittleRules.all().forEach(planner::addRule);
    try (Hook.Closeable ignored = Hook.PLANNER.addThread(register)) {
      assertEquals(expected, rows(sql));
    }
  }

  @ParameterizedTest
  @MethodSource("queries")
  void inHepBesideTheRulesThatUndoThem(String sql) throws SQLException {
    HepProgram program =
        HepProgram.builder()
            .addGroupBegin()
            .addRuleCollection(WhittleRules.all())
            .addRuleInstance(CoreRules.PROJECT_MERGE)
            .addRuleInstance(CoreRules.FILTER_MERGE)
            .addRuleInstance(CoreRules.FILTER_PROJECT_TRANSPOSE)
            .addRuleInstance(CoreRules.SORT_PROJECT_TRANSPOSE)
            .addRuleInstance(CoreRules.CALC_MERGE)
            .addGroupEnd()
            .build();
    Program hep =
        (planner, rel, traits, materializations, lattices) -> {
          HepPlanner hepPlanner = new HepPlanner(program);
          hepPlanner.setRoot(rel);
          return hepPlanner.findBestExp();
        };
    assertEquals(rows(sql), rowsAfter(hep, sql));
  }

  @ParameterizedTest
  @MethodSource("queries")
  void markedProgramSettles(String sql) throws SQLException {
    List<String> plans = new ArrayList<>();
    assertEquals(
        rows(sql), rowsAfter(twice(WhittlePrograms.marked(ReusePolicy.DEFAULT), plans), sql));

    assertEquals(plans.get(0), plans.get(1));
  }

  @ParameterizedTest
  @MethodSource("queries")
  void stackedProgramSettlesOnStandardOperators(String sql) throws SQLException {
    List<String> plans = new ArrayList<>();
    assertEquals(
        rows(sql), rowsAfter(twice(WhittlePrograms.stacked(ReusePolicy.DEFAULT), plans), sql));
    assertFalse(plans.get(0).matches("(?s).*(Marked|Expand).*"), plans.get(0));
    assertEquals(plans.get(0), plans.get(1));
  }

  private static Program twice(Program program, List<String> plans) {
    Program note =
        (planner, rel, traits, materializations, lattices) -> {
          plans.add(RelOptUtil.toString(rel));
          return rel;
        };
    return Programs.sequence(program, note, program, note);
  }

  private static List<String> rowsAfter(Program first, String sql) throws SQLException {
    Consumer<Holder<Program>> use =
        holder -> holder.set(Programs.sequence(first, Programs.standard()));
    try (Hook.Closeable ignored = Hook.PROGRAM.addThread(use)) {
      return rows(sql);
    }
  }

  private static List<String> rows(String sql) throws SQLException {
    List<String> rows = new ArrayList<>();
    try (Connection connection = DriverManager.getConnection("jdbc:calcite:");
        ResultSet result = connection.createStatement().executeQuery(TABLE + sql)) {
      while (result.next()) {
        List<Object> values = new ArrayList<>();
        for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
          values.add(result.getObject(i));
        }
        rows.add(values.toString());
      }
    }
    return rows.stream().sorted().toList();
  }
}
