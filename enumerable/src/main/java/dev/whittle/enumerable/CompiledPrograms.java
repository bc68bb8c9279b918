package dev.whittle.enumerable;

import dev.whittle.enumerable.matcher.Budget;
import dev.whittle.enumerable.plan.CompiledProgram;
import dev.whittle.enumerable.plan.NullableArms;
import dev.whittle.enumerable.plan.RuleChoice;
import dev.whittle.rex.ReusePolicy;
import java.util.Set;
import org.apache.calcite.tools.Program;
import org.apiguardian.api.API;

/** Programs that plan as the {@code jdbc:whittle:} driver does, for those who drive a planner. */
public final class CompiledPrograms {
  private CompiledPrograms() {}

  /**
   * Returns a replacement for {@code Programs.standard()}. Its plans are enumerable, and have
   * compiled operators for Calc, Expand, Aggregate and Match.
   */
  public static Program standard(ReusePolicy policy) {
    Program program = without(Set.of(), policy);
    return (planner, rel, required, materializations, lattices) ->
        program.run(planner, NullableArms.restore(rel), required, materializations, lattices);
  }

  /** As {@link #standard}, with the rules of some names switched off. */
  @API(status = API.Status.INTERNAL)
  public static Program without(Set<String> disabled, ReusePolicy policy) {
    return new CompiledProgram(new RuleChoice(policy, disabled, Budget.Limits.DEFAULT));
  }
}
