package dev.whittle.rules.decision;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.function.Consumer;
import org.apache.calcite.plan.RelOptCostImpl;
import org.apache.calcite.plan.RelOptListener;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.plan.RelOptRuleCall;
import org.apache.calcite.plan.hep.HepPlanner;
import org.apache.calcite.plan.hep.HepProgram;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.runtime.Hook;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;

/** Runs rules over a plan, and shows a listener the plan before and after each firing. */
@API(status = API.Status.INTERNAL)
public final class Passes {
  private static final ThreadLocal<@Nullable Consumer<Firing>> LISTENER = new ThreadLocal<>();

  private Passes() {}

  /** Hands {@code listener} each firing on this thread, until the result is closed. */
  public static Hook.Closeable listen(Consumer<Firing> listener) {
    Consumer<Firing> outer = LISTENER.get();
    LISTENER.set(outer == null ? listener : outer.andThen(listener));
    return () -> LISTENER.set(outer);
  }

  public static RelNode run(HepProgram program, RelNode rel) {
    // As a DAG, Hep would merge subtrees that differ only in the names of their columns.
    boolean noDag = true;
    HepPlanner planner = new HepPlanner(program, null, noDag, null, RelOptCostImpl.FACTORY);
    Consumer<Firing> listener = LISTENER.get();
    if (listener != null) {
      planner.addListener(new Recorder(listener, rel));
    }
    planner.setRoot(rel);
    return planner.findBestExp();
  }

  /** Reports a rule that was applied without a planner. */
  public static void fired(RelOptRule rule, RelNode before, RelNode after) {
    Consumer<Firing> listener = LISTENER.get();
    if (listener != null) {
      listener.accept(new Firing(rule.toString(), before, before, after));
    }
  }

  /** Copies a plan out of the planner, whose vertices change with each firing. */
  private static RelNode snapshot(RelNode vertex) {
    RelNode rel = vertex.stripped();
    List<RelNode> inputs = rel.getInputs().stream().map(Passes::snapshot).toList();
    return inputs.isEmpty() ? rel : rel.copy(rel.getTraitSet(), inputs);
  }

  private static final class Recorder implements RelOptListener {
    private final Consumer<Firing> listener;
    private RelNode plan;

    Recorder(Consumer<Firing> listener, RelNode plan) {
      this.listener = listener;
      this.plan = plan;
    }

    @Override
    public void ruleProductionSucceeded(RuleProductionEvent event) {
      if (!event.isBefore()) {
        RelOptRuleCall call = event.getRuleCall();
        RelNode before = plan;
        plan = snapshot(requireNonNull(call.getPlanner().getRoot()));
        listener.accept(new Firing(call.getRule().toString(), call.rel(0), before, plan));
      }
    }

    @Override
    public void relEquivalenceFound(RelEquivalenceEvent event) {}

    @Override
    public void ruleAttempted(RuleAttemptedEvent event) {}

    @Override
    public void relDiscarded(RelDiscardedEvent event) {}

    @Override
    public void relChosen(RelChosenEvent event) {}
  }
}
