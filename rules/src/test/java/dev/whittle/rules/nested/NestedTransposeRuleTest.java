package dev.whittle.rules.nested;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.whittle.rules.WhittleRules;
import dev.whittle.rules.decision.Decisions;
import dev.whittle.rules.host.HostOperators;
import dev.whittle.rules.program.RuleChoice;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.plan.hep.HepPlanner;
import org.apache.calcite.plan.hep.HepProgram;
import org.apache.calcite.rel.RelCollations;
import org.apache.calcite.rel.RelDistributions;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.hint.HintPredicates;
import org.apache.calcite.rel.hint.HintStrategyTable;
import org.apache.calcite.rel.hint.RelHint;
import org.apache.calcite.rel.logical.LogicalProject;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.runtime.Hook;
import org.apache.calcite.sql.SqlBasicFunction;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.OperandTypes;
import org.apache.calcite.sql.type.ReturnTypes;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.tools.RelBuilder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Checks what the rules build, and each of their preconditions. */
class NestedTransposeRuleTest {
  private final RelBuilder b = RelBuilder.create(StructTables.config());
  private final List<String> decisions = new ArrayList<>();

  @Test
  void takesLeavesOfTheProjectTheFilterAndTheCondition() throws SQLException {
    assertPlan(
        """
        LogicalProject(NAME=[$0])
          LogicalFilter(condition=[IS NULL($2)])
            LogicalJoin(condition=[>($1, $3)], joinType=[left])
              LogicalProject(NESTED_NAME=[$1.NAME], NESTED_SCORE=[$1.SCORE])
                LogicalTableScan(table=[[L]])
              LogicalProject(INFO_CITY=[$1.CITY], INFO_GEO_LAT=[$1.GEO.LAT])
                LogicalTableScan(table=[[R]])
        """,
        prune(
            "SELECT l.nested.name FROM l LEFT JOIN r ON l.nested.score > r.info.geo.lat"
                + " WHERE r.info.city IS NULL"));
    assertDecided(
        "NestedJoinTransposeRule carries NESTED.NAME, NESTED.SCORE in place of NESTED;"
            + " carries INFO.CITY, INFO.GEO.LAT in place of INFO");
  }

  @Test
  void pathAbsorbsThePathsUnderIt() throws SQLException {
    assertPlan(
        """
        LogicalProject(GEO=[$1], LAT=[$1.LAT])
          LogicalJoin(condition=[true], joinType=[inner])
            LogicalProject(DUMMY=[0])
              LogicalTableScan(table=[[L]])
            LogicalProject(INFO_GEO=[$1.GEO])
              LogicalTableScan(table=[[R]])
        """,
        prune("SELECT r.info.geo, r.info.geo.lat FROM l, r"));
  }

  private static NestedTransposeRule keepingCities() {
    HostOperators host =
        new HostOperators() {
          @Override
          public String needsWhole(RelNode operator, RelDataType struct) {
            return struct.getFieldNames().contains("CITY") ? "is a key" : null;
          }
        };
    return NestedTransposeRule.Config.JOIN
        .withChoice(RuleChoice.DEFAULT.withOperators(host))
        .toRule();
  }

  @Test
  void hostKeepsAStructWhole() throws SQLException {
    NestedTransposeRule rule = keepingCities();
    HepPlanner planner = new HepPlanner(HepProgram.builder().addRuleInstance(rule).build());
    planner.setRoot(StructTables.converted("SELECT l.nested.name, r.info.city FROM l, r"));
    assertEquals(
        List.of("NESTED_NAME", "ID", "INFO"),
        planner.findBestExp().getInput(0).getRowType().getFieldNames().subList(0, 3));
  }

  @Test
  void rightSideOfANestedLoopJoinNeverEndsAsOneColumn() throws SQLException {
    String sql =
        "SELECT x.info.city, x.info.geo FROM (VALUES 1) FULL JOIN (SELECT info, v FROM r, d) x ON TRUE";
    NestedTransposeRule keeping = keepingCities();
    assertEquals(List.of("INFO", "V"), rightColumns(sql, keeping));
    assertEquals(
        List.of("INFO_CITY", "INFO_GEO"), rightColumns(sql, WhittleRules.NESTED_JOIN_TRANSPOSE));
  }

  private static List<String> rightColumns(String sql, RelOptRule rule) throws SQLException {
    HepPlanner planner = new HepPlanner(HepProgram.builder().addRuleInstance(rule).build());
    planner.setRoot(StructTables.converted(sql));
    return planner.findBestExp().getInput(0).getInput(1).getRowType().getFieldNames();
  }

  @Test
  void structUsedWholeStaysWhole() throws SQLException {
    assertDeclines(
        StructTables.converted("SELECT l.nested, l.nested.name, r.info IS NULL, r.info FROM l, r"),
        "NestedJoinTransposeRule NESTED is used whole");
  }

  @Test
  void leafOfNotNullStructBecomesNullableOnlyAboveThePadding() {
    b.scan("L").scan("D").join(JoinRelType.LEFT, b.equals(b.field(2, 0, "ID"), b.field(2, 1, "K")));
    Project pruned = (Project) prune(b.project(b.alias(leaf("V", "M", "A"), "A")).build());
    Join join = (Join) pruned.getInput();
    assertEquals("RecordType(INTEGER A) NOT NULL", fullType(pruned));
    assertEquals(
        "RecordType(INTEGER NOT NULL V_M_A, INTEGER NOT NULL K) NOT NULL",
        fullType(join.getRight()));
  }

  @Test
  void leafNeverTakesTheNameOfAColumn() throws SQLException {
    RelNode pruned =
        prune(
            "SELECT x.v.id, x.\"v_id\" FROM (SELECT v, k AS \"v_id\" FROM d) x"
                + " JOIN (VALUES 1) y (n) ON TRUE");
    assertEquals(
        List.of("V_ID0", "v_id"), pruned.getInput(0).getInput(0).getRowType().getFieldNames());
  }

  @Test
  void aggregateKeepsTheNamesOfItsKeys() {
    b.scan("L").scan("R");
    b.join(JoinRelType.INNER, b.literal(true));
    RelNode join = b.peek();
    RelNode aggregate = b.aggregate(b.groupKey(2), b.countStar("C")).build();
    RelNode pruned = prune(aggregate.copy(aggregate.getTraitSet(), List.of(join)));
    assertEquals(List.of("ID0", "C"), pruned.getRowType().getFieldNames());
    assertDecided(
        "NestedJoinTransposeRule drops NESTED, which is not read; drops INFO, which is not read");
  }

  @ParameterizedTest
  @EnumSource(names = {"SEMI", "ANTI"})
  void semiAndAntiJoinsHaveTheirOwnRule(JoinRelType type) {
    b.scan("L").scan("D");
    b.join(type, b.equals(b.field(2, 0, "ID"), b.dot(b.field(2, 1, "V"), "ID")));
    RelNode rel = b.project(b.alias(leaf("NESTED", "NAME"), "NAME")).build();

    assertSame(rel, prune(rel, rule -> rule != WhittleRules.NESTED_SEMI_JOIN_TRANSPOSE));
    assertDecided("NestedJoinTransposeRule leaves " + type.lowerName + " joins alone");
    assertPlan(
        """
        LogicalProject(NAME=[$1])
          LogicalJoin(condition=[=($0, $2)], joinType=[%s])
            LogicalProject(ID=[$0], NESTED_NAME=[$1.NAME])
              LogicalTableScan(table=[[L]])
            LogicalProject(V_ID=[$0.ID])
              LogicalTableScan(table=[[D]])
        """
            .formatted(type.lowerName),
        prune(rel));
  }

  @Test
  void joinRuleCanBeSwitchedOff() throws SQLException {
    RelNode rel = StructTables.converted("SELECT l.nested.name FROM l JOIN r ON l.id = r.id");
    assertSame(rel, prune(rel, rule -> rule != WhittleRules.NESTED_JOIN_TRANSPOSE));
  }

  @Test
  void callInALowerProjectIsNeitherCopiedNorMoved() throws SQLException {
    assertPlan(
        """
        LogicalProject(NAME=[$0], EXPR$1=[+($1, $1)])
          LogicalFilter(condition=[>($1, 0)])
            LogicalProject(NESTED_NAME=[$1.NAME], X=[RAND_INTEGER(9)])
              LogicalTableScan(table=[[L]])
        """,
        prune(
            "SELECT y.nested.name, x + x FROM (SELECT nested, RAND_INTEGER(9) AS x FROM l) y"
                + " WHERE x > 0"));
  }

  @Test
  void computedStructStaysWhole() {
    RexNode either =
        b.scan("D")
            .call(
                SqlStdOperatorTable.ITEM,
                b.call(
                    SqlStdOperatorTable.ARRAY_VALUE_CONSTRUCTOR,
                    pair(b.field("K")),
                    pair(b.literal(0))),
                b.field("K"));
    b.project(b.alias(either, "S")).filter(b.equals(b.dot(b.field("S"), 0), b.literal(1)));
    assertDeclines(
        b.project(b.dot(b.field("S"), 0)).build(), "NestedProjectTransposeRule S is computed");
  }

  @Test
  void structMadeByChanceStaysWhole() {
    SqlOperator chance =
        SqlBasicFunction.create("CHANCE", ReturnTypes.INTEGER, OperandTypes.NILADIC)
            .withDeterministic(false);
    b.scan("D").project(b.alias(pair(b.call(chance)), "S"), b.field("K"));
    b.filter(b.greaterThan(b.field("K"), b.literal(1)));
    b.values(new String[] {"N"}, 1, 2).join(JoinRelType.INNER, b.literal(true));
    assertDeclines(
        b.project(b.dot(b.field("S"), 0), b.dot(b.field("S"), 1)).build(),
        "NestedJoinTransposeRule S is made by a non-deterministic call");
  }

  @Test
  void variableOfASubQueryFollowsTheRow() throws SQLException {
    assertPlan(
        """
        LogicalProject(NAME=[$0])
          LogicalFilter(condition=[EXISTS({
        LogicalFilter(condition=[=($0, $cor0.INFO_GEO_LAT)])
          LogicalValues(tuples=[[{ 1 }]])
        })], variablesSet=[[$cor0]])
            LogicalJoin(condition=[true], joinType=[inner])
              LogicalProject(NESTED_NAME=[$1.NAME])
                LogicalTableScan(table=[[L]])
              LogicalProject(INFO_GEO_LAT=[$1.GEO.LAT])
                LogicalTableScan(table=[[R]])
        """,
        prune(
            "SELECT l.nested.name FROM l, r"
                + " WHERE EXISTS (SELECT 1 FROM (VALUES 1) v (k) WHERE k = r.info.geo.lat)"));
  }

  @Test
  void undeclaredVariableKeepsTheRowAsItIs() throws SQLException {
    Project declared =
        (Project)
            StructTables.converted(
                "SELECT l.nested.name, (SELECT 1 FROM (VALUES 1) v (k) WHERE k = r.id) FROM l, r");
    assertDeclines(
        LogicalProject.create(
            declared.getInput(),
            List.of(),
            declared.getProjects(),
            declared.getRowType(),
            Set.of()),
        "NestedJoinTransposeRule a correlated sub-query reads the row by position");
  }

  @Test
  void operandOfAPlainSubQueryIsALeaf() throws SQLException {
    prune("SELECT 1 FROM l, (VALUES 1) WHERE l.nested.score IN (SELECT k FROM d)");
    assertDecided("NestedJoinTransposeRule carries NESTED.SCORE in place of NESTED");
  }

  @Test
  void unionThatComparesRowsIsLeftAlone() throws SQLException {
    assertDeclines(
        StructTables.converted("SELECT u.v.id FROM (SELECT * FROM d UNION SELECT * FROM d) u"),
        "NestedUnionTransposeRule UNION compares whole rows");
  }

  @Test
  void unionOfDifferentStructsIsLeftAlone() {
    b.scan("L").scan("W").union(true);
    assertDeclines(
        b.project(leaf("NESTED", "SCORE")).build(),
        "NestedUnionTransposeRule NESTED differs in type between the inputs");
  }

  @Test
  void unknownOperatorIsOpaque() {
    b.scan("L").scan("R").join(JoinRelType.INNER, b.literal(true));
    RelNode rel =
        b.sortExchange(RelDistributions.SINGLETON, RelCollations.EMPTY)
            .project(leaf("INFO", "CITY"))
            .build();
    assertSame(rel, prune(rel));
  }

  @Test
  void hintsStayOnTheirOperators() {
    b.getCluster()
        .setHintStrategies(
            HintStrategyTable.builder()
                .hintStrategy("HASH", HintPredicates.JOIN)
                .hintStrategy("RESOURCE", HintPredicates.SET_VAR)
                .build());
    RelHint hash = RelHint.builder("HASH").build();
    RelHint resource = RelHint.builder("RESOURCE").build();
    b.scan("L").scan("R").join(JoinRelType.INNER, b.literal(true)).hints(hash);
    Project pruned = (Project) prune(b.project(leaf("INFO", "CITY")).hints(resource).build());
    assertDecided(
        "NestedJoinTransposeRule drops NESTED, which is not read;"
            + " carries INFO.CITY in place of INFO");
    assertEquals(List.of(resource), pruned.getHints());
    assertEquals(List.of(hash), ((Join) pruned.getInput()).getHints());
  }

  @Test
  void planWithoutStructsIsReturnedAsItIs() throws SQLException {
    RelNode rel = StructTables.converted("SELECT a FROM (VALUES 1) x (a), (VALUES 2) y (b)");
    assertSame(rel, prune(rel));
    assertEquals(List.of(), decisions);
  }

  private RexNode leaf(String column, String... fields) {
    RexNode node = b.field(column);
    for (String field : fields) {
      node = b.dot(node, field);
    }
    return node;
  }

  private RexNode pair(RexNode value) {
    return b.call(SqlStdOperatorTable.ROW, value, b.cast(value, SqlTypeName.BIGINT));
  }

  private RelNode prune(String sql) throws SQLException {
    return prune(StructTables.converted(sql));
  }

  private RelNode prune(RelNode rel) {
    return prune(rel, rule -> true);
  }

  private RelNode prune(RelNode rel, Predicate<RelOptRule> enabled) {
    try (Hook.Closeable ignored =
        Decisions.listen(decision -> decisions.add(decision.rule() + " " + decision.words()))) {
      RelNode pruned =
          NestedFields.prune(rel, StructTables.RULES.stream().filter(enabled).toList());
      assertEquals(fullType(rel), fullType(pruned));
      return pruned;
    }
  }

  private void assertDeclines(RelNode rel, String decision) {
    RelNode pruned = prune(rel);
    assertSame(rel, pruned, () -> RelOptUtil.toString(pruned));
    assertDecided(decision);
  }

  private void assertDecided(String decision) {
    assertTrue(decisions.contains(decision), decisions::toString);
  }

  private static void assertPlan(String expected, RelNode rel) {
    assertEquals(expected.lines().toList(), RelOptUtil.toString(rel).lines().toList());
  }

  private static String fullType(RelNode rel) {
    return rel.getRowType().getFullTypeString();
  }
}
