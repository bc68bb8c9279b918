package dev.whittle.explain;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelWriter;
import org.apache.calcite.rel.SingleRel;
import org.apache.calcite.rel.core.Calc;
import org.apache.calcite.rel.logical.LogicalCalc;
import org.apache.calcite.rel.rules.CoreRules;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexLocalRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexProgram;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.Litmus;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PlanNodeTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "(a + b) * 2",
        "a - (b - 1) - 2",
        "-(a + b)",
        "(a < b) = (a > 1)",
        "a > 1 AND (b > 2 OR b < a)",
        "(a < b) IS NOT TRUE",
        "s.city LIKE 'it''s%'",
        "CASE WHEN a > 1 THEN s.zip END",
        "CAST(a AS BIGINT)",
        "CURRENT_DATE > DATE '2024-02-29'",
        "MIN(b) OVER (PARTITION BY a ORDER BY b DESC)",
        "MAX(a) OVER (ORDER BY b NULLS FIRST ROWS BETWEEN 2 PRECEDING AND CURRENT ROW)"
      })
  void anExpressionPrintsAsItWasWritten(String expression) throws SQLException {
    RelNode plan = Plans.of("SELECT " + expression.replace("s.", "t.s.") + " AS x FROM t");
    assertEquals(List.of("Project x := " + expression), PlanNode.of(plan).lines());
  }

  @Test
  void coreOperatorsReadLikeSql() throws SQLException {
    assertEquals(
        """
        Sort by n DESC fetch 3
          Aggregate n := COUNT(DISTINCT b0) FILTER $f2 by a sets (a), ()
            Project a, b0, $f2 := a > 1
              Join left on a = b0
                Scan t
                Scan t
        """,
        PlanNode.of(
                Plans.of(
                    """
            SELECT l.a, COUNT(DISTINCT r.b) FILTER (WHERE l.a > 1) AS n
            FROM t l LEFT JOIN t r ON l.a = r.b GROUP BY ROLLUP (l.a) ORDER BY n DESC LIMIT 3
            """))
            .toString());
  }

  @Test
  void aSubQueryPrintsUnderItsOperator() throws SQLException {
    assertEquals(
        """
        Project a
          Filter IN(a, Subquery 1)
            Scan t
            Subquery 1
              Project b
                Scan t
        """,
        PlanNode.of(Plans.of("SELECT a FROM t WHERE a IN (SELECT b FROM t)")).toString());
  }

  @Test
  void aWindowShowsItsConstants() throws SQLException {
    RelNode plan =
        Plans.of(
            "SELECT a, LAG(a, 2) OVER (ORDER BY b) FROM t",
            CoreRules.PROJECT_TO_LOGICAL_PROJECT_AND_WINDOW);
    String text = PlanNode.of(plan).toString();
    assertTrue(text.contains(" := LAG(a, 2) OVER (ORDER BY b)\n"), text);
  }

  @Test
  void namesAndLiteralsStayOnTheirLine() throws SQLException {
    assertEquals(
        List.of("Project \"two words\" := 'x\\ny'"),
        PlanNode.of(Plans.of("SELECT 'x\ny' AS `two words` FROM t")).lines());
  }

  @Test
  void aLongListHasOneItemALine() throws SQLException {
    String name = "n".repeat(95);
    assertEquals(
        List.of("Project", "  | " + name + " := a", "  | b"),
        PlanNode.of(Plans.of("SELECT a AS " + name + ", b FROM t")).lines());
  }

  @Test
  void aCalcPrintsShortRepeatsInPlace() throws SQLException {
    assertEquals(List.of("Calc x := ABS(a) + 1 where ABS(a) > 0"), PlanNode.of(calc()).lines());
  }

  @Test
  void aCalcTermThatListsLocalsDefinesThem() throws SQLException {
    Calc calc = calc();
    assertEquals(
        List.of("Calc", "  | eager #1 := ABS(a)", "  | x := #1 + 1", "  | where #1 > 0"),
        PlanNode.of(new MarkedCalc(calc.getTraitSet(), calc.getInput(), calc.getProgram()))
            .lines());
  }

  @Test
  void stackedSquaresPrintInLinearSpace() throws SQLException {
    RelNode input = Plans.of("SELECT a FROM t");
    RexBuilder rex = input.getCluster().getRexBuilder();
    List<RexNode> exprs = new ArrayList<>(List.of(rex.makeInputRef(input, 0)));
    RexLocalRef last = new RexLocalRef(0, exprs.get(0).getType());
    for (int i = 1; i <= 40; i++) {
      exprs.add(rex.makeCall(SqlStdOperatorTable.MULTIPLY, last, last));
      last = new RexLocalRef(i, last.getType());
    }
    RexProgram program =
        new RexProgram(input.getRowType(), exprs, List.of(last), null, input.getRowType());
    String text = PlanNode.of(new MarkedCalc(input.getTraitSet(), input, program)).toString();
    assertTrue(text.contains("let #2 := #1 * #1 * (#1 * #1)"), text);
    assertTrue(text.length() < 3000, text);
  }

  @Test
  void anUnknownOperatorPrintsItsTermsByName() throws SQLException {
    assertEquals(
        List.of("Fork", "  | branches[0]: (a, b)", "  | branches[1]: (b, a)", "  | keys: (b)"),
        PlanNode.of(new LogicalFork(Plans.of("SELECT a, b FROM t"))).lines());
  }

  private static Calc calc() throws SQLException {
    return (LogicalCalc)
        Plans.of(
            "SELECT ABS(a) + 1 AS x FROM t WHERE ABS(a) > 0",
            CoreRules.PROJECT_TO_CALC,
            CoreRules.FILTER_TO_CALC,
            CoreRules.CALC_MERGE);
  }

  private static final class MarkedCalc extends Calc {
    MarkedCalc(RelTraitSet traits, RelNode input, RexProgram program) {
      super(input.getCluster(), traits, List.of(), input, program);
    }

    /** Calcite's own check takes exponential time on shared expressions. */
    @Override
    public boolean isValid(Litmus litmus, Context context) {
      return litmus.succeed();
    }

    @Override
    public Calc copy(RelTraitSet traits, RelNode input, RexProgram program) {
      return new MarkedCalc(traits, input, program);
    }

    @Override
    public RelWriter explainTerms(RelWriter writer) {
      List<RexLocalRef> functions = new ArrayList<>();
      for (int i = 0; i < program.getExprList().size(); i++) {
        if (program.getExprList().get(i).isA(SqlKind.OTHER_FUNCTION)) {
          functions.add(new RexLocalRef(i, program.getExprList().get(i).getType()));
        }
      }
      return super.explainTerms(writer).item("eager", functions);
    }
  }

  private static final class LogicalFork extends SingleRel {
    LogicalFork(RelNode input) {
      super(input.getCluster(), input.getTraitSet(), input);
    }

    @Override
    public RelWriter explainTerms(RelWriter writer) {
      RexNode a = getCluster().getRexBuilder().makeInputRef(input, 0);
      RexNode b = getCluster().getRexBuilder().makeInputRef(input, 1);
      return super.explainTerms(writer)
          .item("branches", List.of(List.of(a, b), List.of(b, a)))
          .item("keys", ImmutableBitSet.of(1));
    }
  }
}
