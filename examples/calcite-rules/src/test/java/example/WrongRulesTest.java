package example;

import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.BiFunction;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.plan.RelOptRuleCall;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.Union;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.tools.RelBuilder;
import org.junit.jupiter.api.DynamicContainer;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Five plausible rules, each wrong for some rows, and each caught without any data. */
class WrongRulesTest {
  @TempDir Path folder;

  @Test
  void aValueEqualsItself() throws IOException {
    assertCaught(
        "SELECT empno FROM emp WHERE mgr = mgr + 0",
        Filter.class,
        (filter, b) -> b.push(filter.getInput()));
  }

  @Test
  void greaterIsAtLeast() throws IOException {
    assertCaught(
        "SELECT empno FROM emp WHERE sal > 4711",
        Filter.class,
        (filter, b) ->
            b.push(filter.getInput())
                .filter(
                    b.call(
                        SqlStdOperatorTable.GREATER_THAN_OR_EQUAL,
                        ((RexCall) filter.getCondition()).getOperands())));
  }

  @Test
  void aUnionNeedsNoDistinct() throws IOException {
    assertCaught(
        "SELECT sal FROM emp UNION SELECT comm FROM emp",
        Union.class,
        (union, b) -> b.pushAll(union.getInputs()).union(true));
  }

  @Test
  void aLeftJoinIsAnInnerJoin() throws IOException {
    assertCaught(
        "SELECT e.ename FROM emp e LEFT JOIN dept d ON e.deptno = d.deptno",
        Join.class,
        (join, b) ->
            b.pushAll(join.getInputs())
                .join(JoinRelType.INNER, join.getCondition())
                .convert(join.getRowType(), true));
  }

  @Test
  void aCountIgnoresItsArgument() throws IOException {
    assertCaught(
        "SELECT COUNT(mgr) AS n FROM emp",
        Aggregate.class,
        (aggregate, b) -> b.push(aggregate.getInput()).aggregate(b.groupKey(), b.countStar("N")));
  }

  private <R extends RelNode> void assertCaught(
      String sql, Class<R> operator, BiFunction<R, RelBuilder, RelBuilder> rewrite)
      throws IOException {
    Files.writeString(
        folder.resolve("Wrong.md"), "## A case\n```sql\n" + sql + "\n```\n- fires: Wrong\n");
    DynamicContainer file =
        (DynamicContainer)
            CalciteRulesTest.in(folder)
                .rules(new Wrong<>(operator, rewrite))
                .tests()
                .findFirst()
                .orElseThrow();
    DynamicTest test = (DynamicTest) file.getChildren().findFirst().orElseThrow();
    String message = assertThrows(AssertionError.class, test.getExecutable()).getMessage();
    assertTrue(message.contains("the rows changed on these rows"), message);
  }

  private static final class Wrong<R extends RelNode> extends RelOptRule {
    private final BiFunction<R, RelBuilder, RelBuilder> rewrite;

    @SuppressWarnings("deprecation")
    Wrong(Class<R> operator, BiFunction<R, RelBuilder, RelBuilder> rewrite) {
      super(operand(operator, any()), "Wrong");
      this.rewrite = rewrite;
    }

    @Override
    public void onMatch(RelOptRuleCall call) {
      RelNode result = rewrite.apply(call.rel(0), call.builder()).build();
      if (!result.deepEquals(call.rel(0))
          && !(call.rel(0) instanceof Join join && !join.getJoinType().isOuterJoin())) {
        call.transformTo(result);
      }
    }
  }
}
