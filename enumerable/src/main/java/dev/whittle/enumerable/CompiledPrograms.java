package dev.whittle.enumerable;

import dev.whittle.enumerable.plan.CompiledProgram;
import dev.whittle.enumerable.workaround.NullableArms;
import dev.whittle.rex.ReusePolicy;
import dev.whittle.rules.program.RuleChoice;
import org.apache.calcite.tools.Program;

/** Programs that plan as the {@code jdbc:whittle:} driver does, for those who drive a planner. */
public final class CompiledPrograms {
  private CompiledPrograms() {}

  /**
   * Returns a replacement for {@code Programs.standard()}. Its plans are enumerable, and have
   * compiled operators for Calc, Expand, Aggregate and Match.
   */
  public static Program standard(ReusePolicy policy) {
    return of(RuleChoice.DEFAULT.withPolicy(policy));
  }

  /** As {@link #standard}, with the rules of a choice. */
  public static Program of(RuleChoice choice) {
    Program program = new CompiledProgram(choice);
    return (planner, rel, required, views, lattices) ->
        program.run(planner, NullableArms.restore(rel), required, views, lattices);
  }
}
