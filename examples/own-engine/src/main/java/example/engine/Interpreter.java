package example.engine;

import java.math.BigDecimal;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexFieldAccess;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexLocalRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexSubQuery;
import org.apache.calcite.rex.RexUnknownAs;
import org.apache.calcite.runtime.SqlFunctions;
import org.apache.calcite.schema.impl.ScalarFunctionImpl;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.sql.validate.SqlUserDefinedFunction;
import org.apache.calcite.util.Sarg;

/** Evaluates expressions on one row, left to right. Every number is a {@code Long}. */
final class Interpreter {
  @SuppressWarnings("unchecked")
  static final Comparator<Object> ORDER = (a, b) -> ((Comparable<Object>) a).compareTo(b);

  private final Object[] row;
  private final List<RexNode> shared;
  private final Map<Integer, Object> kept = new HashMap<>();

  Interpreter(Object... row) {
    this(row, List.of());
  }

  /** Takes the expressions that a {@link RexLocalRef} refers to. Each runs at its first use. */
  Interpreter(Object[] row, List<RexNode> shared) {
    this.row = row;
    this.shared = shared;
  }

  Object[] values(List<? extends RexNode> nodes) {
    return nodes.stream().map(this::value).toArray();
  }

  boolean holds(RexNode condition) {
    return condition.isA(SqlKind.AND)
        ? ((RexCall) condition).getOperands().stream().allMatch(this::holds)
        : Boolean.TRUE.equals(value(condition));
  }

  Object value(RexNode node) {
    if (node instanceof RexLocalRef ref) {
      if (!kept.containsKey(ref.getIndex())) {
        kept.put(ref.getIndex(), value(shared.get(ref.getIndex())));
      }
      return kept.get(ref.getIndex());
    }
    if (node instanceof RexInputRef ref) {
      return widen(row[ref.getIndex()]);
    }
    if (node instanceof RexLiteral literal) {
      return SqlTypeUtil.isIntType(node.getType())
          ? literal.getValueAs(Long.class)
          : literal.getValue2();
    }
    if (node instanceof RexFieldAccess access) {
      return widen(
          SqlFunctions.structAccess(
              value(access.getReferenceExpr()), access.getField().getIndex(), null));
    }
    if (node instanceof RexCall call && !(node instanceof RexSubQuery)) {
      return call(call);
    }
    throw new UnsupportedOperationException(node.toString());
  }

  private Object call(RexCall call) {
    List<RexNode> operands = call.getOperands();
    return switch (call.getKind()) {
      case AND, OR -> logic(operands, call.isA(SqlKind.OR));
      case CASE -> choose(operands);
      case COALESCE ->
          operands.stream().map(this::value).filter(Objects::nonNull).findFirst().orElse(null);
      case SEARCH ->
          search(value(operands.get(0)), ((RexLiteral) operands.get(1)).getValueAs(Sarg.class));
      case IS_NULL, IS_NOT_NULL -> (value(operands.get(0)) == null) == call.isA(SqlKind.IS_NULL);
      case IS_TRUE, IS_NOT_TRUE -> holds(operands.get(0)) == call.isA(SqlKind.IS_TRUE);
      case IS_FALSE, IS_NOT_FALSE ->
          Boolean.FALSE.equals(value(operands.get(0))) == call.isA(SqlKind.IS_FALSE);
      case IS_DISTINCT_FROM, IS_NOT_DISTINCT_FROM ->
          Objects.equals(value(operands.get(0)), value(operands.get(1)))
              != call.isA(SqlKind.IS_DISTINCT_FROM);
      case ROW -> values(operands);
      default ->
          call.getOperator() instanceof SqlUserDefinedFunction function
              ? invoke(function, values(operands))
              : strict(call, values(operands));
    };
  }

  private Object logic(List<RexNode> terms, boolean decisive) {
    Object result = !decisive;
    for (RexNode term : terms) {
      Object value = value(term);
      if (Objects.equals(value, decisive)) {
        return decisive;
      }
      result = value == null ? null : result;
    }
    return result;
  }

  private Object choose(List<RexNode> arms) {
    if (arms.size() == 1) {
      return value(arms.get(0));
    }
    return holds(arms.get(0)) ? value(arms.get(1)) : choose(arms.subList(2, arms.size()));
  }

  private static Object search(Object value, Sarg<BigDecimal> ranges) {
    if (value == null) {
      return ranges.nullAs == RexUnknownAs.UNKNOWN ? null : ranges.nullAs.toBoolean();
    }
    if (value instanceof Long number) {
      return ranges.rangeSet.contains(BigDecimal.valueOf(number));
    }
    throw new UnsupportedOperationException("SEARCH of " + value);
  }

  private static Object strict(RexCall call, Object[] in) {
    if (Arrays.asList(in).contains(null)) {
      return null;
    }
    return switch (call.getKind()) {
      case NOT -> !(Boolean) in[0];
      case EQUALS -> in[0].equals(in[1]);
      case NOT_EQUALS -> !in[0].equals(in[1]);
      case LESS_THAN -> ORDER.compare(in[0], in[1]) < 0;
      case LESS_THAN_OR_EQUAL -> ORDER.compare(in[0], in[1]) <= 0;
      case GREATER_THAN -> ORDER.compare(in[0], in[1]) > 0;
      case GREATER_THAN_OR_EQUAL -> ORDER.compare(in[0], in[1]) >= 0;
      case PLUS -> (Long) in[0] + (Long) in[1];
      case MINUS -> (Long) in[0] - (Long) in[1];
      case TIMES -> (Long) in[0] * (Long) in[1];
      case DIVIDE -> (Long) in[0] / (Long) in[1];
      case MOD -> (Long) in[0] % (Long) in[1];
      case ITEM ->
          widen(
              in[0] instanceof List<?> list
                  ? SqlFunctions.arrayItem(list, ((Long) in[1]).intValue(), 1, true)
                  : ((Map<?, ?>) in[0]).get(in[1]));
      case CAST -> cast(in[0], call);
      default -> throw new UnsupportedOperationException(call.toString());
    };
  }

  private static Object cast(Object value, RexCall cast) {
    if (cast.getType().getFamily() != cast.getOperands().get(0).getType().getFamily()
            && !cast.getType().isStruct()
        || (value instanceof Long && !SqlTypeUtil.isIntType(cast.getType()))) {
      throw new UnsupportedOperationException(cast.toString());
    }
    return value;
  }

  private static Object invoke(SqlUserDefinedFunction function, Object[] arguments) {
    Object[] narrow =
        Stream.of(arguments)
            .map(value -> value instanceof Long number ? (Object) number.intValue() : value)
            .toArray();
    try {
      return widen(((ScalarFunctionImpl) function.getFunction()).method.invoke(null, narrow));
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(function + " has failed", e);
    }
  }

  private static Object widen(Object value) {
    return value instanceof Integer number ? (Object) number.longValue() : value;
  }
}
