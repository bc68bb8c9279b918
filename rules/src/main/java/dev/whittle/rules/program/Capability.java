package dev.whittle.rules.program;

import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.plan.RelOptPlanner;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.plan.volcano.VolcanoPlanner;
import org.apache.calcite.rel.convert.ConverterRule;
import org.apache.calcite.rel.core.Window;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;

/**
 * What an engine can run beside Calcite's own operators and functions. Unless a {@link RuleChoice}
 * lists an engine's capabilities, they are found out as each constant says.
 */
public enum Capability {
  /**
   * A {@code MarkedCalc}. Without it, a shared call becomes a column of an operator below. Any
   * engine that plans with Volcano has it, as that planner can fall back to such columns.
   */
  MARKED_CALC,
  /**
   * An {@code Expand}. Without it, DISTINCT aggregates and grouping sets stay as they are. A
   * converter rule proves it.
   */
  EXPAND,
  /** A {@code MarkedMatch}, whose aggregates may be lazy. A converter rule proves it. */
  MARKED_MATCH,
  /**
   * A Java function that Whittle supplies, as Calcite's {@code ScalarFunctionImpl}. A plan for
   * Calcite's enumerable or bindable convention proves it.
   */
  JAVA_FUNCTIONS,
  /** A {@code SharedPlan}. A converter rule proves it. */
  SHARED_PLAN,
  /**
   * A window call, which is Calcite's own, but which not every engine runs. A converter rule proves
   * it.
   */
  WINDOWS;

  private static final Set<String> JAVA_CONVENTIONS = Set.of("ENUMERABLE", "BINDABLE");

  /** Marks the operator that needs a capability. */
  @API(status = API.Status.INTERNAL)
  @Inherited
  @Retention(RetentionPolicy.RUNTIME)
  public @interface Needs {
    Capability value();
  }

  /** Returns whether a planner has a rule that implements this capability's operator as such. */
  @API(status = API.Status.INTERNAL)
  public boolean hasConverter(RelOptPlanner planner) {
    return converters(planner).findAny().isPresent();
  }

  private Stream<RelOptRule> converters(RelOptPlanner planner) {
    return planner.getRules().stream()
        .filter(
            rule ->
                rule instanceof ConverterRule && isNeededBy(rule.getOperand().getMatchedClass()));
  }

  private boolean isNeededBy(Class<?> operator) {
    Needs needs = operator.getAnnotation(Needs.class);
    return needs != null
        ? needs.value() == this
        : this == WINDOWS && Window.class.isAssignableFrom(operator);
  }

  boolean isProven(RelOptPlanner planner, @Nullable Convention target) {
    // Frameworks gives every planner the enumerable rules, so those do not prove Java functions.
    return this == JAVA_FUNCTIONS
        ? target != null && JAVA_CONVENTIONS.contains(target.getName())
        : (this == MARKED_CALC && planner instanceof VolcanoPlanner)
            || converters(planner)
                .anyMatch(rule -> target == Convention.NONE || rule.getOutConvention() == target);
  }
}
