package dev.whittle.enumerable.codegen;

import static java.util.Objects.requireNonNull;

import dev.whittle.enumerable.runtime.Sums;
import java.lang.reflect.Type;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.calcite.adapter.enumerable.AggAddContext;
import org.apache.calcite.adapter.enumerable.AggContext;
import org.apache.calcite.adapter.enumerable.AggImplementor;
import org.apache.calcite.adapter.enumerable.AggResultContext;
import org.apache.calcite.adapter.enumerable.EnumUtils;
import org.apache.calcite.adapter.enumerable.StrictAggImplementor;
import org.apache.calcite.linq4j.tree.BlockBuilder;
import org.apache.calcite.linq4j.tree.Expression;
import org.apache.calcite.linq4j.tree.Expressions;
import org.apache.calcite.linq4j.tree.Primitive;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.Window;
import org.apache.calcite.rel.rules.AggregateReduceFunctionsRule;
import org.apache.calcite.rel.rules.CoreRules;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.schema.FunctionParameter;
import org.apache.calcite.schema.ImplementableAggFunction;
import org.apache.calcite.sql.SqlAggFunction;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlAvgAggFunction;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.validate.SqlUserDefinedAggFunction;
import org.apache.calcite.sql2rel.SqlRexContext;
import org.apache.calcite.util.Optionality;
import org.jspecify.annotations.Nullable;

/**
 * Sums, averages and variances of integers that do not wrap. Calcite adds in the type of the
 * argument. The functions are exchanged after planning, so a source can still take Calcite's own.
 */
public final class IntegerSums {
  private static final Set<SqlKind> SUMS = Set.of(SqlKind.SUM, SqlKind.SUM0);

  /** Calcite's rule, but it does not turn an average into a sum of its own type. */
  public static final RelOptRule REDUCE_OTHERS =
      ((AggregateReduceFunctionsRule.Config) CoreRules.AGGREGATE_REDUCE_FUNCTIONS.config)
          .withExtraCondition(call -> !isAverage(call.getAggregation(), call.getType()))
          .toRule();

  private IntegerSums() {}

  /** Returns whether Calcite would compute a function from sums of integers. */
  public static boolean isAverage(SqlOperator function, RelDataType type) {
    return function instanceof SqlAvgAggFunction
        && SqlTypeName.INT_TYPES.contains(type.getSqlTypeName());
  }

  /** Returns any other function as it is. */
  public static SqlAggFunction exact(SqlAggFunction function, RelDataType type) {
    boolean isSum =
        SUMS.contains(function.getKind())
            && !(function instanceof SqlUserDefinedAggFunction)
            && SqlTypeName.INT_TYPES.contains(type.getSqlTypeName());
    return isSum || isAverage(function, type)
        ? new SqlUserDefinedAggFunction(
            function.getNameAsId(),
            function.getKind(),
            requireNonNull(function.getReturnTypeInference()),
            (binding, returnType, operandTypes) -> {},
            null,
            new Exact(function.getKind()),
            /* requiresOrder= */ false,
            /* requiresOver= */ false,
            Optionality.FORBIDDEN)
        : function;
  }

  public static AggregateCall exact(AggregateCall call) {
    return AggregateCall.create(
        call.getParserPosition(),
        exact(call.getAggregation(), call.getType()),
        call.isDistinct(),
        call.isApproximate(),
        call.ignoreNulls(),
        call.rexList,
        call.getArgList(),
        call.filterArg,
        call.distinctKeys,
        call.collation,
        call.getType(),
        call.name);
  }

  public static List<Window.Group> exact(List<Window.Group> groups) {
    return groups.stream()
        .map(
            group ->
                new Window.Group(
                    group.keys,
                    group.isRows,
                    group.lowerBound,
                    group.upperBound,
                    group.exclude,
                    group.orderKeys,
                    group.aggCalls.stream().map(IntegerSums::exact).toList()))
        .toList();
  }

  private static Window.RexWinAggCall exact(Window.RexWinAggCall call) {
    return new Window.RexWinAggCall(
        call.getParserPosition(),
        exact((SqlAggFunction) call.getOperator(), call.getType()),
        call.getType(),
        call.getOperands(),
        call.ordinal,
        call.distinct,
        call.ignoreNulls);
  }

  /**
   * Converts an average in a window or a pattern, where Calcite would make it a sum of its own
   * type. Returns null for any other node.
   */
  public static @Nullable RexNode convert(SqlCall call, SqlRexContext context) {
    RelDataType type = context.getValidator().getValidatedNodeTypeIfKnown(call);
    return type != null && isAverage(call.getOperator(), type)
        ? context
            .getRexBuilder()
            .makeCall(
                type,
                exact((SqlAggFunction) call.getOperator(), type),
                List.of(context.convertExpression(call.operand(0))))
        : null;
  }

  /** Its state is that of {@link Sums}: low, high, and then the count and the squares if needed. */
  private static final class Exact extends StrictAggImplementor
      implements ImplementableAggFunction {
    private final SqlKind kind;

    Exact(SqlKind kind) {
      this.kind = kind;
    }

    @Override
    public List<Type> getNotNullState(AggContext call) {
      return List.<Type>of(long.class, long.class, long.class, BigInteger.class)
          .subList(0, SUMS.contains(kind) ? 2 : kind == SqlKind.AVG ? 3 : 4);
    }

    @Override
    protected void implementNotNullAdd(AggContext call, AggAddContext add) {
      BlockBuilder block = add.currentBlock();
      List<Expression> state = add.accumulator();
      Expression value =
          block.append("value", EnumUtils.convert(add.arguments().get(0), long.class));
      Expression carry = Expressions.call(Sums.class, "carry", state.get(0), value);
      accAdvance(add, state.get(1), Expressions.add(state.get(1), carry));
      accAdvance(add, state.get(0), Expressions.add(state.get(0), value));
      if (getStateSize() > 2) {
        accAdvance(add, state.get(2), Expressions.add(state.get(2), Expressions.constant(1L)));
      }
      if (getStateSize() > 3) {
        accAdvance(
            add, state.get(3), Expressions.call(Sums.class, "addSquare", state.get(3), value));
      }
    }

    @Override
    protected Expression implementNotNullResult(AggContext call, AggResultContext result) {
      List<Expression> operands = new ArrayList<>(result.accumulator().subList(0, getStateSize()));
      if (kind == SqlKind.AVG) {
        return Expressions.call(Sums.class, "average", operands);
      }
      if (!SUMS.contains(kind)) {
        boolean isSample = kind == SqlKind.VAR_SAMP || kind == SqlKind.STDDEV_SAMP;
        operands.add(
            Expressions.subtract(operands.get(2), Expressions.constant(isSample ? 1L : 0L)));
        operands.add(
            Expressions.constant(kind == SqlKind.STDDEV_POP || kind == SqlKind.STDDEV_SAMP));
      }
      Object most = requireNonNull(Primitive.ofBoxOr(call.returnType())).max;
      operands.add(
          Expressions.constant(Long.bitCount(((Number) requireNonNull(most)).longValue()) + 1));
      return Expressions.call(Sums.class, SUMS.contains(kind) ? "sum" : "variance", operands);
    }

    /** An implementor has state, so each use gets its own. */
    @Override
    public AggImplementor getImplementor(boolean isWindow) {
      return new Exact(kind);
    }

    @Override
    public RelDataType getReturnType(RelDataTypeFactory types) {
      return types.createSqlType(SqlTypeName.BIGINT);
    }

    @Override
    public List<FunctionParameter> getParameters() {
      return List.of();
    }
  }
}
