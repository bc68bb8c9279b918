package dev.whittle.cli.engine;

import dev.whittle.cli.script.BadInput;
import dev.whittle.cli.script.Problem;
import dev.whittle.rules.decision.Firing;
import dev.whittle.rules.decision.Observer;
import dev.whittle.rules.decision.Passes;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.plan.hep.HepProgram;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.runtime.Hook;

/** The enabled rules that are not Whittle's: Calcite's, or the user's own. */
public record ExtraRules(List<RelOptRule> rules) {
  public static final ExtraRules NONE = new ExtraRules(List.of());

  /** Ends rules that undo each other. */
  private static final int MOST_STEPS = 500;

  boolean isEmpty() {
    return rules.isEmpty();
  }

  /** Runs the rules together until none fires. */
  RelNode apply(RelNode plan) {
    if (isEmpty()) {
      return plan;
    }
    HepProgram program =
        HepProgram.builder().addMatchLimit(MOST_STEPS).addRuleCollection(rules).build();
    List<String> fired = new ArrayList<>();
    RelNode result;
    Observer counter =
        new Observer() {
          @Override
          public boolean wantsFirings() {
            return true;
          }

          @Override
          public void fired(Firing firing) {
            fired.add(firing.rule());
          }
        };
    try (Hook.Closeable listening = counter.listen()) {
      result = Passes.run(program, plan);
    } catch (RuntimeException | AssertionError e) {
      throw new BadInput("an enabled rule fails: " + Problem.of(e).message() + frame(e));
    }
    if (fired.size() >= MOST_STEPS) {
      throw new BadInput(
          "the enabled rules do not settle in %s steps; the last to fire is %s"
              .formatted(MOST_STEPS, fired.get(fired.size() - 1)));
    }
    return result;
  }

  /** Returns the line of the rule's code that an error came through. */
  private String frame(Throwable error) {
    for (StackTraceElement frame : error.getStackTrace()) {
      if (rules.stream().anyMatch(rule -> rule.getClass().getName().equals(frame.getClassName()))) {
        return ", at " + frame;
      }
    }
    return "";
  }
}
