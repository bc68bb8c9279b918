package dev.whittle.rules;

import dev.whittle.rex.ReusePolicy;
import dev.whittle.rules.program.Phases;
import dev.whittle.rules.program.RuleChoice;
import java.util.List;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.tools.Program;

/** Whittle's logical rules in the right order. Run a program after Calcite's merge rules. */
public final class WhittlePrograms {
  private WhittlePrograms() {}

  /** Applies {@link #marked} under the default policy. */
  public static RelNode optimize(RelNode rel) {
    return optimize(rel, RuleChoice.DEFAULT);
  }

  /** Applies the rules of a choice. */
  public static RelNode optimize(RelNode rel, RuleChoice choice) {
    return of(choice)
        .run(rel.getCluster().getPlanner(), rel, rel.getTraitSet(), List.of(), List.of());
  }

  /** Returns the program that applies the rules of a choice. */
  public static Program of(RuleChoice choice) {
    return new Phases(choice).all();
  }

  /** Returns the program for engines that run marked Calcs and Expand. */
  public static Program marked(ReusePolicy policy) {
    return of(RuleChoice.DEFAULT.withPolicy(policy));
  }

  /** Returns the program for engines that know only Calcite's own operators. */
  public static Program stacked(ReusePolicy policy) {
    return of(RuleChoice.DEFAULT.withPolicy(policy).withCapabilities());
  }
}
