package dev.whittle.enumerable.workaround;

import dev.whittle.rules.program.BorrowedPlanner;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.rules.CoreRules;
import org.apache.calcite.rel.rules.PruneEmptyRules;
import org.apache.calcite.rel.rules.PruneEmptyRules.RemoveEmptySingleRule.RemoveEmptySingleRuleConfig;
import org.apiguardian.api.API;

/**
 * Keeps two of Calcite's rules from a ROLLUP, which they assume to give no row for no input. One
 * drops it over an input that is known to be empty, and one pushes a constant condition below it.
 */
@API(status = API.Status.INTERNAL)
public final class EmptyTotals {
  private static final RelOptRule PRUNE =
      RemoveEmptySingleRuleConfig.AGGREGATE
          .withOperandFor(Aggregate.class, EmptyTotals::hasNoTotal)
          .toRule();
  private static final RelOptRule TRANSPOSE =
      CoreRules.FILTER_AGGREGATE_TRANSPOSE
          .config
          .withOperandSupplier(
              b ->
                  b.operand(Filter.class)
                      .oneInput(
                          input ->
                              input
                                  .operand(Aggregate.class)
                                  .predicate(EmptyTotals::hasNoTotal)
                                  .anyInputs()))
          .toRule();

  private EmptyTotals() {}

  public static void keep(BorrowedPlanner planner) {
    planner.replace(PruneEmptyRules.AGGREGATE_INSTANCE, PRUNE);
    planner.replace(CoreRules.FILTER_AGGREGATE_TRANSPOSE, TRANSPOSE);
  }

  private static boolean hasNoTotal(Aggregate aggregate) {
    return !aggregate.hasEmptyGroup();
  }
}
