package dev.whittle.explain;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.sql.SQLException;
import java.util.List;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.junit.jupiter.api.Test;

class DiffLayoutTest {
  private static final PlanDiff DIFF =
      PlanDiff.between(
          node("Join on a = '東京'", node("Filter a > 1", node("Scan l")), node("Scan r")),
          node(
              "Join on a = '<b>'",
              node("Calc a", node("Sort by a", node("Scan l"))),
              node("Scan r")));

  @Test
  void sideBySideEachPlanKeepsItsOwnDepth() {
    assertEquals(
        """
          old                │   new
        - Join on a = '東京' │ + Join on a = '<b>'
        -   Filter a > 1     │ +   Calc a
                             │ +     Sort by a
              Scan l         │         Scan l
            Scan r           │     Scan r
        """,
        new DiffText(80, false).sideBySide(DIFF, "old", "new"));
  }

  @Test
  void aDiffThatFitsIsItsPlainText() {
    assertEquals(DIFF.toString(), new DiffText(80, false).unified(DIFF));
    assertEquals(
        DIFF.toString(), new DiffText(80, true).unified(DIFF).replaceAll("\u001b\\[\\d+m", ""));
  }

  @Test
  void aLongLineBreaksAtItsLoosestOperatorAndNotInALiteral() {
    assertEquals(
        List.of("Filter a = 'x OR y' AND b > 1", "  |     OR f(a, b) = 2 AND c < 3"),
        Wrapping.wrap("Filter a = 'x OR y' AND b > 1 OR f(a, b) = 2 AND c < 3", 40));
  }

  @Test
  void wrappingLosesNothingOfALiteralThatCannotFit() {
    String line = "Values('" + "😀 東".repeat(40) + "')";
    List<String> parts = Wrapping.wrap(line, 30);
    parts.forEach(part -> assertTrue(Wrapping.columns(part) <= 30, part));
    assertEquals(line, String.join("", parts).replace("  |     ", ""));
  }

  @Test
  void htmlMarksTheChangedWordsAsText() {
    String html = DiffHtml.trees(DIFF, "old", "<new>");
    assertTrue(html.contains("<b>Join</b> on a = <mark>&#39;&lt;b&gt;&#39;</mark>"), html);
    assertTrue(html.contains("&lt;new&gt;"), html);
    // The edge to "Scan r" passes the row of "Scan l", whose own edge ends there.
    assertTrue(html.contains("<i class=\"pass\"></i><i class=\"gap turn\"></i><div"), html);
  }

  @Test
  void calcitesNotationIsCalcitesExplain() throws SQLException {
    RelNode plan =
        Plans.of("SELECT l.a, COUNT(*) FROM t l JOIN t r ON l.a = r.b GROUP BY l.a ORDER BY 2");
    assertEquals(
        RelOptUtil.toString(plan).lines().toList(),
        PlanNode.inCalciteNotation(plan).toString().lines().toList());
  }

  private static PlanNode node(String line, PlanNode... inputs) {
    return new PlanNode(line.split(" ")[0], List.of(line), List.of(inputs));
  }
}
