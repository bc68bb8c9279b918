package dev.whittle.rules;

import dev.whittle.rex.ReusePolicy;
import dev.whittle.rules.expand.Expand;
import dev.whittle.rules.expand.LogicalExpand;
import dev.whittle.rules.reuse.MarkedCalc;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.RelFactories;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexProgram;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.tools.RelBuilder;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/**
 * Checks an engine's implementation of {@link MarkedCalc} and {@link Expand}: that it gives the
 * right rows, runs a shared call at most once a row, and never runs it where no use would.
 *
 * @param clusters gives a new cluster of the engine's each time
 * @param run implements and runs a logical plan, and returns its rows
 * @param identity a deterministic function from INTEGER to INTEGER that gives its argument
 * @param calls returns how often that function has run so far
 */
public record Conformance(
    Supplier<RelOptCluster> clusters,
    Function<RelNode, List<Object[]>> run,
    SqlOperator identity,
    LongSupplier calls) {
  /**
   * Checks {@link MarkedCalc}.
   *
   * @throws AssertionError with the plan that has failed
   */
  public void checkMarkedCalc() {
    check(
        "[[3, 4], [4, 5]]",
        4,
        b -> calc(b, greater(b, f(b), 1), plus(b, f(b), 1), plus(b, f(b), 2)));
    check(
        "[[3, 4]]",
        2,
        b ->
            calc(
                b,
                b.call(SqlStdOperatorTable.AND, greater(b, b.field(0), 1), greater(b, f(b), 2)),
                f(b),
                plus(b, f(b), 1)));
    check(
        "[[2, null], [3, 3], [null, null], [null, null]]",
        2,
        b -> calc(b, null, when(b, 1, f(b)), when(b, 2, f(b))));
    check("[[1, 2], [2, 3], [3, 4], [null, null]]", 4, b -> calc(b, null, f(b), plus(b, f(b), 1)));
  }

  /**
   * Checks {@link Expand}.
   *
   * @throws AssertionError with the plan that has failed
   */
  public void checkExpand() {
    check(
        "[[1, 0], [2, 0], [3, 0], [7, 1], [7, 1], [7, 1], [7, 1], [null, 0]]",
        0,
        b ->
            LogicalExpand.create(
                b.peek(),
                List.of(
                    Expand.Branch.of(List.of(b.field(0))), Expand.Branch.of(List.of(b.literal(7)))),
                List.of("x")));
    check("[[true, 2, 0], [true, 3, 0], [true, 3, 1]]", 3, b -> gated(b, null));
    check("[[true, 2, 0], [true, 3, 0], [true, 3, 1]]", 2, b -> gated(b, ReusePolicy.DEFAULT));
  }

  private void check(String rows, long expectedCalls, Function<RelBuilder, RelNode> build) {
    RelBuilder b = RelFactories.LOGICAL_BUILDER.create(clusters.get(), null);
    RelNode plan =
        build.apply(
            b.values(
                b.getTypeFactory().builder().add("A", SqlTypeName.INTEGER).nullable(true).build(),
                1,
                2,
                3,
                null));
    long before = calls.getAsLong();
    String expected = rows + " with " + expectedCalls + " calls";
    String actual =
        run.apply(plan).stream().map(Arrays::toString).sorted().toList()
            + " with "
            + (calls.getAsLong() - before)
            + " calls";
    if (!actual.equals(expected)) {
      throw new AssertionError(
          "Expected " + expected + ", but got " + actual + " from\n" + RelOptUtil.toString(plan));
    }
  }

  private RexNode f(RelBuilder b) {
    return b.call(identity, b.field(0));
  }

  private RelNode gated(RelBuilder b, @Nullable ReusePolicy sharing) {
    List<Expand.Branch> branches =
        Stream.of(1, 2)
            .map(
                least ->
                    new Expand.Branch(
                        List.of(greater(b, b.field(0), least), f(b)), ImmutableBitSet.range(1)))
            .toList();
    Expand expand = LogicalExpand.create(b.peek(), branches, List.of("wanted", "x"));
    return expand.copy(expand.getTraitSet(), b.peek(), branches, sharing);
  }

  private static RelNode calc(RelBuilder b, @Nullable RexNode condition, RexNode... columns) {
    RexProgram program =
        RexProgram.create(
            b.peek().getRowType(),
            List.of(columns),
            condition,
            (List<String>) null,
            b.getRexBuilder());
    return new MarkedCalc(
        b.getCluster(),
        b.getCluster().traitSetOf(Convention.NONE),
        List.of(),
        b.peek(),
        program,
        ReusePolicy.DEFAULT);
  }

  private static RexNode greater(RelBuilder b, RexNode value, int number) {
    return b.greaterThan(value, b.literal(number));
  }

  private static RexNode plus(RelBuilder b, RexNode value, int number) {
    return b.call(SqlStdOperatorTable.PLUS, value, b.literal(number));
  }

  private static RexNode when(RelBuilder b, int least, RexNode value) {
    return b.call(
        SqlStdOperatorTable.CASE,
        greater(b, b.field(0), least),
        value,
        b.getRexBuilder().makeNullLiteral(value.getType()));
  }
}
