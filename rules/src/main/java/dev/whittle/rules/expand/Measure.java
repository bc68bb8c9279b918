package dev.whittle.rules.expand;

import dev.whittle.rex.Expr;
import dev.whittle.rex.ExprBuilder;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.sql.SqlAggFunction;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;

/**
 * An aggregate call whose arguments are expressions. They may run only where the filter is TRUE.
 */
@API(status = API.Status.INTERNAL)
public record Measure(
    SqlAggFunction function, boolean distinct, List<Expr> args, @Nullable Expr filter) {
  private static final Set<SqlKind> ZERO_WHEN_EMPTY =
      Set.of(SqlKind.COUNT, SqlKind.SUM0, SqlKind.REGR_COUNT);

  private static final Set<SqlKind> NULL_WHEN_EMPTY =
      Set.of(
          SqlKind.SUM,
          SqlKind.MIN,
          SqlKind.MAX,
          SqlKind.AVG,
          SqlKind.STDDEV_POP,
          SqlKind.STDDEV_SAMP,
          SqlKind.VAR_POP,
          SqlKind.VAR_SAMP,
          SqlKind.BIT_AND,
          SqlKind.BIT_OR,
          SqlKind.BIT_XOR);

  /** Returns whether we know that a function skips NULLs, and what it gives for no rows. */
  public static boolean isKnown(SqlAggFunction function) {
    return isZeroWhenEmpty(function) || NULL_WHEN_EMPTY.contains(function.getKind());
  }

  /** Returns a function that picks one value out of NULLs. */
  public static SqlAggFunction pickerOf(RelDataType type) {
    // Calcite's MIN starts from the largest finite number, and so loses infinity.
    return SqlTypeUtil.isApproximateNumeric(type)
        ? SqlStdOperatorTable.SUM
        : SqlStdOperatorTable.MIN;
  }

  /** Returns a function that picks one result of a measure out of NULLs and zeros. */
  public static SqlAggFunction pickerOf(SqlAggFunction measure, RelDataType type) {
    // An extreme picks itself, and so keeps the sign of a zero.
    return measure.getKind() == SqlKind.MIN || measure.getKind() == SqlKind.MAX
        ? measure
        : isZeroWhenEmpty(measure) ? SqlStdOperatorTable.SUM0 : pickerOf(type);
  }

  static boolean isZeroWhenEmpty(SqlAggFunction function) {
    return ZERO_WHEN_EMPTY.contains(function.getKind());
  }

  /** Returns whether a call's value depends only on the grouping set. */
  public static boolean isGrouping(AggregateCall call) {
    SqlKind kind = call.getAggregation().getKind();
    return kind == SqlKind.GROUPING || kind == SqlKind.GROUP_ID;
  }

  static boolean isDistinct(AggregateCall call) {
    SqlKind kind = call.getAggregation().getKind();
    return call.isDistinct() && kind != SqlKind.MIN && kind != SqlKind.MAX;
  }

  static Measure of(AggregateCall call, List<Expr> columns) {
    return new Measure(
        call.getAggregation(),
        isDistinct(call),
        call.getArgList().stream().map(columns::get).toList(),
        call.hasFilter() ? columns.get(call.filterArg) : null);
  }

  /** Turns {@code agg(CASE WHEN c THEN x END)} into {@code agg(x) FILTER (WHERE c)}, if exact. */
  Measure withCaseAsFilter(Aggregate aggregate, ExprBuilder builder) {
    if (args.size() != 1 || !isKnown(function)) {
      return this;
    }
    Expr arg = args.get(0);
    if ((arg.kind() != SqlKind.CASE && arg.kind() != SqlKind.IF) || arg.operands().size() != 3) {
      return this;
    }
    Expr value = arg.operands().get(1);
    // Plain aggregates share one branch, which has no gate of their own to hide an argument behind.
    if ((!distinct && value.isComputed())
        || !SqlTypeUtil.equalSansNullability(
            aggregate.getCluster().getTypeFactory(), value.type(), arg.type())
        || !(arg.operands().get(2).template() instanceof RexLiteral otherwise)) {
      return this;
    }
    Expr when = builder.isTrue(arg.operands().get(0));
    Expr both = filter == null ? when : builder.and(List.of(filter, when));
    if (otherwise.isNull()) {
      return new Measure(function, distinct, List.of(value), both);
    }
    return isZero(otherwise) && sumsToZero(aggregate, value)
        ? new Measure(SqlStdOperatorTable.SUM0, distinct, List.of(value), both)
        : this;
  }

  private static boolean isZero(RexLiteral literal) {
    return SqlTypeUtil.isIntType(literal.getType())
        && Objects.equals(literal.getValueAs(Long.class), 0L);
  }

  /** SUM differs from $SUM0 only for a group in which it sees no value. */
  private boolean sumsToZero(Aggregate aggregate, Expr value) {
    return function.getKind() == SqlKind.SUM0
        || (function.getKind() == SqlKind.SUM
            && filter == null
            && !value.type().isNullable()
            && aggregate.getGroupSets().stream().noneMatch(set -> set.isEmpty()));
  }
}
