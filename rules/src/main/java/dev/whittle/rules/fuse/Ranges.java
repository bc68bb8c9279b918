package dev.whittle.rules.fuse;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableRangeSet;
import com.google.common.collect.Range;
import dev.whittle.rex.Expr;
import java.math.BigDecimal;
import java.util.List;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.Sarg;

/** Calcite keeps 1 to 20 and 21 to 40 as two ranges, though no integer lies between them. */
final class Ranges {
  private Ranges() {}

  /** Writes an OR of adjacent ranges as one. Single values stay, as a table may hash them. */
  @SuppressWarnings("unchecked") // the bounds on an integer are decimals
  static Expr joined(Expr test, Writer writer) {
    List<Expr> read =
        Expr.postOrder(List.of(test)).stream()
            .filter(node -> node.template() instanceof RexInputRef)
            .toList();
    if (test.kind() != SqlKind.OR
        || read.size() != 1
        || !test.cannotFail()
        || !(writer.simplified(read, List.of(test)) instanceof RexCall search)
        || !search.isA(SqlKind.SEARCH)
        || !SqlTypeUtil.isIntType(search.getOperands().get(0).getType())) {
      return test;
    }
    RexLiteral literal = (RexLiteral) search.getOperands().get(1);
    Sarg<BigDecimal> ranges = requireNonNull(literal.getValueAs(Sarg.class));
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
