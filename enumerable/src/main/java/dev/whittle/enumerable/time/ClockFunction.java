package dev.whittle.enumerable.time;

import com.google.common.base.CaseFormat;
import dev.whittle.enumerable.runtime.Clock;
import java.lang.reflect.Method;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.calcite.DataContext;
import org.apache.calcite.adapter.enumerable.CallImplementor;
import org.apache.calcite.adapter.enumerable.EnumUtils;
import org.apache.calcite.adapter.enumerable.NullPolicy;
import org.apache.calcite.adapter.enumerable.RexImpTable;
import org.apache.calcite.linq4j.tree.Expression;
import org.apache.calcite.linq4j.tree.Expressions;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.schema.FunctionParameter;
import org.apache.calcite.schema.ImplementableFunction;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.ReturnTypes;
import org.apache.calcite.sql.validate.SqlUserDefinedFunction;

/**
 * A method of {@link Clock} as a function. It gives NULL for NULL, and its calls say their type.
 */
final class ClockFunction extends SqlUserDefinedFunction {
  private ClockFunction(Method method) {
    super(
        new SqlIdentifier(
            "$" + CaseFormat.LOWER_CAMEL.to(CaseFormat.UPPER_UNDERSCORE, method.getName()),
            SqlParserPos.ZERO),
        SqlKind.OTHER_FUNCTION,
        ReturnTypes.ARG0,
        (binding, returnType, operandTypes) -> {},
        null,
        new Body(method));
  }

  /** Makes a call. An operand is an expression, or a number or a text that is to be a literal. */
  static RexNode call(RexBuilder rex, RelDataType type, String name, Object... arguments) {
    List<RexNode> operands = new ArrayList<>();
    for (Object argument : arguments) {
      operands.add(
          argument instanceof RexNode node
              ? node
              : argument instanceof Number number
                  ? rex.makeBigintLiteral(BigDecimal.valueOf(number.longValue()))
                  : rex.makeLiteral(argument.toString()));
    }
    Method method =
        Stream.of(Clock.class.getMethods())
            .filter(m -> m.getName().equals(name))
            .findAny()
            .orElseThrow();
    boolean isNullable = operands.stream().anyMatch(operand -> operand.getType().isNullable());
    return rex.makeCall(
        rex.getTypeFactory().createTypeWithNullability(type, isNullable),
        new ClockFunction(method),
        operands);
  }

  /** Calcite would fold a count of microseconds into a literal that takes them for milliseconds. */
  @Override
  public boolean isDynamicFunction() {
    return getName().equals("$CHECKED");
  }

  private record Body(Method method) implements ImplementableFunction {
    @Override
    public List<FunctionParameter> getParameters() {
      return List.of();
    }

    @Override
    public CallImplementor getImplementor() {
      return RexImpTable.createImplementor(
          (translator, call, operands) -> {
            List<Expression> arguments = new ArrayList<>(operands);
            if (method.getParameterCount() > operands.size()) {
              arguments.add(0, DataContext.ROOT);
            }
            for (int i = 0; i < arguments.size(); i++) {
              arguments.set(i, EnumUtils.convert(arguments.get(i), method.getParameterTypes()[i]));
            }
            return Expressions.call(method, arguments);
          },
          NullPolicy.STRICT,
          /* harmonize= */ false);
    }
  }
}
