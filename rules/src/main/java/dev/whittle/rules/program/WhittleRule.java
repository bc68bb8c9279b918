package dev.whittle.rules.program;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.whittle.rex.ReusePolicy;
import dev.whittle.rules.decision.Decisions;
import dev.whittle.rules.host.GuardedCasts;
import dev.whittle.rules.host.Hints;
import dev.whittle.rules.host.Operators;
import dev.whittle.rules.volcano.PlannerRun;
import dev.whittle.rules.walk.Plans;
import java.util.function.Supplier;
import org.apache.calcite.plan.RelOptRuleCall;
import org.apache.calcite.plan.RelRule;
import org.apache.calcite.plan.hep.HepPlanner;
import org.apache.calcite.plan.volcano.VolcanoPlanner;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.rules.TransformationRule;

/** What all of Whittle's rules have in common: how they ask the host, fire and decline. */
public abstract class WhittleRule extends RelRule<RuleConfig<?>> implements TransformationRule {
  /** Creates a rule. */
  protected WhittleRule(RuleConfig<?> config) {
    super(config);
  }

  /** Returns what the host knows of its functions. */
  protected final ReusePolicy policy() {
    return config.choice().policy();
  }

  @Override
  public final boolean matches(RelOptRuleCall call) {
    Capability needed = config.needs();
    return Operators.mayRewrite(call)
        && applies(call)
        && (needed == null || can(call, needed))
        // Volcano has no root at first, and must get the same answer later. So replace asks again.
        && !(MistypedReads.areIn(root(call)) && declinesMistyped(call, call.rel(0)));
  }

  private boolean declinesMistyped(RelOptRuleCall call, RelNode plan) {
    boolean isMistyped = MistypedReads.areIn(plan);
    if (isMistyped) {
      decline(call.rel(0), () -> "a field is read as NOT NULL above an outer join that pads it");
    }
    return isMistyped;
  }

  private static RelNode root(RelOptRuleCall call) {
    return requireNonNullElse(call.getPlanner().getRoot(), call.rel(0));
  }

  /** A quick test of a whole plan, which spares a program a pass over it. */
  public boolean mayHaveWork(RelNode plan) {
    return true;
  }

  /** Returns whether the match is the root of a {@code HepPlanner}, from where a rule sees all. */
  protected static boolean isAtRoot(RelOptRuleCall call) {
    return call.getPlanner() instanceof HepPlanner hep
        && call.rel(0).equals(Plans.stripped(requireNonNull(hep.getRoot())));
  }

  /** A quick test, beyond the operands, of whether the rule may have work. */
  protected boolean applies(RelOptRuleCall call) {
    return true;
  }

  /** Returns whether the host can run something. */
  protected final boolean can(RelOptRuleCall call, Capability capability) {
    RelNode root = root(call);
    return (capability == Capability.MARKED_CALC && isVolcano(call))
        || config.choice().has(capability, root.getCluster().getPlanner(), root.getConvention());
  }

  /** Returns whether the planner keeps alternatives, and chooses by cost. */
  protected static boolean isVolcano(RelOptRuleCall call) {
    return call.getPlanner() instanceof VolcanoPlanner;
  }

  /** Says why an operator is left alone. The words are built only if someone listens. */
  protected final void decline(RelNode rel, Supplier<String> reason) {
    Decisions.declined(this, rel, reason);
  }

  /** Replaces the matched operator, and says what that saves. */
  protected final void fire(RelOptRuleCall call, RelNode result, Supplier<String> saving) {
    Decisions.fired(this, call.rel(0), saving);
    replace(call, result);
  }

  /** Replaces the matched operator and keeps its hints, unless that is undone again and again. */
  protected final void replace(RelOptRuleCall call, RelNode result) {
    if (declinesMistyped(call, root(call))) {
      return;
    }
    if (!canBeUndone() || PlannerRun.of(call.getPlanner()).allows(this)) {
      call.transformTo(Hints.keep(call.rel(0), GuardedCasts.mend(result)));
    } else {
      decline(call.rel(0), () -> "gives up, as other rules keep undoing its work");
    }
  }

  /** Returns whether a host may have a rule that does the opposite of this one. */
  protected boolean canBeUndone() {
    return true;
  }
}
