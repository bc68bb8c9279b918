package dev.whittle.enumerable.plan;

import dev.whittle.enumerable.barrier.Barrier;
import dev.whittle.enumerable.barrier.NeedlessCallsRule;
import dev.whittle.enumerable.codegen.IntegerSums;
import dev.whittle.enumerable.match.nfa.Budget;
import dev.whittle.enumerable.operator.CompiledAggregate;
import dev.whittle.enumerable.operator.CompiledExpand;
import dev.whittle.enumerable.operator.CompiledSharedPlan;
import dev.whittle.enumerable.operator.PendingAggregate;
import dev.whittle.enumerable.operator.ToEnumerable;
import dev.whittle.enumerable.workaround.AsofJoins;
import dev.whittle.enumerable.workaround.EmptyTotals;
import dev.whittle.enumerable.workaround.SortedWindows;
import dev.whittle.enumerable.workaround.StructKeys;
import dev.whittle.rules.WhittleRules;
import dev.whittle.rules.expand.AggregateExpandRule;
import dev.whittle.rules.expand.LogicalExpand;
import dev.whittle.rules.program.RuleChoice;
import dev.whittle.rules.reuse.SharedPlan;
import dev.whittle.rules.volcano.BorrowedPlanner;
import java.util.List;
import java.util.function.Predicate;
import org.apache.calcite.adapter.enumerable.EnumerableRules;
import org.apache.calcite.plan.RelOptLattice;
import org.apache.calcite.plan.RelOptMaterialization;
import org.apache.calcite.plan.RelOptPlanner;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.logical.LogicalAggregate;
import org.apache.calcite.rel.rules.CoreRules;
import org.apache.calcite.tools.Program;

/** Runs the caller's cost-based planner, with rules for Whittle's operators lent to it. */
record CostBasedPlanning(RuleChoice choice, Budget.Limits limits) implements Program {
  private static final RelOptRule EXPAND_TO_ENUMERABLE =
      ToEnumerable.rule(
          "CompiledExpandRule",
          LogicalExpand.class,
          expand -> true,
          expand -> CompiledExpand.of(expand, ToEnumerable.input(expand)));

  private static final RelOptRule SHARED_PLAN_TO_ENUMERABLE =
      ToEnumerable.rule(
          "CompiledSharedPlanRule",
          SharedPlan.class,
          shared -> true,
          shared -> new CompiledSharedPlan(ToEnumerable.input(shared), shared.key()));

  /** For a program that has no place for shared rows. */
  static final RelOptRule UNSHARE =
      ToEnumerable.rule("UnsharePlanRule", SharedPlan.class, shared -> true, ToEnumerable::input);

  @Override
  public RelNode run(
      RelOptPlanner planner,
      RelNode rel,
      RelTraitSet required,
      List<RelOptMaterialization> views,
      List<RelOptLattice> lattices) {
    try (BorrowedPlanner rules = new BorrowedPlanner(planner)) {
      Pruning.keepLeavesBelowSorts(rules, rel, choice);
      // That rule runs the argument of SUM(CASE WHEN c THEN f(x) END) on every row.
      rules.replace(CoreRules.AGGREGATE_CASE_TO_FILTER);
      rules.add(EXPAND_TO_ENUMERABLE);
      rules.add(Barrier.TO_ENUMERABLE);
      rules.add(Barrier.PRUNE_EMPTY);
      rules.replace(UNSHARE);
      rules.add(SHARED_PLAN_TO_ENUMERABLE);
      rules.add(NeedlessCallsRule.INSTANCE);
      SortedWindows.keep(rules);
      AsofJoins.keep(rules, rel);
      rules.replace(EnumerableRules.ENUMERABLE_MATCH_RULE);
      rules.add(Matches.toEnumerable(choice.policy(), limits));
      takeOverAggregates(rules);
      rules.replace(CoreRules.AGGREGATE_REDUCE_FUNCTIONS, IntegerSums.REDUCE_OTHERS);
      EmptyTotals.keep(rules);
      views.forEach(planner::addMaterialization);
      lattices.forEach(planner::addLattice);
      planner.setRoot(rel);
      RelTraitSet wanted = StructKeys.withoutOrder(required, rel);
      planner.setRoot(rel.getTraitSet().equals(wanted) ? rel : planner.changeTraits(rel, wanted));
      return planner.chooseDelegate().findBestExp();
    }
  }

  /** Leaves to Calcite's rule only the DISTINCT aggregates that Whittle does not expand. */
  private void takeOverAggregates(BorrowedPlanner rules) {
    AggregateExpandRule expand = choice.configure(WhittleRules.AGGREGATE_EXPAND);
    Predicate<Aggregate> isOurs =
        rel -> rel.containsDistinctCall() && choice.isEnabled(expand) && expand.accepts(rel);
    Predicate<Aggregate> hasAverage =
        rel ->
            !rel.containsDistinctCall()
                && rel.getAggCallList().stream()
                    .anyMatch(call -> IntegerSums.isAverage(call.getAggregation(), call.getType()));
    rules.add(
        ToEnumerable.rule(
            "PendingAggregateRule",
            LogicalAggregate.class,
            rel -> isOurs.or(hasAverage).test(rel) && CompiledAggregate.hasImplementors(rel),
            PendingAggregate::of));
    rules.restrict(
        CoreRules.AGGREGATE_EXPAND_DISTINCT_AGGREGATES, Aggregate.class, isOurs.negate());
  }
}
