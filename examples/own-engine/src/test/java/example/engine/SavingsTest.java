package example.engine;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.collect.Lists;
import dev.whittle.rules.Conformance;
import dev.whittle.rules.WhittleRules;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.parser.SqlParseException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests that the savings reach the engine's physical plans, by each way in. */
class SavingsTest {
  static List<Arguments> cases() {
    List<Arguments> cases = new ArrayList<>();
    for (Engine.Way way : EnumSet.complementOf(EnumSet.of(Engine.Way.NOT_AT_ALL))) {
      for (List<Boolean> flags :
          Lists.cartesianProduct(List.of(false, true), List.of(false, true))) {
        Shop.QUERIES.forEach(sql -> cases.add(Arguments.of(way, flags.get(0), flags.get(1), sql)));
      }
    }
    return cases;
  }

  private static List<String> rows(Physical plan) {
    return plan.run().stream().map(Arrays::toString).sorted().toList();
  }

  @ParameterizedTest
  @MethodSource("cases")
  void callsRunOnceARowAndNoStructEntersAJoin(
      Engine.Way way, boolean hasConverters, boolean topDown, String sql) throws SqlParseException {
    Engine plain = new Engine(Shop.schema(), Engine.Way.NOT_AT_ALL, false, topDown);
    List<String> expected = rows(plain.optimize(plain.convert(sql)));
    Engine engine = new Engine(Shop.schema(), way, hasConverters, topDown);
    Physical plan = engine.optimize(engine.convert(sql));
    String text = RelOptUtil.toString(plan);

    Shop.CALLS.set(0);
    assertEquals(expected, rows(plan), text);
    assertTrue(
        Shop.CALLS.get() <= (sql.contains("id > 500") ? 499 : Shop.EVENTS),
        Shop.CALLS + " calls in\n" + text);
    assertFalse(joinsStruct(plan), text);
    assertEquals(
        hasConverters && way != Engine.Way.AFTER_VOLCANO,
        text.contains(sql.contains("ROLLUP") ? "OwnExpand" : "OwnMarkedCalc"),
        text);
  }

  private static boolean joinsStruct(RelNode rel) {
    return (rel instanceof Join
            && rel.getRowType().getFieldList().stream()
                .anyMatch(field -> field.getType().isStruct()))
        || rel.getInputs().stream().anyMatch(SavingsTest::joinsStruct);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void convertersWinWithTheRulesAlone(boolean topDown) throws SqlParseException {
    Engine engine = new Engine(Shop.schema(), Engine.Way.NOT_AT_ALL, true, topDown);
    for (String sql : List.of(Shop.QUERIES.get(0), Shop.QUERIES.get(1), Shop.QUERIES.get(3))) {
      RelNode plan = engine.convert(sql);
      WhittleRules.all().forEach(plan.getCluster().getPlanner()::addRule);
      String text = RelOptUtil.toString(engine.optimize(plan));
      assertTrue(text.contains(sql.contains("ROLLUP") ? "OwnExpand" : "OwnMarkedCalc"), text);
    }
  }

  @Test
  void aJoinConditionInWhereStillReachesTheJoin() throws SqlParseException {
    Engine engine = new Engine(Shop.schema(), Engine.Way.BEFORE_VOLCANO, true, false);
    String text =
        RelOptUtil.toString(
            engine.optimize(
                engine.convert(
                    "SELECT f(e.ts) FROM events e, customers c WHERE f(e.ts) > 10 AND e.cid = c.id")));
    assertTrue(text.contains("OwnJoin(condition=[=("), text);
  }

  @Test
  void operatorsConform() throws SqlParseException {
    Engine engine = new Engine(Shop.schema(), Engine.Way.NOT_AT_ALL, true, false);
    SqlOperator f =
        ((RexCall) ((Project) engine.convert("SELECT f(id) FROM events")).getProjects().get(0))
            .getOperator();
    Conformance conformance =
        new Conformance(
            engine::newCluster, plan -> engine.optimize(plan).run(), f, Shop.CALLS::get);
    conformance.checkMarkedCalc();
    conformance.checkExpand();

    assertThrows(
        AssertionError.class,
        new Conformance(
                engine::newCluster,
                plan -> engine.optimize(plan).run(),
                f,
                () -> 2 * Shop.CALLS.get())
            ::checkMarkedCalc);
  }

  @ParameterizedTest
  @EnumSource(names = {"IN_VOLCANO", "BEFORE_VOLCANO"})
  void aCallOnOneSideOfAJoinRunsOnceARow(Engine.Way way) throws SqlParseException {
    Engine engine = new Engine(Shop.schema(), way, true, false);
    Engine plain = new Engine(Shop.schema(), Engine.Way.NOT_AT_ALL, false, false);
    for (int customers : List.of(20, 0)) {
      String sql =
          "SELECT e.id, c.id FROM events e JOIN (SELECT id FROM customers WHERE id < %d) c ON f(e.ts) < c.id"
              .formatted(customers);
      List<String> expected = rows(plain.optimize(plain.convert(sql)));
      Physical plan = engine.optimize(engine.convert(sql));
      Shop.CALLS.set(0);
      assertEquals(expected, rows(plan));
      assertEquals(customers == 0 ? 0 : Shop.EVENTS, Shop.CALLS.get(), RelOptUtil.toString(plan));
    }
  }
}
