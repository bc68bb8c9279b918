package dev.whittle.rules.decision;

import static java.util.Objects.requireNonNull;

import dev.whittle.rules.walk.Plans;
import java.util.Collection;
import java.util.List;
import org.apache.calcite.plan.MulticastRelOptListener;
import org.apache.calcite.plan.RelOptCostImpl;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.plan.RelOptRuleCall;
import org.apache.calcite.plan.hep.HepMatchOrder;
import org.apache.calcite.plan.hep.HepPlanner;
import org.apache.calcite.plan.hep.HepProgram;
import org.apache.calcite.plan.hep.HepProgramBuilder;
import org.apache.calcite.rel.RelNode;
import org.apiguardian.api.API;

/** Runs rules over a plan, and tells each {@link Observer} of their firings. */
@API(status = API.Status.INTERNAL)
public final class Passes {
  private Passes() {}

  /** Applies rules together, from the top down, until none fires. */
  public static RelNode together(Collection<? extends RelOptRule> rules, RelNode plan) {
    return rules.isEmpty()
        ? plan
        : run(
            HepProgram.builder()
                .addMatchOrder(HepMatchOrder.TOP_DOWN)
                .addRuleCollection(List.copyOf(rules))
                .build(),
            plan);
  }

  /** Applies one rule after another, each from the top down until it no longer fires. */
  public static RelNode inTurn(List<? extends RelOptRule> rules, RelNode plan) {
    HepProgramBuilder program = HepProgram.builder().addMatchOrder(HepMatchOrder.TOP_DOWN);
    rules.forEach(program::addRuleInstance);
    return rules.isEmpty() ? plan : run(program.build(), plan);
  }

  public static RelNode run(HepProgram program, RelNode plan) {
    // As a DAG, Hep would merge subtrees that differ only in the names of their columns.
    boolean noDag = true;
    HepPlanner planner =
        new HepPlanner(
            program,
            plan.getCluster().getPlanner().getContext(),
            noDag,
            null,
            RelOptCostImpl.FACTORY);
    if (Decisions.OBSERVERS.get().stream().anyMatch(Observer::wantsFirings)) {
      planner.addListener(new Recorder(plan));
    }
    planner.setRoot(plan);
    return planner.findBestExp();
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
    private RelNode plan;

    Recorder(RelNode plan) {
      this.plan = plan;
    }

    @Override
    public void ruleProductionSucceeded(RuleProductionEvent event) {
      if (!event.isBefore()) {
        RelOptRuleCall call = event.getRuleCall();
        RelNode before = plan;
        plan = Plans.outOfPlanner(requireNonNull(call.getPlanner().getRoot()));
        fired(new Firing(call.getRule().toString(), call.rel(0), before, plan));
      }
    }
  }
}
