package dev.whittle.rex;

import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.calcite.linq4j.function.Deterministic;
import org.apache.calcite.linq4j.function.NonDeterministic;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.schema.impl.ReflectiveFunctionBase;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.validate.SqlUserDefinedFunction;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;

/** Whether two evaluations on the same operands give the same value. */
@API(status = API.Status.INTERNAL)
public enum Stability {
  STABLE,
  /**
   * A Java function of constants that is not marked {@code @Deterministic}, such as one that makes
   * a UUID. As in Calcite, equal calls in one operator are one call, and each row has its own
   * value.
   */
  PER_ROW,
  /** Depends on when the query runs, as {@code CURRENT_TIMESTAMP} does. */
  DYNAMIC,
  /** May differ at each call, as {@code RAND()} does. */
  VOLATILE;

  private static final ClassValue<Optional<Method>> IS_DETERMINISTIC =
      new ClassValue<>() {
        @Override
        protected Optional<Method> computeValue(Class<?> function) {
          return Stream.of(function.getMethods())
              .filter(
                  method ->
                      method.getName().equals("isDeterministic") && method.getParameterCount() == 0)
              .findAny();
        }
      };

  public static Stability of(SqlOperator operator) {
    if (!operator.isDeterministic()
        || isRand(operator)
        || isMarked(operator, NonDeterministic.class)
        || (operator instanceof SqlUserDefinedFunction udf
            && deniesDeterminism(udf.getFunction()))) {
      return VOLATILE;
    }
    return operator.isDynamicFunction() ? DYNAMIC : STABLE;
  }

  /** Returns the stability of an operator whose operands read no row. */
  public static Stability onConstants(SqlOperator operator) {
    boolean isUnmarked =
        method(operator) != null
            && !(operator instanceof JavaFunction)
            && !isMarked(operator, Deterministic.class);
    return of(operator).and(isUnmarked ? PER_ROW : STABLE);
  }

  /** Returns the stability of the least stable operator in a tree, lambda bodies included. */
  public static Stability of(RexNode node) {
    return RexTrees.calls(List.of(node)).stream()
        .map(call -> of(call.getOperator()))
        .reduce(STABLE, Stability::and);
  }

  Stability and(Stability other) {
    return compareTo(other) >= 0 ? this : other;
  }

  /** Calcite 1.36 calls RAND and RAND_INTEGER only dynamic. */
  private static boolean isRand(SqlOperator operator) {
    return operator.isDynamicFunction() && operator.getName().startsWith("RAND");
  }

  /** Calcite's interface of a function has no such method, so an engine adds one of its own. */
  private static boolean deniesDeterminism(Object function) {
    try {
      Optional<Method> test = IS_DETERMINISTIC.get(function.getClass());
      return test.isPresent() && !Boolean.TRUE.equals(test.get().invoke(function));
    } catch (ReflectiveOperationException e) {
      return true;
    }
  }

  /** Calcite calls every Java function deterministic, whatever its annotations say. */
  private static boolean isMarked(SqlOperator operator, Class<? extends Annotation> mark) {
    Method method = method(operator);
    return method != null
        && (method.isAnnotationPresent(mark)
            || method.getDeclaringClass().isAnnotationPresent(mark));
  }

  private static @Nullable Method method(SqlOperator operator) {
    return operator instanceof SqlUserDefinedFunction udf
            && udf.getFunction() instanceof ReflectiveFunctionBase function
        ? function.method
        : null;
  }
}
