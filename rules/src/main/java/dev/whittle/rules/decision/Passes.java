package dev.whittle.rules.decision;

import static java.util.Objects.requireNonNull;

import dev.whittle.rules.walk.Plans;
import java.util.Collection;
import java.util.List;
import org.apache.calcite.plan.MulticastRelOptListener;
import org.apache.calcite.plan.RelOptCostImpl;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.plan.RelOptRuleCall;
import org.apache.calcite.plan.RelOptRuleOperand;
import org.apache.calcite.plan.hep.HepMatchOrder;
import org.apache.calcite.plan.hep.HepPlanner;
import org.apache.calcite.plan.hep.HepProgram;
import org.apache.calcite.rel.RelNode;
import org.apiguardian.api.API;

/** Runs rules over a plan, and tells each {@link Observer} of their firings. */
@API(status = API.Status.INTERNAL)
public final class Passes {
  private Passes() {}

  /**
   * Applies rules together, from the top down, until none fires. Returns {@code plan} itself if
   * none does.
   */
  public static RelNode together(Collection<? extends RelOptRule> rules, RelNode plan) {
    return together(rules, plan, /* isObserved= */ true);
  }

  /** As {@link #together}, for a result that may be thrown away. No observer hears of it. */
  public static RelNode onTrial(Collection<? extends RelOptRule> rules, RelNode plan) {
    return together(rules, plan, /* isObserved= */ false);
  }

  private static RelNode together(
      Collection<? extends RelOptRule> rules, RelNode plan, boolean isObserved) {
    // Most plans have nothing for most rules, and a planner takes time to set up.
    return Plans.contains(
            plan, rel -> rules.stream().anyMatch(rule -> takes(rule.getOperand(), rel)))
        ? run(
            HepProgram.builder()
                .addMatchOrder(HepMatchOrder.TOP_DOWN)
                .addRuleCollection(List.copyOf(rules))
                .build(),
            plan,
            isObserved)
        : plan;
  }

  private static boolean takes(RelOptRuleOperand operand, RelNode rel) {
    return operand.matches(rel)
        && operand.getChildOperands().stream()
            .allMatch(child -> rel.getInputs().stream().anyMatch(input -> takes(child, input)));
  }

  public static RelNode run(HepProgram program, RelNode plan) {
    return run(program, plan, /* isObserved= */ true);
  }

  private static RelNode run(HepProgram program, RelNode plan, boolean isObserved) {
    // As a DAG, Hep would merge subtrees that differ only in the names of their columns.
    boolean noDag = true;
    HepPlanner planner =
        new HepPlanner(
            program,
            plan.getCluster().getPlanner().getContext(),
            noDag,
            null,
            RelOptCostImpl.FACTORY);
    Recorder recorder = new Recorder(plan, isObserved);
    planner.addListener(recorder);
    planner.setRoot(plan);
    RelNode result = planner.findBestExp();
    return recorder.hasFired ? result : plan;
  }

  /** Reports a rule that was applied without a planner. */
  public static void fired(RelOptRule rule, RelNode before, RelNode after) {
    fired(new Firing(rule.toString(), before, before, after));
  }

  private static void fired(Firing firing) {
    Decisions.OBSERVERS.get().stream()
        .filter(Observer::wantsFirings)
        .forEach(observer -> observer.fired(firing));
  }

  private static final class Recorder extends MulticastRelOptListener {
    private final boolean isObserved;
    private RelNode plan;
    private boolean hasFired;

    Recorder(RelNode plan, boolean isObserved) {
      this.isObserved = isObserved;
      this.plan = plan;
    }

    @Override
    public void ruleProductionSucceeded(RuleProductionEvent event) {
      hasFired = true;
      if (isObserved
          && !event.isBefore()
          && Decisions.OBSERVERS.get().stream().anyMatch(Observer::wantsFirings)) {
        RelOptRuleCall call = event.getRuleCall();
        RelNode before = plan;
        plan = Plans.outOfPlanner(requireNonNull(call.getPlanner().getRoot()));
        fired(new Firing(call.getRule().toString(), call.rel(0), before, plan));
      }
    }
  }
}
