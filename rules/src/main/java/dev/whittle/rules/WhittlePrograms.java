package dev.whittle.rules;

import dev.whittle.rex.ReusePolicy;
import dev.whittle.rules.program.Capability;
import dev.whittle.rules.program.Phase;
import dev.whittle.rules.program.RuleChoice;
import dev.whittle.rules.reuse.MarkedCalc;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.tools.Program;

/** Whittle's rules in the right order. */
public final class WhittlePrograms {
  private WhittlePrograms() {}

  /**
   * Returns a program that runs the rules before and after your cost-based one. The shape of the
   * plan changes before it. Calls are shared after it, in your own operators, so that no merge rule
   * undoes that; and also before it, if your engine runs a {@link MarkedCalc}.
   */
  public static Program around(Program host, RuleChoice choice) {
    WhittleRules.check(choice);
    return (planner, rel, traits, views, lattices) -> {
      RuleChoice after = choice.in(planner, traits.getConvention());
      RuleChoice before =
          choice.runsItself(Capability.MARKED_CALC, planner)
              ? after
              : after.without(
                  WhittleRules.of(after, Phase.SHARE_CALLS).map(Object::toString).toList());
      return new Phases(after)
          .run(host.run(planner, new Phases(before).run(rel), traits, views, lattices));
    };
  }

  /** Applies the usual rules to a logical or a physical plan. */
  public static RelNode optimize(RelNode rel) {
    return optimize(rel, RuleChoice.DEFAULT);
  }

  /** Applies the rules of a choice to a logical or a physical plan. */
  public static RelNode optimize(RelNode rel, RuleChoice choice) {
    return of(choice)
        .run(rel.getCluster().getPlanner(), rel, rel.getTraitSet(), List.of(), List.of());
  }

  /** Returns the program that applies the rules of a choice. */
  public static Program of(RuleChoice choice) {
    WhittleRules.check(choice);
    return (planner, rel, traits, views, lattices) ->
        new Phases(choice.in(rel.getCluster().getPlanner(), traits.getConvention())).run(rel);
  }

  /** Returns the program for engines that run Whittle's marks, Expand and Java functions. */
  public static Program marked(ReusePolicy policy) {
    Set<Capability> all =
        EnumSet.complementOf(EnumSet.of(Capability.SHARED_PLAN, Capability.WINDOWS));
    return of(
        RuleChoice.DEFAULT.withPolicy(policy).withCapabilities(all.toArray(Capability[]::new)));
  }

  /** Returns the program for engines that know only Calcite's own operators. */
  public static Program stacked(ReusePolicy policy) {
    return of(RuleChoice.DEFAULT.withPolicy(policy).withCapabilities());
  }
}
