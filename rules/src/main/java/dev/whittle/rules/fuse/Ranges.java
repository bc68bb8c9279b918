package dev.whittle.rules.fuse;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableRangeSet;
import com.google.common.collect.Range;
import dev.whittle.rex.Expr;
import dev.whittle.rex.RexTrees;
import java.math.BigDecimal;
import java.util.List;
import java.util.Set;
import org.apache.calcite.plan.Strong;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.Sarg;

/** The OR of several filters, in which Calcite's simplifier sees ranges. */
final class Ranges {
  private Ranges() {}

  /**
   * Returns the OR as it should be written.
   *
   * @throws Obstacle if it could come to pass a row that none of the filters does
   */
  static Expr union(Expr or, Writer writer) {
    Set<Expr> nodes = Expr.postOrder(List.of(or));
    List<Expr> read =
        nodes.stream().filter(node -> node.template() instanceof RexInputRef).toList();
    if (or.kind() != SqlKind.OR) {
      return or;
    }
    if (nodes.stream().anyMatch(Ranges::comparesFloats)) {
      RexNode simple = writer.simplified(read, List.of(or));
      Obstacle.unless(
          !simple.isAlwaysTrue()
              && RexTrees.calls(List.of(simple)).stream().noneMatch(Ranges::passesNaN),
          "Calcite would take the filters together for one that NaN passes");
    }
    if (or.cannotFail()) {
      return read.size() == 1 ? joined(or, read, writer) : or;
    }
    return Risks.needsGuard(or) ? or : withoutFullRanges(or, read, writer);
  }

  /**
   * Turns {@code b + 1 > 0 OR b + 1 < 2} into {@code b IS NOT NULL}. Calcite leaves a sum nullable
   * that it moves below an outer join, and would then fail an assertion in this step.
   */
  private static Expr withoutFullRanges(Expr test, List<Expr> read, Writer writer) {
    RexNode simple =
        RexUtil.expandSearch(writer.rex(), null, writer.simplified(read, List.of(test)));
    return RexUtil.findOperatorCall(SqlStdOperatorTable.IS_NOT_NULL, simple) == null
        ? test
        : writer.graph().read(RexTrees.simplified(retyped(simple, writer), writer.rex()), read);
  }

  private static RexNode retyped(RexNode node, Writer writer) {
    if (!(node instanceof RexCall call)) {
      return node;
    }
    List<RexNode> operands = call.getOperands().stream().map(e -> retyped(e, writer)).toList();
    boolean isNullable =
        (Strong.policy(call) == Strong.Policy.ANY && !call.isA(SqlKind.CAST))
            ? operands.stream().anyMatch(operand -> operand.getType().isNullable())
            : call.getType().isNullable();
    return call.clone(
        writer.rex().getTypeFactory().createTypeWithNullability(call.getType(), isNullable),
        operands);
  }

  private static boolean comparesFloats(Expr node) {
    return (node.kind().belongsTo(SqlKind.BINARY_COMPARISON) || node.kind() == SqlKind.SEARCH)
        && node.operands().stream()
            .anyMatch(operand -> SqlTypeUtil.isApproximateNumeric(operand.type()));
  }

  private static boolean passesNaN(RexCall test) {
    if (test.getOperands().stream()
        .noneMatch(operand -> SqlTypeUtil.isApproximateNumeric(operand.getType()))) {
      return false;
    }
    return test.isA(SqlKind.SEARCH)
        ? sarg(test).isAll() || sarg(test).isComplementedPoints()
        : test.isA(Set.of(SqlKind.NOT_EQUALS, SqlKind.IS_NOT_NULL));
  }

  @SuppressWarnings("unchecked") // the bounds on a number are numbers
  private static Sarg<BigDecimal> sarg(RexCall search) {
    return requireNonNull(((RexLiteral) search.getOperands().get(1)).getValueAs(Sarg.class));
  }

  /**
   * Calcite keeps 1 to 20 and 21 to 40 apart, though no integer lies between them. Single values
   * stay, as a table may hash them.
   */
  private static Expr joined(Expr test, List<Expr> read, Writer writer) {
    if (!(writer.simplified(read, List.of(test)) instanceof RexCall search)
        || !search.isA(SqlKind.SEARCH)
        || !SqlTypeUtil.isIntType(search.getOperands().get(0).getType())) {
      return test;
    }
    RexLiteral literal = (RexLiteral) search.getOperands().get(1);
    Sarg<BigDecimal> ranges = sarg(search);
    if (ranges.pointCount > 0 || ranges.rangeSet.isEmpty()) {
      return test;
    }
    Range<BigDecimal> span = ranges.rangeSet.span();
    if (!ranges.rangeSet.complement().subRangeSet(span).asRanges().stream()
        .allMatch(Ranges::isEmpty)) {
      return test;
    }
    RexLiteral one =
        writer
            .rex()
            .makeSearchArgumentLiteral(
                Sarg.of(ranges.nullAs, ImmutableRangeSet.of(span)), literal.getType());
    return writer
        .graph()
        .read(
            RexUtil.expandSearch(
                writer.rex(),
                null,
                search.clone(search.getType(), List.of(search.getOperands().get(0), one))),
            read);
  }

  private static boolean isEmpty(Range<BigDecimal> gap) {
    BigDecimal from = gap.lowerEndpoint();
    return from.scale() == 0 && gap.equals(Range.open(from, from.add(BigDecimal.ONE)));
  }
}
