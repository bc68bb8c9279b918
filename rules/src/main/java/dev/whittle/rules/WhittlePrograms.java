package dev.whittle.rules;

import com.google.common.collect.ImmutableList;
import dev.whittle.rex.ReusePolicy;
import dev.whittle.rules.expand.AggregateExpandRule;
import dev.whittle.rules.expand.ExpandHoistRule;
import dev.whittle.rules.match.MatchRules;
import dev.whittle.rules.nested.NestedRules;
import dev.whittle.rules.reuse.CalcCarryRule;
import dev.whittle.rules.reuse.CalcMarkRule;
import dev.whittle.rules.reuse.CalcStackRule;
import java.util.List;
import java.util.function.Predicate;
import org.apache.calcite.plan.RelOptCostImpl;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.plan.hep.HepMatchOrder;
import org.apache.calcite.plan.hep.HepPlanner;
import org.apache.calcite.plan.hep.HepProgram;
import org.apache.calcite.plan.hep.HepProgramBuilder;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.tools.Program;

/**
 * Whittle's logical rules in the right order: prune nested fields, then share calls. Run a program
 * after Calcite's merge rules, which inline what it has shared. The Projects that sharing adds are
 * pruned in their turn.
 */
public final class WhittlePrograms {
  private WhittlePrograms() {}

  /** Applies {@link #marked} under the default policy. */
  public static RelNode optimize(RelNode rel) {
    return run(rule -> true, markedSteps(ReusePolicy.DEFAULT), rel);
  }

  /** Returns the program for engines that run marked Calcs and Expand. */
  public static Program marked(ReusePolicy policy) {
    return program(rule -> true, markedSteps(policy));
  }

  /** Returns the program for engines that know only Calcite's own operators. */
  public static Program stacked(ReusePolicy policy) {
    RelOptRule stack = CalcStackRule.Config.DEFAULT.withPolicy(policy).toRule();
    return program(
        NestedRules::isPortable,
        after(MatchRules.plain(), stack, carry(policy), stack, NestedRules.PROJECT_TRANSPOSE));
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

  private static Program program(Predicate<RelOptRule> prunes, List<RelOptRule> steps) {
    return (planner, rel, traits, materializations, lattices) -> run(prunes, steps, rel);
  }

  private static RelNode run(Predicate<RelOptRule> prunes, List<RelOptRule> steps, RelNode rel) {
    HepProgramBuilder program = HepProgram.builder().addMatchOrder(HepMatchOrder.TOP_DOWN);
    steps.forEach(program::addRuleInstance);
    // As a DAG, Hep would merge subtrees that differ only in the names of their columns.
    boolean noDag = true;
    HepPlanner planner = new HepPlanner(program.build(), null, noDag, null, RelOptCostImpl.FACTORY);
    planner.setRoot(WhittleRules.NESTED_SCAN.narrowScans(NestedRules.prune(rel, prunes)));
    return planner.findBestExp();
  }
}
