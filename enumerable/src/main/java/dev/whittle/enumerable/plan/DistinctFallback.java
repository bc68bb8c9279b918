package dev.whittle.enumerable.plan;

import java.util.function.Predicate;
import org.apache.calcite.plan.RelOptPlanner;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.logical.LogicalAggregate;
import org.apache.calcite.rel.rules.CoreRules;

/** Calcite's rule for DISTINCT aggregates, for those that we do not expand. */
final class DistinctFallback {
  private DistinctFallback() {}

  /** Replaces the rule, if the planner has it, with one for only the {@code wanted} aggregates. */
  static void install(RelOptPlanner planner, Predicate<Aggregate> wanted) {
    if (planner.removeRule(CoreRules.AGGREGATE_EXPAND_DISTINCT_AGGREGATES)) {
      planner.addRule(
          CoreRules.AGGREGATE_EXPAND_DISTINCT_AGGREGATES
              .config
              .withOperandSupplier(
                  b -> b.operand(LogicalAggregate.class).predicate(wanted).anyInputs())
              .toRule());
    }
  }
}
