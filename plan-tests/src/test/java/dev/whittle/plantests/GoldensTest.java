package dev.whittle.plantests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.whittle.fixture.Fixtures;
import dev.whittle.fixture.Functions;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.calcite.adapter.enumerable.EnumerableConvention;
import org.apache.calcite.adapter.enumerable.EnumerableRules;
import org.apache.calcite.plan.MulticastRelOptListener;
import org.apache.calcite.plan.RelOptPlanner;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.plan.RelOptRuleCall;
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
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.runtime.Hook;
import org.apache.calcite.schema.Table;
import org.apache.calcite.schema.impl.AbstractTable;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.tools.RelBuilder;
import org.junit.jupiter.api.DynamicContainer;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests the kit with Calcite's rules and with wrong ones. No Whittle rule takes part. */
class GoldensTest {
  private static final String FILTERED = "SELECT a FROM t WHERE F(a) > 980";
  private static final String DIFF =
      """
      ```diff
        Project A
      -   Filter F(A) > 980
      +   Calc A, B, C, Z where F(A) > 980
            Scan T
      ```
      """;

  @TempDir Path folder;

  @TestFactory
  Stream<DynamicNode> stockRules() {
    return Goldens.in(Path.of("src/test/resources/stock-goldens"))
        .schema(Fixtures::addTo)
        .rules(CoreRules.FILTER_INTO_JOIN, CoreRules.PROJECT_MERGE)
        .plan("two projects", GoldensTest::twoProjects)
        .calls(Functions::calls, Functions::reset)
        .demandCoverage()
        .tests();
  }

  @Test
  void aCaseThatHoldsPasses() throws IOException {
    write(golden(FILTERED, "fires: FilterToCalcRule", "calls: F 100 -> 100") + "\n" + DIFF);
    assertEquals(List.of(), failures(kit()));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          fire: FilterToCalcRule         | :8: cannot read the bullet
          fires FilterToCalcRule         | :8: cannot read the bullet
          fires:                         | :8: cannot read the bullet
          fires: FilterToCalc            | :8: no rule "FilterToCalc"; the rules are [Filter
          fires: CoreRules.NO_SUCH       | :8: Calcite has no CoreRules.NO_SUCH
          declines: CoreRules.CALC_MERGE | :8: CoreRules.CALC_MERGE does not run here
          declines: FilterToCalcRule     | :8: FilterToCalcRule fired
          declines: FilterToCalcRule, no | :8: FilterToCalcRule did not say "no"
          calls: F 100 => 1              | :8: expected "calls: FUNCTION BEFORE -> AFTER"
          calls: F 100 -> 1              | :8: measured F 100 -> 100
          rows: unchecked                | :8: expected "rows: unchecked, WHY"
          plan: p                        | :1: a case needs either a sql block or
          """)
  void aWrongBulletFailsEvenInAnUpdate(String bullet, String message) throws IOException {
    String text = golden(FILTERED, "fires: FilterToCalcRule", bullet);
    write(text);
    assertFails(kit().mode(UpdateMode.UPDATE), message);
    assertEquals(text, read());
  }

  @Test
  void whatOnlyLooksLikeACaseIsAnError() throws IOException {
    write(golden(FILTERED, "fires: FilterToCalcRule") + "-calls: F 1 -> 1\n");
    assertFails(kit(), ":8: \"-calls: F 1 -> 1\" is not a bullet");
    write(golden(FILTERED));
    assertFails(kit(), ":1: a case needs a \"fires:\"");
    write(golden(FILTERED, "fires: FilterToCalcRule").replace("## ", "# "));
    assertFails(kit(), ":7: cannot read the bullet");
    write("## Open\n```sql\nVALUES 1\n");
    assertFails(kit(), ":2: this block is never closed");
    write("");
    assertFails(kit(), ":1: no cases");
  }

  @Test
  void anEmptyFolderIsAnError() {
    assertThrows(IllegalArgumentException.class, () -> kit().tests());
  }

  @Test
  void badSqlIsReportedAtItsLine() throws IOException {
    write(golden("SELECT nope FROM t", "fires: FilterToCalcRule"));
    assertFails(kit(), ":3: the query is not valid: From line 4, column 8");
  }

  @Test
  void aStaleDiffShowsItsLineAndHowToUpdate() throws IOException {
    write(golden(FILTERED, "fires: FilterToCalcRule") + "\n" + DIFF.replace("Calc A, B", "Calc B"));
    assertFails(kit(), ":12: the diff is out of date");
    assertTrue(failures(kit()).get(0).endsWith("mvn test -Dgoldens.update"));
  }

  @Test
  void anUpdateRewritesOnlyTheDiffs() throws IOException {
    String head = golden(FILTERED + ";", "fires: FilterToCalcRule");
    String stale = "\n```diff\nold\n```\n";
    String prose = "\nSome prose, é.  \n\n";
    write(windows(head + prose + head + stale + prose + head.strip()));
    assertEquals(List.of(), failures(kit().mode(UpdateMode.UPDATE)));
    String updated = head + "\n" + DIFF;
    assertEquals(windows(updated + prose + updated + prose + updated), read());
    assertEquals(List.of(), failures(kit()));
  }

  @Test
  void anUpdateKeepsOldMacLineEndsAndNoBreakSpaces() throws IOException {
    String head =
        golden(FILTERED, "fires: FilterToCalcRule").replaceAll("(?m)^(##|-) ", "$1\u00a0");
    write(head.replace('\n', '\r'));
    assertEquals(List.of(), failures(kit().mode(UpdateMode.UPDATE)));
    assertEquals((head + "\n" + DIFF).replace('\n', '\r'), read());
  }

  @Test
  void aNoBreakSpaceInAQueryIsNamed() throws IOException {
    write(golden(FILTERED.replace(' ', '\u00a0'), "fires: FilterToCalcRule"));
    assertFails(kit(), ":3: the query is not valid (it has a no-break space, U+00A0)");
  }

  @Test
  void anExtensionInCapitalsDoesNotHideAFile() throws IOException {
    write(golden(FILTERED, "fires: FilterToCalcRule") + DIFF);
    Files.writeString(folder.resolve("more.MD"), golden(FILTERED, "declines: FilterToCalcRule"));
    assertEquals(1, failures(kit()).size());
  }

  @Test
  void anUpdateCannotApproveARuleThatStoppedFiring() throws IOException {
    write(golden("SELECT a FROM t", "fires: FilterToCalcRule"));
    assertFails(kit().mode(UpdateMode.UPDATE), ":7: FilterToCalcRule did not fire");
  }

  @Test
  void anUpdateIsRefusedOnABuildServer() throws IOException {
    write(golden(FILTERED, "fires: FilterToCalcRule"));
    assertFails(kit().mode(UpdateMode.of("true", "true")), ":1: -Dgoldens.update is refused");
    assertEquals(UpdateMode.UPDATE, UpdateMode.of("", null));
    assertEquals(UpdateMode.CHECK, UpdateMode.of(null, "true"));
  }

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

  @Test
  void aCaseSetsTheMatchLimitAndOrder() throws IOException {
    String query = "SELECT t.a FROM t JOIN n ON t.a = n.id JOIN l ON t.b = l.id";
    String rule = "CoreRules.JOIN_COMMUTE";
    write(golden(query, "rules: " + rule, "fires: " + rule));
    assertFails(base(), ":1: the rules do not settle");
    List<String> plans = new ArrayList<>();
    for (String order : List.of("top down", "BOTTOM_UP")) {
      write(golden(query, "rules: " + rule, "fires: " + rule, "limit: 1", "order: " + order));
      assertEquals(List.of(), failures(base().mode(UpdateMode.UPDATE)));
      plans.add(read().replaceAll("(?s).*```diff", ""));
    }
    assertNotEquals(plans.get(0), plans.get(1));
  }

  @ParameterizedTest
  @CsvSource({
    "none, Subquery",
    "expand, Correlate",
    "'expand, decorrelate', Join",
    "trim, Project A\\R"
  })
  void aCaseSetsTheConvertersSteps(String steps, String expected) throws IOException {
    write(
        golden(
            "SELECT a FROM t WHERE EXISTS (SELECT 1 FROM n WHERE id = a)",
            "rules: CoreRules.CALC_MERGE",
            "declines: CoreRules.CALC_MERGE",
            "converter: " + steps));
    assertEquals(List.of(), failures(base().mode(UpdateMode.UPDATE)));
    assertTrue(Pattern.compile(expected).matcher(read()).find(), read());
  }

  @Test
  void aHintReachesTheRule() throws IOException {
    write(golden("SELECT /*+ index(k) */ a FROM t", "fires: Wrong"));
    UnaryOperator<RelNode> dropsHints = rel -> ((Project) rel).withHints(List.of());
    List<Object> hints = new ArrayList<>();
    failures(
        base()
            .rules(
                new Wrong(
                    Project.class,
                    rel ->
                        hints.addAll(((Project) rel).getHints()) ? dropsHints.apply(rel) : rel)));
    assertEquals("[INDEX inheritPath:[] options:[K]]", hints.get(0).toString());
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
  void aReasonComesFromTheTrace() throws IOException {
    write(golden("SELECT a FROM t", "declines: FilterToCalcRule, no\n  filter, at all"));
    Goldens kit =
        kit()
            .trace(
                log -> {
                  log.declined("FilterToCalcRule", "there is no filter, at all, here");
                  return () -> {};
                });
    assertEquals(List.of(), failures(kit.mode(UpdateMode.UPDATE)));
  }

  @Test
  void coverageNamesWhatIsMissing() throws IOException {
    write(golden(FILTERED, "fires: FilterToCalcRule") + "\n" + DIFF);
    assertEquals(
        List.of(folder + ": no case says \"declines: FilterToCalcRule\""),
        failures(kit().demandCoverage()));
  }

  private static RelNode twoProjects(RelBuilder builder) {
    RelBuilder b = builder.transform(config -> config.withBloat(-1));
    return b.scan("T").project(b.field("A"), b.field("B")).project(b.field("B")).build();
  }

  private Goldens base() {
    return Goldens.in(folder)
        .schema(Fixtures::addTo)
        .calls(Functions::calls, Functions::reset)
        .mode(UpdateMode.CHECK);
  }

  private Goldens kit() {
    return base().rules(CoreRules.FILTER_TO_CALC);
  }

  private static String golden(String sql, String... bullets) {
    StringBuilder text = new StringBuilder("## A case\n\n```sql\n" + sql + "\n```\n\n");
    Stream.of(bullets).forEach(bullet -> text.append("- ").append(bullet).append('\n'));
    return text.toString();
  }

  private static String windows(String text) {
    return "\uFEFF" + text.replace("\n", "\r\n");
  }

  private void write(String text) throws IOException {
    Files.writeString(folder.resolve("my cases.md"), text);
  }

  private String read() throws IOException {
    return Files.readString(folder.resolve("my cases.md"));
  }

  private void assertFails(Goldens kit, String start) {
    List<String> failures = failures(kit);
    assertEquals(1, failures.size(), failures::toString);
    assertTrue(
        failures.get(0).startsWith(folder + File.separator + "my cases.md" + start),
        failures.get(0));
  }

  static List<String> failures(Goldens kit) {
    List<String> failures = new ArrayList<>();
    kit.tests().forEach(node -> run(node, failures));
    return failures;
  }

  private static void run(DynamicNode node, List<String> failures) {
    if (node instanceof DynamicContainer container) {
      container.getChildren().forEach(child -> run(child, failures));
      return;
    }
    try {
      ((DynamicTest) node).getExecutable().execute();
    } catch (AssertionError e) {
      failures.add(e.getMessage());
    } catch (Throwable e) {
      throw new IllegalStateException(e);
    }
  }

  /** A rule that makes any change that it is told to. */
  private static final class Wrong extends RelOptRule {
    private final UnaryOperator<RelNode> change;

    @SuppressWarnings("deprecation")
    Wrong(Class<? extends RelNode> operator, UnaryOperator<RelNode> change) {
      super(operand(operator, any()), "Wrong");
      this.change = change;
    }

    @Override
    public void onMatch(RelOptRuleCall call) {
      call.transformTo(change.apply(call.rel(0)));
    }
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
  void aNotationShowsTheClassesOfAPhysicalPlan() throws IOException {
    write(
        golden(
            "SELECT a FROM t WHERE a IS NULL",
            "rules: PruneEmptyRules.FILTER_INSTANCE",
            "notation: qualified",
            "convention: ENUMERABLE",
            "rows: unchecked, no row has a NULL",
            "fires: EnumerableRules.ENUMERABLE_FILTER_RULE"));
    assertEquals(
        List.of(),
        failures(
            base()
                .convention(EnumerableConvention.INSTANCE, EnumerableRules.rules())
                .mode(UpdateMode.UPDATE)));
    assertTrue(read().contains("class: EnumerableFilter"), read());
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
}
