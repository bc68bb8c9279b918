package dev.whittle.plantests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.apache.calcite.plan.MulticastRelOptListener;
import org.apache.calcite.plan.RelOptPlanner;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.RelFactories;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.logical.LogicalFilter;
import org.apache.calcite.rel.logical.LogicalProject;
import org.apache.calcite.rel.rules.CoreRules;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexSubQuery;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.runtime.Hook;
import org.apache.calcite.schema.Table;
import org.apache.calcite.schema.impl.AbstractTable;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.junit.jupiter.api.Test;

/** Tests what the kit checks of a plan, with wrong rules. */
class ChecksTest extends GoldenFolder {
  @Test
  void aWrongRuleIsCaughtByItsRows() throws IOException {
    write(golden(FILTERED, "fires: Wrong"));
    assertFails(
        base().rules(new Wrong(Filter.class, filter -> filter.getInput(0))).mode(UpdateMode.UPDATE),
        ":1: the rows changed on these rows:\nINSERT INTO T (A, B, C, Z) VALUES\n");
    assertFails(
        base().ownRowsOnly().rules(new Wrong(Filter.class, filter -> filter.getInput(0))),
        ":1: the rows changed on the tables' own rows:\nbefore: [[100], [99]]\n after: [[1], [10], ");
  }

  @Test
  void aLostOrderIsCaught() throws IOException {
    write(golden("SELECT a FROM t ORDER BY a DESC", "fires: Wrong"));
    assertFails(
        kit().rules(new Wrong(Sort.class, sort -> sort.getInput(0))),
        ":1: the order of the rows changed");
  }

  @Test
  void aNewErrorIsCaughtEvenIfTheRowsAreUnchecked() throws IOException {
    write(golden("SELECT a / z FROM t WHERE z > 0", "fires: Wrong", "rows: unchecked, a test"));
    assertFails(
        base().rules(new Wrong(Filter.class, filter -> filter.getInput(0))),
        ":1: the plan runs before the rules and fails after");
  }

  @Test
  void aPlanThatNeverRanDoesNotPassForChecked() throws IOException {
    write(golden("SELECT a / z FROM t", "declines: FilterToCalcRule"));
    assertFails(kit(), ":1: without \"- rows: unchecked, WHY\", the plan must run");
  }

  @Test
  void aJoinWithASideThatHasNoRowsRuns() throws IOException {
    write(
        golden(
            "SELECT x.a, t.b FROM (SELECT a FROM t WHERE a = 2 AND a > 9) AS x RIGHT JOIN t ON x.a = t.a",
            "declines: CoreRules.CALC_MERGE",
            "rules: CoreRules.CALC_MERGE"));
    assertEquals(List.of(), failures(base().mode(UpdateMode.UPDATE)));
  }

  @Test
  void aRenamedColumnIsCaught() throws IOException {
    write(golden("SELECT a FROM t", "declines: FilterToCalcRule"));
    assertFails(
        kit()
            .program(
                (planner, rel, traits, materializations, lattices) ->
                    LogicalProject.create(
                        rel.getInput(0),
                        List.of(),
                        ((Project) rel).getProjects(),
                        List.of("X"),
                        Set.of())),
        ":1: the row type changed");
  }

  @Test
  void aProgramThatDoesNotSettleIsCaught() throws IOException {
    write(golden("SELECT a FROM t", "declines: FilterToCalcRule"));
    assertFails(
        kit()
            .program(
                (planner, rel, traits, materializations, lattices) ->
                    LogicalFilter.create(rel, rel.getCluster().getRexBuilder().makeLiteral(true))),
        ":1: a second run changed the plan again");
  }

  @Test
  void aRuleThatNeverStopsIsCaught() throws IOException {
    write(golden(FILTERED, "fires: Wrong"));
    UnaryOperator<RelNode> negate =
        rel -> LogicalFilter.create(rel.getInput(0), RexUtil.not(((Filter) rel).getCondition()));
    assertFails(base().rules(new Wrong(Filter.class, negate)), ":1: the rules do not settle");
  }

  @Test
  void anExpressionThatKeepsDoublingIsCaught() throws IOException {
    write(golden(FILTERED, "fires: Wrong"));
    UnaryOperator<RelNode> doubles =
        rel -> {
          RexNode test = RexUtil.not(((Filter) rel).getCondition());
          return LogicalFilter.create(
              rel.getInput(0),
              rel.getCluster().getRexBuilder().makeCall(SqlStdOperatorTable.EQUALS, test, test));
        };
    assertFails(
        base().rules(new Wrong(Filter.class, doubles)),
        ":1: the rules failed: java.lang.IllegalStateException: Wrong has grown an operator");
  }

  /** A rule that every plan of the runner has too would make its mistake on both sides. */
  @Test
  void thePlanBeforeRunsWithoutCalcitesOptionalRules() throws IOException {
    write(
        golden(
            "SELECT b, COUNT(DISTINCT c), SUM(a), GROUPING(b) FROM t WHERE c > 1 GROUP BY ROLLUP (b)",
            "declines: CoreRules.CALC_MERGE",
            "rules: CoreRules.CALC_MERGE"));
    List<String> fired = new ArrayList<>();
    Consumer<RelOptPlanner> watch =
        planner ->
            planner.addListener(
                new MulticastRelOptListener() {
                  @Override
                  public void ruleProductionSucceeded(RuleProductionEvent event) {
                    fired.add(event.getRuleCall().getRule().getClass().getName());
                  }
                });
    try (Hook.Closeable hook = Hook.PLANNER.addThread(watch)) {
      assertEquals(List.of(), failures(base().mode(UpdateMode.UPDATE)));
    }
    assertTrue(fired.contains("org.apache.calcite.adapter.enumerable.EnumerableAggregateRule"));
    assertEquals(
        List.of(), fired.stream().filter(rule -> rule.contains(".rel.rules.")).distinct().toList());
  }

  @Test
  void aCheckIsSwitchedOffWithAReason() throws IOException {
    Goldens renames =
        base()
            .mode(UpdateMode.UPDATE)
            .program(
                (planner, rel, traits, views, lattices) ->
                    LogicalProject.create(
                        rel,
                        List.of(),
                        List.of(RexInputRef.of(0, rel.getRowType())),
                        List.of("other"),
                        Set.of()))
            .rules(CoreRules.FILTER_TO_CALC);
    String declines = "declines: FilterToCalcRule";
    write(golden(FILTERED, declines));
    assertFails(renames, ":1: the row type changed");
    write(golden(FILTERED, declines, "unchecked: names"));
    assertFails(renames, ":8: expected \"unchecked: CHECK, WHY\"");
    write(golden(FILTERED, declines, "unchecked: names, it renames"));
    assertFails(renames, ":1: a second run changed");
    write(
        golden(
            FILTERED,
            declines,
            "unchecked: names, it renames",
            "unchecked: second run, it always adds"));
    assertEquals(List.of(), failures(renames));
  }

  @Test
  void aSchemaAloneCatchesAWrongRule() throws IOException {
    Table noData =
        new AbstractTable() {
          @Override
          public RelDataType getRowType(RelDataTypeFactory types) {
            return types.builder().add("X", SqlTypeName.INTEGER).build();
          }
        };
    UnaryOperator<RelNode> offByOne =
        rel ->
            RelFactories.LOGICAL_BUILDER
                .create(rel.getCluster(), null)
                .push(rel.getInput(0))
                .let(b -> b.filter(b.greaterThanOrEqual(b.field(0), b.literal(4711))))
                .build();
    write(golden("SELECT DISTINCT x FROM u WHERE x > 4711", "fires: Wrong"));
    Goldens kit =
        base()
            .schema(root -> root.add("U", noData))
            .generateRows()
            .rules(
                new Wrong(
                    Filter.class,
                    rel -> rel.toString().contains(">=") ? rel : offByOne.apply(rel)));
    assertFails(kit, ":1: the rows changed on these rows:\nINSERT INTO U (X) VALUES\n  (4711);\n");
    assertFails(
        kit.ownRowsOnly(), ":1: without \"- rows: unchecked, WHY\", each table must have data");
  }

  @Test
  void aSubQueryThatARuleHasMadeRuns() throws IOException {
    write(golden(FILTERED, "fires: Wrong"));
    UnaryOperator<RelNode> addsExists =
        rel ->
            rel.toString().contains("EXISTS")
                ? rel
                : LogicalFilter.create(
                    rel.getInput(0),
                    rel.getCluster()
                        .getRexBuilder()
                        .makeCall(
                            SqlStdOperatorTable.AND,
                            ((Filter) rel).getCondition(),
                            RexSubQuery.exists(rel.getInput(0))));
    assertEquals(
        List.of(),
        failures(base().rules(new Wrong(Filter.class, addsExists)).mode(UpdateMode.UPDATE)));
  }
}
