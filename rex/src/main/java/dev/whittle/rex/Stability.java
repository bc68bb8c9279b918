package dev.whittle.rex;

import java.lang.reflect.Method;
import java.util.List;
import org.apache.calcite.linq4j.function.NonDeterministic;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.schema.impl.ReflectiveFunctionBase;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.validate.SqlUserDefinedFunction;
import org.apiguardian.api.API;

/** Whether two evaluations on the same operands give the same value. */
@API(status = API.Status.INTERNAL)
public enum Stability {
  STABLE,
  /** Depends on when the query runs, as {@code CURRENT_TIMESTAMP} does. */
  DYNAMIC,
  /** May differ at each call, as {@code RAND()} does. */
  VOLATILE;

  public static Stability of(SqlOperator operator) {
    if (!operator.isDeterministic() || isRand(operator) || isAnnotatedNonDeterministic(operator)) {
      return VOLATILE;
    }
    return operator.isDynamicFunction() ? DYNAMIC : STABLE;
  }

  /** Returns the stability of the least stable call in a tree, lambda bodies included. */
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

  /** Calcite calls every Java function deterministic, whatever its annotations say. */
  private static boolean isAnnotatedNonDeterministic(SqlOperator operator) {
    if (operator instanceof SqlUserDefinedFunction udf
        && udf.getFunction() instanceof ReflectiveFunctionBase function) {
      Method method = function.method;
      return method.isAnnotationPresent(NonDeterministic.class)
          || method.getDeclaringClass().isAnnotationPresent(NonDeterministic.class);
    }
    return false;
  }
}
