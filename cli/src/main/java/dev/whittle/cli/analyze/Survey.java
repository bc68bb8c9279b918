package dev.whittle.cli.analyze;

import dev.whittle.rex.RexTrees;
import dev.whittle.rex.Stability;
import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.calcite.adapter.enumerable.EnumerableLimit;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Match;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.runtime.SqlFunctions;
import org.apache.calcite.schema.impl.ScalarFunctionImpl;
import org.apache.calcite.sql.SqlFunction;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.validate.SqlUserDefinedFunction;
import org.jspecify.annotations.Nullable;

/** The functions that a plan calls, and what leaves its result open. */
final class Survey {
  private final Map<Method, String> javaFunctions = new HashMap<>();
  private final Map<String, String> builtIns = new HashMap<>();
  private final Set<String> functions = new TreeSet<>();
  private @Nullable String unstableFunction;
  private boolean hasLimit;

  private Survey() {}

  static Survey of(RelNode plan) {
    Survey survey = new Survey();
    survey.visit(plan);
    return survey;
  }

  Set<String> functions() {
    return functions;
  }

  /** Returns a function whose value may differ from one run to the next. */
  @Nullable String unstableFunction() {
    return unstableFunction;
  }

  boolean hasLimit() {
    return hasLimit;
  }

  /** Returns the function that a method implements. Calcite names its own after their functions. */
  @Nullable String functionOf(Method method) {
    boolean calcites =
        method.getDeclaringClass().getPackageName().equals(SqlFunctions.class.getPackageName());
    return javaFunctions.getOrDefault(
        method, calcites ? builtIns.get(key(method.getName())) : null);
  }

  private void visit(RelNode rel) {
    RexShuttle calls =
        RexTrees.onCalls(
            call -> {
              note(call.getOperator());
              return call;
            });
    if (rel instanceof Match match) {
      calls.visitEach(match.getMeasures().values());
      calls.visitEach(match.getPatternDefinitions().values());
    } else {
      rel.accept(calls);
    }
    hasLimit |=
        rel instanceof EnumerableLimit
            || (rel instanceof Sort sort && (sort.fetch != null || sort.offset != null));
    rel.getInputs().forEach(this::visit);
  }

  private void note(SqlOperator operator) {
    if (!(operator instanceof SqlFunction)) {
      return;
    }
    String name = operator.getName();
    if (operator instanceof SqlUserDefinedFunction udf
        && udf.getFunction() instanceof ScalarFunctionImpl java) {
      javaFunctions.putIfAbsent(java.method, name);
    } else {
      builtIns.put(key(name), name);
    }
    functions.add(name);
    if (Stability.of(operator) != Stability.STABLE) {
      unstableFunction = name;
    }
  }

  private static String key(String name) {
    return name.replace("_", "").toLowerCase(Locale.ROOT);
  }
}
