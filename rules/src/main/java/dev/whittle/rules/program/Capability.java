package dev.whittle.rules.program;

import dev.whittle.rules.expand.Expand;
import dev.whittle.rules.match.MarkedMatch;
import dev.whittle.rules.reuse.MarkedCalc;
import dev.whittle.rules.reuse.SharedPlan;

/** What an engine can run beside Calcite's own operators and functions. */
public enum Capability {
  /** A {@link MarkedCalc}. Without it, a shared call becomes a column of an operator below. */
  MARKED_CALC,
  /** An {@link Expand}. Without it, DISTINCT aggregates and grouping sets stay as they are. */
  EXPAND,
  /** A {@link MarkedMatch}, whose aggregates may be lazy. */
  MARKED_MATCH,
  /** A Java function that Whittle supplies, as Calcite's {@code ScalarFunctionImpl}. */
  JAVA_FUNCTIONS,

  /**
   * A {@link SharedPlan}. No fallback takes one out again, so {@link RuleChoice#DEFAULT} does not
   * assume this.
   */
  SHARED_PLAN
}
