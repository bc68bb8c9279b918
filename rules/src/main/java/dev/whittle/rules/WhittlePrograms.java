package dev.whittle.rules;

import com.google.common.collect.ImmutableList;
import dev.whittle.rex.ReusePolicy;
import dev.whittle.rules.decision.Passes;
import dev.whittle.rules.expand.AggregateExpandRule;
import dev.whittle.rules.expand.ExpandHoistRule;
import dev.whittle.rules.match.MatchRules;
import dev.whittle.rules.nested.NestedRules;
import dev.whittle.rules.reuse.CalcCarryRule;
import dev.whittle.rules.reuse.CalcMarkRule;
import dev.whittle.rules.reuse.CalcStackRule;
import java.util.List;
import java.util.function.Predicate;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.plan.hep.HepMatchOrder;
import org.apache.calcite.plan.hep.HepProgram;
import org.apache.calcite.plan.hep.HepProgramBuilder;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.tools.Program;
import org.apiguardian.api.API;

/**
 * Whittle's logical rules in the right order: prune nested fields, then share calls. Run a program
 * after Calcite's merge rules, which inline what it has shared. The Projects that sharing adds are
 * pruned in their turn.
 */
public final class WhittlePrograms {
  private WhittlePrograms() {}

  /** Applies {@link #marked} under the default policy. */
  public static RelNode optimize(RelNode rel) {
    return run(markedSteps(ReusePolicy.DEFAULT), rel, rule -> true);
  }

  /** Applies some rules: in the order of {@link #stacked} if its own is one, else of marked. */
  @API(status = API.Status.INTERNAL)
  public static RelNode optimize(RelNode rel, Predicate<RelOptRule> enabled) {
    ReusePolicy policy = ReusePolicy.DEFAULT;
    return enabled.test(WhittleRules.CALC_STACK)
        ? run(stackedSteps(policy), rel, enabled.and(NestedRules::isPortable))
        : run(markedSteps(policy), rel, enabled);
  }

  /** Returns the program for engines that run marked Calcs and Expand. */
  public static Program marked(ReusePolicy policy) {
    return program(markedSteps(policy), rule -> true);
  }

  /** Returns the program for engines that know only Calcite's own operators. */
  public static Program stacked(ReusePolicy policy) {
    return program(stackedSteps(policy), NestedRules::isPortable);
  }

  private static List<RelOptRule> stackedSteps(ReusePolicy policy) {
    RelOptRule stack = CalcStackRule.Config.DEFAULT.withPolicy(policy).toRule();
    return after(MatchRules.plain(), stack, carry(policy), stack, NestedRules.PROJECT_TRANSPOSE);
  }

  private static List<RelOptRule> markedSteps(ReusePolicy policy) {
    RelOptRule mark = CalcMarkRule.Config.DEFAULT.withPolicy(policy).toRule();
    return after(
        MatchRules.marking(),
        mark,
        carry(policy),
        mark,
        AggregateExpandRule.Config.DEFAULT.withPolicy(policy).toRule(),
        ExpandHoistRule.Config.DEFAULT.withPolicy(policy).toRule(),
        NestedRules.PROJECT_TRANSPOSE,
        mark);
  }

  private static List<RelOptRule> after(List<RelOptRule> first, RelOptRule... then) {
    return ImmutableList.<RelOptRule>builder().addAll(first).add(then).build();
  }

  private static RelOptRule carry(ReusePolicy policy) {
    return CalcCarryRule.Config.DEFAULT.withPolicy(policy).toRule();
  }

  private static Program program(List<RelOptRule> steps, Predicate<RelOptRule> enabled) {
    return (planner, rel, traits, materializations, lattices) -> run(steps, rel, enabled);
  }

  private static RelNode run(List<RelOptRule> steps, RelNode rel, Predicate<RelOptRule> enabled) {
    RelNode pruned = NestedRules.prune(rel, enabled);
    if (enabled.test(WhittleRules.NESTED_SCAN)) {
      pruned = WhittleRules.NESTED_SCAN.narrowScans(pruned);
    }
    HepProgramBuilder program = HepProgram.builder().addMatchOrder(HepMatchOrder.TOP_DOWN);
    steps.stream().filter(enabled).forEach(program::addRuleInstance);
    return Passes.run(program.build(), pruned);
  }
}
