package dev.whittle.flink.planner;

import dev.whittle.rex.Mutation;
import java.lang.reflect.Modifier;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexCallBinding;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.functions.BuiltInFunctionDefinition;
import org.apache.flink.table.planner.functions.bridging.BridgingSqlFunction;
import org.apache.flink.table.planner.functions.inference.OperatorBindingCallContext;
import org.apache.flink.table.planner.functions.utils.ScalarSqlFunction;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.inference.CallContext;
import org.apache.flink.table.types.inference.TypeInferenceUtil;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;

/** What Flink's conversions let a user's function do to the values around it. */
final class UserFunctions {
  /** Flink's own functions change nothing, but a user's may be handed even a text as a buffer. */
  static final Mutation MUTATION =
      new Mutation(
          type -> Mutation.isMutable(type) || SqlTypeUtil.isString(type),
          call ->
              isCalledBy(call)
                  && !infers(
                      call,
                      types ->
                          types.getExpectedArgumentTypes().stream()
                              .allMatch(UserFunctions::isCopied)),
          call -> isCalledBy(call) && !infers(call, types -> isCopied(types.getOutputDataType())));

  private UserFunctions() {}

  static boolean isCalledBy(RexCall call) {
    return call.getOperator() instanceof BridgingSqlFunction function
        ? !(function.getDefinition() instanceof BuiltInFunctionDefinition)
        : call.getOperator() instanceof ScalarSqlFunction;
  }

  /** Returns whether a node calls a user's function that returns a Java primitive. */
  static boolean givesPrimitive(RexNode node) {
    return node instanceof RexCall call
        && isCalledBy(call)
        && infers(call, types -> types.getOutputDataType().getConversionClass().isPrimitive());
  }

  private static boolean infers(RexCall call, Predicate<TypeInferenceUtil.Result> wanted) {
    if (!(call.getOperator() instanceof BridgingSqlFunction function)) {
      return false;
    }
    CallContext context =
        new OperatorBindingCallContext(
            function.getDataTypeFactory(), function.getDefinition(),
            RexCallBinding.create(function.getTypeFactory(), call, List.of()), call.getType());
    return wanted.test(
        TypeInferenceUtil.runTypeInference(function.getTypeInference(), context, null));
  }

  /** Returns whether no object that can change is on both sides of a conversion. */
  private static boolean isCopied(DataType type) {
    Class<?> java = type.getConversionClass();
    return switch (type.getLogicalType().getTypeRoot()) {
      case ROW, STRUCTURED_TYPE ->
          java != RowData.class && type.getChildren().stream().allMatch(UserFunctions::isCopied);
      case RAW -> isImmutable(java);
      case CHAR, VARCHAR -> java == String.class;
      default ->
          type.getLogicalType()
                  .isAnyOf(
                      LogicalTypeFamily.NUMERIC,
                      LogicalTypeFamily.DATETIME,
                      LogicalTypeFamily.INTERVAL)
              || type.getLogicalType().is(LogicalTypeRoot.BOOLEAN);
    };
  }

  /** A RAW value is handed over as the object itself. */
  private static boolean isImmutable(Class<?> java) {
    return isScalar(java)
        || (Modifier.isFinal(java.getModifiers())
            && !java.isArray()
            && Stream.<Class<?>>iterate(java, Objects::nonNull, Class::getSuperclass)
                .flatMap(type -> Stream.of(type.getDeclaredFields()))
                .allMatch(
                    field ->
                        Modifier.isStatic(field.getModifiers())
                            || (Modifier.isFinal(field.getModifiers())
                                && isScalar(field.getType()))));
  }

  private static boolean isScalar(Class<?> java) {
    return java.isPrimitive()
        || java.isEnum()
        || java.getPackageName().equals("java.time")
        || Set.of(
                String.class,
                BigDecimal.class,
                BigInteger.class,
                Integer.class,
                Long.class,
                Double.class,
                Boolean.class)
            .contains(java);
  }
}
