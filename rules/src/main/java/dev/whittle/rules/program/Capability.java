package dev.whittle.rules.program;

import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.Set;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.plan.RelOptPlanner;
import org.apache.calcite.plan.volcano.VolcanoPlanner;
import org.apache.calcite.rel.convert.ConverterRule;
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
  SHARED_PLAN;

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
    return planner.getRules().stream()
        .filter(ConverterRule.class::isInstance)
        .map(rule -> rule.getOperand().getMatchedClass().getAnnotation(Needs.class))
        .anyMatch(needs -> needs != null && needs.value() == this);
  }

  boolean isProven(RelOptPlanner planner, @Nullable Convention target) {
    // Frameworks gives every planner the enumerable rules, so those prove nothing.
    return this == JAVA_FUNCTIONS
        ? target != null && JAVA_CONVENTIONS.contains(target.getName())
        : (this == MARKED_CALC && planner instanceof VolcanoPlanner) || hasConverter(planner);
  }
}
