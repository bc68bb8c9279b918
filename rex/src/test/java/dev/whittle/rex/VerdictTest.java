package dev.whittle.rex;

import static org.apache.calcite.sql.fun.SqlStdOperatorTable.ABS;
import static org.apache.calcite.sql.fun.SqlStdOperatorTable.AND;
import static org.apache.calcite.sql.fun.SqlStdOperatorTable.CASE;
import static org.apache.calcite.sql.fun.SqlStdOperatorTable.COALESCE;
import static org.apache.calcite.sql.fun.SqlStdOperatorTable.CURRENT_DATE;
import static org.apache.calcite.sql.fun.SqlStdOperatorTable.DAYOFMONTH;
import static org.apache.calcite.sql.fun.SqlStdOperatorTable.GREATER_THAN;
import static org.apache.calcite.sql.fun.SqlStdOperatorTable.MULTIPLY;
import static org.apache.calcite.sql.fun.SqlStdOperatorTable.PLUS;
import static org.apache.calcite.sql.fun.SqlStdOperatorTable.POWER;
import static org.apache.calcite.sql.fun.SqlStdOperatorTable.RAND_INTEGER;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.whittle.rex.Verdict.Reuse;
import java.util.List;
import org.apache.calcite.jdbc.JavaTypeFactoryImpl;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.type.SqlTypeName;
import org.junit.jupiter.api.Test;

/** Tests which repeated calls are shared, and when. ABS stands for a costly function. */
class VerdictTest {
  private static final List<String> NAMES = List.of("a", "b", "p");

  private final RexBuilder rex = new RexBuilder(new JavaTypeFactoryImpl());
  private final RelDataType rowType =
      rex.getTypeFactory()
          .builder()
          .add("a", SqlTypeName.INTEGER)
          .add("b", SqlTypeName.INTEGER)
          .add("p", SqlTypeName.BOOLEAN)
          .build();
  private final ExprGraph graph = new ExprGraph();
  private final List<Expr> columns = graph.columns(rowType);
  private final RexNode a = RexInputRef.of(0, rowType);
  private final RexNode b = RexInputRef.of(1, rowType);
  private final RexNode p = RexInputRef.of(2, rowType);
  private ReusePolicy policy = ReusePolicy.DEFAULT;

  private RexNode call(SqlOperator operator, RexNode... operands) {
    return rex.makeCall(operator, operands);
  }

  private Verdict calc(RexNode condition, RexNode... projects) {
    return Verdict.ofCalc(
        condition == null ? null : graph.read(condition, columns),
        graph.read(List.of(projects), columns),
        policy);
  }

  private static List<String> named(Verdict verdict, Reuse reuse) {
    return verdict.with(reuse).stream().map(expr -> expr.describe(NAMES)).toList();
  }

  @Test
  void callInTheFirstConjunctIsEager() {
    Verdict verdict = calc(call(AND, call(GREATER_THAN, call(ABS, a), b), p), call(ABS, a));
    assertEquals(List.of("ABS(a)"), named(verdict, Reuse.EAGER));
  }

  @Test
  void callInLaterConjunctIsLazyThoughColumnAlwaysRunsIt() {
    Verdict verdict = calc(call(AND, p, call(GREATER_THAN, call(ABS, a), b)), call(ABS, a));
    assertEquals(List.of("ABS(a)"), named(verdict, Reuse.LAZY));
  }

  @Test
  void onlyTheFirstOperandOfLazyOperatorAlwaysRuns() {
    Verdict verdict =
        calc(
            null,
            call(COALESCE, call(ABS, a), call(ABS, b)),
            call(CASE, p, call(ABS, a), call(ABS, b)));
    assertEquals(List.of("ABS(a)"), named(verdict, Reuse.EAGER));
    assertEquals(List.of("ABS(b)"), named(verdict, Reuse.LAZY));
  }

  @Test
  void hostDeclaresLazyOperator() {
    RexNode[] projects = {call(POWER, a, call(ABS, b)), call(POWER, b, call(ABS, b))};
    assertEquals(List.of("ABS(b)"), named(calc(null, projects), Reuse.EAGER));
    policy = policy.withLazyOperator(POWER);
    assertEquals(List.of("ABS(b)"), named(calc(null, projects), Reuse.LAZY));
  }

  @Test
  void hostSaysThatAnOperatorSkipsNothing() {
    policy = policy.withControlFlow(operator -> null);
    Verdict verdict = calc(null, call(COALESCE, a, call(ABS, b)), call(COALESCE, b, call(ABS, b)));
    assertEquals(List.of("ABS(b)"), named(verdict, Reuse.EAGER));
  }

  @Test
  void whatTheHostCannotKeepSharesItsOperands() {
    RexNode power = call(POWER, call(ABS, a), b);
    policy = policy.withKeepable(expr -> expr.operands().size() < 2);
    Verdict verdict = calc(null, power, power);
    assertEquals(List.of("ABS(a)"), named(verdict, Reuse.EAGER));
  }

  @Test
  void hostSetsCosts() {
    RexNode sum = call(PLUS, a, b);
    assertEquals(List.of("not shared: `a + b` is too cheap"), calc(null, sum, sum).refusals(NAMES));
    policy = policy.withCosts(call -> 50);
    assertEquals(List.of("a + b"), named(calc(null, sum, sum), Reuse.EAGER));
  }

  @Test
  void cheapCallAboveSharedOneStaysInline() {
    RexNode above = call(PLUS, call(ABS, a), b);
    Verdict verdict = calc(null, above, above, call(ABS, a));
    assertEquals(List.of("ABS(a)"), named(verdict, Reuse.EAGER));
    assertEquals(List.of("ABS(a) + b"), named(verdict, Reuse.TOO_CHEAP));
  }

  @Test
  void callsOfDifferentTypesDiffer() {
    RelDataType text = rex.getTypeFactory().createSqlType(SqlTypeName.VARCHAR, 9);
    RelDataType shorter = rex.getTypeFactory().createSqlType(SqlTypeName.VARCHAR, 1);
    assertEquals(List.of(), calc(null, rex.makeCast(text, a), rex.makeCast(shorter, a)).shared());
  }

  @Test
  void nothingThatHoldsChanceOrTheClockIsShared() {
    RexNode drawn = call(ABS, call(RAND_INTEGER, a));
    RexNode today = call(DAYOFMONTH, call(CURRENT_DATE));
    Verdict verdict = calc(null, drawn, drawn, today, today);
    assertEquals(List.of(), verdict.shared());
    assertEquals(
        List.of(
            "not shared: `RAND_INTEGER(a)` is not deterministic",
            "not shared: `CURRENT_DATE()` is dynamic"),
        verdict.refusals(NAMES));
  }

  @Test
  void workIsLinearInTheGraph() {
    RexNode square = a;
    for (int i = 0; i < 60; i++) {
      square = call(MULTIPLY, square, square);
    }
    assertEquals(61, Expr.postOrder(List.of(graph.read(square, columns))).size());
    assertEquals(14, calc(null, square).shared().size());
  }

  @Test
  void tooDeepAnExpressionIsRefusedInWords() {
    RexNode sum = a;
    for (int i = 0; i < 50_000; i++) {
      sum = call(PLUS, sum, b);
    }
    RexNode deep = sum;
    assertEquals(
        "An expression is nested more than 1000 levels deep",
        assertThrows(IllegalArgumentException.class, () -> calc(null, deep)).getMessage());
  }
}
