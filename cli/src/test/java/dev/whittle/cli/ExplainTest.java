package dev.whittle.cli;

import static java.util.stream.Collectors.toSet;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.whittle.cli.engine.RuleNames;
import dev.whittle.rules.WhittleRules;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.stream.StreamSupport;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.plan.RelOptRuleCall;
import org.apache.calcite.rel.core.Filter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ExplainTest {
  private static final String SHARED =
      "SELECT parse_ts(ts) AS t FROM events WHERE parse_ts(ts) > 0";
  private static final String JOINED =
      """
      SELECT c.profile.tier, parse_ts(ts) AS t FROM events e
      JOIN customers c ON e.customer_id = c.id
      WHERE channel = 'app' AND (parse_ts(ts) > 9 OR parse_ts(ts) < 5)""";
  private static final String HOSTILE =
      "SELECT '</pre><script>```&' AS \"<b>*x*\", parse_ts('<i>' || ts) AS t FROM events"
          + " WHERE parse_ts('<i>' || ts) > 0; SELECT \"<u>\" FROM events";

  @ParameterizedTest
  @ValueSource(strings = {"physical", "logical"})
  void eachRuleThatFiresHasAStepThatChangesThePlan(String plan) throws IOException {
    String script =
        JOINED
            + "; SELECT COUNT(DISTINCT parse_ts(ts)), COUNT(DISTINCT id) FROM events"
            + " GROUP BY ROLLUP (channel);"
            + " SELECT n FROM events MATCH_RECOGNIZE (ORDER BY id MEASURES COUNT(*) AS n, a.ts AS t"
            + " PATTERN (a+) DEFINE a AS id > 1 AND SUM(a.id) < 9)";
    for (JsonNode query : Outcome.json(script, "--steps", "--plan", plan)) {
      Set<String> fired =
          StreamSupport.stream(query.get("decisions").spliterator(), false)
              .filter(decision -> decision.get("fired").asBoolean())
              .map(decision -> decision.get("rule").asText())
              .collect(toSet());
      assertFalse(fired.isEmpty());
      assertEquals(fired, Set.copyOf(query.get("steps").findValuesAsText("rule")));
      for (JsonNode step : query.get("steps")) {
        assertTrue(step.get("changed").asBoolean(), step::toString);
        assertFalse(step.toString().matches(".*(BARRIER|Barrier|Pending).*"), step::toString);
      }
    }
  }

  @Test
  void logicalStepsLeadFromTheFirstPlanToTheLast() throws IOException {
    JsonNode query = Outcome.json(JOINED, "--steps", "--plan", "logical").get(0);
    JsonNode plan = query.get("before");
    for (JsonNode step : query.get("steps")) {
      assertEquals(plan, step.get("before"));
      plan = step.get("after");
    }
    assertEquals(query.get("after"), plan);
  }

  @Test
  void anErrorInALogicalPlanKeepsItsPlace() {
    assertEquals(
        "<stdin>:2:6: Object 'nope' not found\n",
        Outcome.piping("SELECT *\nFROM nope", "explain", "--plan", "logical").err());
  }

  @Test
  void calcitesNotationHasItsNumbers() {
    String out =
        Outcome.piping(SHARED, "explain", "--plan", "logical", "--notation", "calcite").out();
    assertTrue(out.contains("\n- LogicalProject(t=[parse_ts($3)])\n"), out);
  }

  @Test
  void colourIsOffWithoutATerminal() {
    assertFalse(Outcome.piping(SHARED, "explain").out().contains("\u001b"));
    assertTrue(
        Outcome.piping(SHARED, "explain", "--color", "always").out().contains("\u001b[32m+"));
  }

  @Test
  void namesAndLiteralsStayTextInHtml() {
    String page = Outcome.piping(HOSTILE, "explain", "--format", "html", "--steps").out();
    for (String tag : List.of("script", "u", "b>*x*", "i")) {
      assertFalse(page.contains("<" + tag + (tag.contains(">") ? "" : ">")), tag);
      assertTrue(page.contains("&lt;" + tag.replace(">", "&gt;")), tag);
    }
    assertTrue(page.endsWith("</html>\n"));
  }

  @Test
  void namesAndLiteralsStayTextInMarkdown() {
    String text = Outcome.piping(HOSTILE, "explain", "--format", "markdown").out();
    assertTrue(text.startsWith("### \\<stdin\\>:1\n\n````sql\n"), text);
    assertTrue(text.contains("\n````diff\n"), text);
    assertTrue(text.contains(": `parse_ts('<i>' || ts)` runs once a row\n"), text);
    assertTrue(text.endsWith("**Fails:** Column '\\<u\\>' not found in any table\n\n"), text);
  }

  @Test
  void aFailedStatementIsInTheJson() throws IOException {
    JsonNode statements = Outcome.json("SELECT nope FROM events;\nSELECT '東京\"' AS a");
    assertEquals("Column 'nope' not found in any table", statements.at("/0/error").asText());
    assertEquals("Values ('東京\"') as a", statements.at("/1/after/lines/0").asText());
    assertEquals(2, statements.at("/1/line").asInt());
  }

  @Test
  void everyRuleIsListedWithADescription() {
    List<String> lines = Outcome.of("rules").out().lines().toList();
    List<String> names = RuleNames.ofWhittle();
    assertEquals(WhittleRules.catalogue().size(), lines.size());
    for (int i = 0; i < lines.size(); i++) {
      assertTrue(
          lines.get(i).matches(names.get(i) + " +(on |off)  \\S[^\\[]+"),
          "docs/rules.md needs a row for " + lines.get(i));
    }
  }

  @Test
  void oneRuleCanBeEnabledAlone() throws IOException {
    JsonNode query =
        Outcome.json(
                JOINED.replace("< 5", "< e.id"), "--disable", "all", "--enable", "CalcMarkRule")
            .get(0);
    assertEquals(Set.of("CalcMarkRule"), Set.copyOf(query.findValuesAsText("rule")));
  }

  @Test
  void theStackingRuleTakesThePlaceOfMarks() throws IOException {
    JsonNode query = Outcome.json(SHARED, "--plan", "logical", "--enable", "CalcStackRule").get(0);
    assertEquals(List.of("CalcStackRule"), query.findValuesAsText("rule"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          --disable=CalcMrakRule          | no rule 'CalcMrakRule'; did you mean CalcMarkRule?
          --enable=calc_mark              | no rule 'calc_mark'; did you mean CalcMarkRule?
          --enable=FilterMergeRule        | did you mean CoreRules.FILTER_MERGE?
          --enable=CoreRules.FILTER_MERG  | did you mean CoreRules.FILTER_MERGE?
          --disable=zebra                 | --disable takes all, or names from `whittle rules`
          --enable=com.acme.Zebra         | needs its full class name and --classpath
          --enable=java.lang.String       | java.lang.String gives no rule
          --enable=CalcStackRule          | see its plan with explain --plan logical
          --function=f                    | --function takes NAME=CLASS#METHOD
          --function=f=com.acme.Zebra     | no class 'com.acme.Zebra'; add its jar or folder
          --width=3                       | --width must be at least 40
          """)
  void aBadOptionIsOneLine(String option, String message) {
    Outcome outcome = Outcome.piping(SHARED, "explain", "--format=html", option);
    assertTrue(outcome.err().contains(message), outcome.err());
    assertEquals(1, outcome.err().lines().count());
    assertEquals(new Outcome(2, "", outcome.err()), outcome);
  }

  @Test
  void aRuleThatNeverFiresSaysSo() {
    String out = Outcome.piping(SHARED, "explain", "--enable", "CoreRules.UNION_MERGE").out();
    assertTrue(out.contains("Declined\n  UnionMergeRule: matched nothing"), out);
  }

  @Test
  void rulesThatNeverSettleAreStopped() {
    String err = Outcome.piping(JOINED, "explain", "--enable", Toggle.class.getName()).err();
    assertTrue(err.endsWith("do not settle in 500 steps; the last to fire is Toggle\n"), err);
  }

  @Test
  void aRuleThatThrowsIsReportedAtItsLine() {
    String err = Outcome.piping(SHARED, "explain", "--enable", Broken.class.getName()).err();
    assertTrue(err.matches("<stdin>:1:1: an enabled rule fails: oops, at .*java:\\d+\\)\n"), err);
  }

  /** Flips each filter between TRUE and FALSE. */
  public static final class Toggle extends RelOptRule {
    @SuppressWarnings("deprecation")
    public Toggle() {
      super(operand(Filter.class, any()), "Toggle");
    }

    @Override
    public void onMatch(RelOptRuleCall call) {
      Filter filter = call.rel(0);
      boolean value = !filter.getCondition().isAlwaysTrue();
      call.transformTo(
          filter.copy(filter.getTraitSet(), filter.getInput(), call.builder().literal(value)));
    }
  }

  /** Throws. */
  public static final class Broken extends RelOptRule {
    @SuppressWarnings("deprecation")
    public Broken() {
      super(operand(Filter.class, any()));
    }

    @Override
    public void onMatch(RelOptRuleCall call) {
      throw new IllegalStateException("oops");
    }
  }
}
