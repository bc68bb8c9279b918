package dev.whittle.cli;

import dev.whittle.enumerable.CompiledPrograms;
import dev.whittle.rex.ReusePolicy;
import dev.whittle.rules.WhittlePrograms;
import dev.whittle.rules.WhittleRules;
import java.util.Set;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.tools.Program;

/** The rules of one command: Whittle's other than the {@code disabled}, after the {@code extra}. */
record Rules(Set<String> disabled, ExtraRules extra) {
  /** It takes the place of marks, for engines that have none. */
  static final Set<String> OFF_BY_DEFAULT = Set.of(WhittleRules.CALC_STACK.toString());

  /** Returns whether the plan is for another engine, so that it can be shown but not run. */
  boolean isForOtherEngine() {
    return isEnabled(WhittleRules.CALC_STACK);
  }

  RelNode optimizeLogically(RelNode plan) {
    return WhittlePrograms.optimize(extra.apply(plan), this::isEnabled);
  }

  /** Returns what the driver runs, which is without the extra rules. */
  Program program() {
    return CompiledPrograms.without(disabled, ReusePolicy.DEFAULT);
  }

  private boolean isEnabled(RelOptRule rule) {
    return !disabled.contains(rule.toString());
  }
}
