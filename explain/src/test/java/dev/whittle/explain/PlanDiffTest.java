package dev.whittle.explain;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.sql.SQLException;
import java.util.List;
import org.apache.calcite.rel.rules.CoreRules;
import org.junit.jupiter.api.Test;

class PlanDiffTest {
  private static final String JOIN = "SELECT l.a FROM t l JOIN t r ON l.a = r.b";

  @Test
  void anInsertedProjectDoesNotMarkWhatIsUnderIt() throws SQLException {
    PlanDiff diff =
        PlanDiff.between(Plans.of(JOIN), Plans.of(JOIN, CoreRules.PROJECT_JOIN_TRANSPOSE));
    assertEquals(
        """
          Project a
        -   Join inner on a = b0
        +   Join inner on a = b
        +     Project a
                Scan t
        +     Project b
                Scan t
        """,
        diff.toString());
    assertTrue(diff.hasChanges());
  }

  @Test
  void equalPlansHaveNoChanges() throws SQLException {
    assertFalse(PlanDiff.between(Plans.of(JOIN), Plans.of(JOIN)).hasChanges());
  }

  @Test
  void onlyTheChangedLinesOfANodeAreMarked() {
    assertEquals(
        """
          Calc
            | a
        -   | b
        +   | c
        """,
        PlanDiff.between(
                new PlanNode("Calc", List.of("Calc", "  | a", "  | b"), List.of()),
                new PlanNode("Calc", List.of("Calc", "  | a", "  | c"), List.of()))
            .toString());
  }

  @Test
  void theSameNodesInAnotherShapeAreAChange() {
    PlanNode scan = node("Scan");
    assertTrue(
        PlanDiff.between(
                node("Union", node("Union", scan, scan), scan, scan),
                node("Union", node("Union", scan, scan, scan), scan))
            .hasChanges());
  }

  private static PlanNode node(String operator, PlanNode... inputs) {
    return new PlanNode(operator, List.of(operator), List.of(inputs));
  }
}
