package dev.whittle.cli.engine;

import dev.whittle.enumerable.plan.CompiledProgram;
import dev.whittle.rules.WhittlePrograms;
import dev.whittle.rules.WhittleRules;
import dev.whittle.rules.program.RuleChoice;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.tools.Program;
import org.apiguardian.api.API;

/** The rules of one command: those that are chosen of Whittle's, after the {@code extra} ones. */
@API(status = API.Status.INTERNAL)
public record Rules(RuleChoice choice, ExtraRules extra) {
  /** It takes the place of marks, for engines that have none. */
  public static final String OFF_BY_DEFAULT = WhittleRules.CALC_STACK.toString();

  /** Returns whether one of Whittle's rules runs unless it is switched off. */
  public static boolean isOnByDefault(String name) {
    return !name.equals(OFF_BY_DEFAULT) && !name.equals(WhittleRules.JSON_LEAVES.toString());
  }

  /** Returns whether the plan is for another engine, so that it can be shown but not run. */
  public boolean isForOtherEngine() {
    return choice.isEnabled(WhittleRules.CALC_STACK);
  }

  public RelNode optimizeLogically(RelNode plan) {
    return WhittlePrograms.optimize(
        extra.apply(plan), isForOtherEngine() ? choice.withCapabilities() : choice);
  }

  /** Returns what the driver runs, which is without the extra rules. */
  public Program program() {
    return new CompiledProgram(choice);
  }
}
