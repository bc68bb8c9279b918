package dev.whittle.enumerable;

import dev.whittle.enumerable.matcher.Budget;
import dev.whittle.enumerable.plan.CompiledProgram;
import dev.whittle.enumerable.plan.RuleChoice;
import dev.whittle.rex.ReusePolicy;
import java.util.Set;
import org.apache.calcite.tools.Program;

/** Programs that plan as the {@code jdbc:whittle:} driver does, for those who drive a planner. */
public final class CompiledPrograms {
  private CompiledPrograms() {}

  /**
   * Returns a replacement for {@code Programs.standard()}. Its plans are enumerable, and have
   * compiled operators for Calc, Expand, Aggregate and Match.
   */
  public static Program standard(ReusePolicy policy) {
    return new CompiledProgram(new RuleChoice(policy, Set.of(), Budget.Limits.DEFAULT));
  }
}
