package dev.whittle.plantests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.whittle.fixture.Fixtures;
import dev.whittle.fixture.Functions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.calcite.adapter.enumerable.EnumerableConvention;
import org.apache.calcite.adapter.enumerable.EnumerableRules;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.rules.CoreRules;
import org.apache.calcite.tools.RelBuilder;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests how the kit reads, sets up and updates a case. No Whittle rule takes part. */
class GoldensTest extends GoldenFolder {
  private static final String DIFF =
      """
      ```diff
        Project A
      -   Filter F(A) > 980
      +   Calc A, B, C, Z where F(A) > 980
            Scan T
      ```
      """;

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
}
