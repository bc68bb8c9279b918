package example.ignite;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.base.Throwables;
import com.google.common.collect.Multisets;
import dev.whittle.rules.Audit;
import dev.whittle.rules.WhittlePlanners;
import dev.whittle.rules.WhittlePrograms;
import dev.whittle.rules.WhittleRules;
import dev.whittle.rules.program.RuleChoice;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import org.apache.calcite.plan.hep.HepPlanner;
import org.apache.calcite.plan.hep.HepProgram;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.tools.Program;
import org.apache.calcite.tools.Programs;
import org.apache.ignite.internal.processors.query.calcite.prepare.PlannerPhase;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests what Whittle saves in Ignite, and that no way in does harm. */
class SavingsTest {
  private static final Grid GRID = Grid.INSTANCE;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
    378  | 200  | SELECT f(x) FROM ev WHERE f(x) > 10
    378  | 200  | SELECT f(e.x), d.k FROM ev e JOIN dim d ON e.k = d.id WHERE f(e.x) > 10
    526  | 220  | SELECT f(e.x), f(d.x) FROM ev e JOIN dim d ON e.k = d.id WHERE f(e.x) > 10 AND f(d.x) > 5
    380  | 200  | SELECT CASE WHEN k > 0 THEN f(x) END, CASE WHEN k < 19 THEN f(x) + 1 END FROM ev
    19   | 10   | SELECT f(x) FROM ev WHERE k = 3 AND f(x) > 10 ORDER BY id LIMIT 4
    4000 | 200  | SELECT e.id, b.id FROM ev e JOIN bands b ON f(e.x) < b.x
    4000 | 4000 | SELECT e.id, d.id FROM ev e JOIN dim d ON f(e.x) < d.x
    0    | 0    | SELECT JSON_VALUE(doc, '$.a'), JSON_VALUE(doc, '$.b') FROM ev
    0    | 0    | SELECT k, COUNT(DISTINCT n), COUNT(DISTINCT x) FROM ev GROUP BY k
    389  | 389  | SELECT tick(x) FROM ev WHERE tick(x) > 10
    20   | 20   | SELECT id FROM dim d WHERE x = 5 AND EXISTS (SELECT 1 FROM dim s WHERE s.k = d.k AND f(s.x) > 2 AND f(s.x) < 30)
    30   | 30   | SELECT d.id FROM dim d RIGHT JOIN dim e ON d.n = e.id AND d.n > 7 WHERE f(e.id) <> 10 AND f(d.k) > 12 AND d.x > (SELECT MIN(x) FROM dim WHERE k = 1) + (SELECT COUNT(*) FROM dim WHERE k = 2)
    """)
  void callsAreSavedAndNoMoreRowsAreSent(int onStock, int withWhittle, String query) {
    Grid.Result stock = GRID.stock(query);
    Grid.Result whittle = GRID.whittle(query);
    assertEquals(
        List.of(onStock, withWhittle), List.of(stock.calls().size(), whittle.calls().size()));
    assertNoWorse(stock, whittle);
    assertNoWorse(stock, GRID.run(SavingsTest::beforeVolcano, query));
    assertNoWorse(stock, GRID.run(SavingsTest::rulesInHep, query));
  }

  private static void assertNoWorse(Grid.Result stock, Grid.Result whittle) {
    assertEquals(stock.rows(), whittle.rows());
    assertTrue(Multisets.containsOccurrences(stock.calls(), whittle.calls()));
    assertTrue(whittle.rowsSent() <= stock.rowsSent(), whittle.rowsSent() + " rows were sent");
  }

  private static Program beforeVolcano(PlannerPhase phase, Program own) {
    return phase == PlannerPhase.OPTIMIZATION
        ? Programs.sequence(WhittlePrograms.of(RuleChoice.DEFAULT), own)
        : own;
  }

  private static Program rulesInHep(PlannerPhase phase, Program own) {
    Program hep =
        (planner, rel, traits, views, lattices) -> {
          HepPlanner rules =
              new HepPlanner(HepProgram.builder().addRuleCollection(WhittleRules.all()).build());
          rules.setRoot(rel);
          return rules.findBestExp();
        };
    return phase == PlannerPhase.OPTIMIZATION ? Programs.sequence(hep, own) : own;
  }

  @Test
  void setUpSaysThatItWouldDoNothing() {
    Program setUp =
        (planner, rel, traits, views, lattices) -> {
          WhittlePlanners.setUp(rel.getCluster());
          return rel;
        };
    Exception refusal =
        assertThrows(Exception.class, () -> GRID.run((phase, own) -> setUp, "SELECT x FROM ev"));
    assertTrue(Throwables.getRootCause(refusal).getMessage().contains("WhittlePrograms.around"));
  }

  @Test
  void anAuditTellsWhatWasSavedAndWhatWasLost() {
    assertEquals("saved: F is called at 1 of 2 places", audit(WhittleInIgnite::program));
    assertEquals(
        "lost: CalcStackRule: repeated calls are computed once, in a column below",
        audit((phase, own) -> own));
  }

  private static String audit(BiFunction<PlannerPhase, Program, Program> programs) {
    List<Audit> audits = new ArrayList<>();
    GRID.run(
        (phase, own) ->
            (planner, written, traits, views, lattices) -> {
              RelNode planned =
                  programs.apply(phase, own).run(planner, written, traits, views, lattices);
              if (phase == PlannerPhase.OPTIMIZATION) {
                audits.add(Audit.of(written, planned, WhittleInIgnite.CHOICE));
              }
              return planned;
            },
        "SELECT f(x) FROM ev WHERE f(x) > 10");
    return audits.get(0).toString();
  }
}
