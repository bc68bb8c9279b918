package dev.whittle.cli.engine;

import dev.whittle.enumerable.plan.CompiledProgram;
import dev.whittle.rules.WhittlePrograms;
import dev.whittle.rules.WhittleRules;
import dev.whittle.rules.program.Capability;
import dev.whittle.rules.program.RuleChoice;
import java.util.EnumSet;
import java.util.List;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.tools.Program;

/** The rules of one command: those that are chosen of Whittle's, after the {@code extra} ones. */
public record Rules(RuleChoice choice, ExtraRules extra) {
  /** The driver's rules. Stacking takes the place of marks, for engines that have none. */
  public static final RuleChoice DEFAULT =
      RuleChoice.DEFAULT.without(List.of(WhittleRules.CALC_STACK.toString()));

  /** Returns whether the plan is for another engine, so that it can be shown but not run. */
  public boolean isForOtherEngine() {
    return choice.isEnabled(WhittleRules.CALC_STACK);
  }

  public RelNode optimizeLogically(RelNode plan) {
    Capability[] capabilities =
        isForOtherEngine()
            ? new Capability[0]
            : EnumSet.complementOf(EnumSet.of(Capability.SHARED_PLAN)).toArray(Capability[]::new);
    return WhittlePrograms.optimize(extra.apply(plan), choice.withCapabilities(capabilities));
  }

  /** Returns what the driver runs, which is without the extra rules. */
  public Program program() {
    return new CompiledProgram(choice);
  }
}
