package dev.whittle.rules.reuse;

import dev.whittle.rex.ExprGraph;
import dev.whittle.rex.ReusePolicy;
import dev.whittle.rex.Verdict;
import dev.whittle.rules.decision.Attempts;
import dev.whittle.rules.decision.Decisions;
import dev.whittle.rules.host.Hints;
import dev.whittle.rules.host.Operators;
import org.apache.calcite.plan.RelOptRuleCall;
import org.apache.calcite.plan.RelRule;
import org.apache.calcite.plan.volcano.VolcanoPlanner;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.rules.TransformationRule;
import org.immutables.value.Value;

/**
 * Computes repeated costly calls in Projects or Calcs below their uses, for engines whose code
 * generator knows no marks.
 *
 * <pre>
 * Project f(a) + 1                      Project f + 1
 *   Filter b = 1 AND f(a) &gt; 0     =&gt;      Filter f &gt; 0
 *                                           Project a, b, f := f(a)
 *                                             Filter b = 1
 * </pre>
 *
 * <ul>
 *   <li>A call goes above the conjuncts that guard it, so it runs on no new row.
 *   <li>A call whose every use is in a CASE arm or the like is hoisted under the disjunction of its
 *       guards, if they are small and cannot fail. Otherwise it stays where it is.
 *   <li>The operator has no window call or sub-query, and no non-deterministic call with two uses,
 *       which splitting could run twice.
 * </ul>
 *
 * <p>It ends because no operator that it makes repeats a call that can be hoisted. Run it after
 * Calcite's merge rules, which undo it; beside them, it gives up after a while. In Volcano it does
 * nothing: there a {@link MarkedCalc} falls back to this form.
 */
@Value.Enclosing
public final class CalcStackRule extends RelRule<CalcStackRule.Config>
    implements TransformationRule {
  private final Attempts attempts = new Attempts();

  private CalcStackRule(Config config) {
    super(config);
  }

  @Override
  public boolean matches(RelOptRuleCall call) {
    return !(call.getPlanner() instanceof VolcanoPlanner) && Operators.mayRewrite(call);
  }

  private static boolean isUnmarked(RelNode rel) {
    return Layer.isLayer(rel) && !(rel instanceof MarkedCalc);
  }

  @Override
  public void onMatch(RelOptRuleCall call) {
    RelNode top = call.rel(0);
    ReusePolicy policy = config.policy().forColumns();
    ExprGraph graph = new ExprGraph();
    Layer layer = Layer.fuseToStack(graph, top, policy);
    Verdict verdict = layer.verdict(policy);
    Decisions.declinedEach(this, top, () -> verdict.refusals(layer.inputNames()));
    if (verdict.shared().isEmpty()) {
      return;
    }
    if (layer.isPinned()) {
      Decisions.declined(this, top, () -> "not shared: the operator has a window or a sub-query");
      return;
    }
    if (!verdict.with(Verdict.Reuse.ONE_CALL_SITE).isEmpty()) {
      Decisions.declined(this, top, () -> "not split: a non-deterministic call has two uses");
      return;
    }
    Operators operators = Operators.of(call);
    if (operators == null) {
      return;
    }
    RelNode stack = new Stacker(graph, policy, top, layer, operators).stack();
    if (stack == null) {
      Decisions.declined(
          this,
          top,
          () ->
              "not hoisted: `%s` has no small guard that is safe to test ahead"
                  .formatted(verdict.shared().get(0).describe(layer.inputNames())));
    } else if (attempts.allow(call, top)) {
      Decisions.fired(this, top, () -> "repeated calls are computed once, in a column below");
      call.transformTo(Hints.keep(top, stack));
    }
  }

  /** Rule configuration. */
  @Value.Immutable
  public interface Config extends PolicyConfig {
    /** Matches any Project, Filter or Calc that is not marked. */
    Config DEFAULT =
        ImmutableCalcStackRule.Config.builder()
            .operandSupplier(
                b -> b.operand(RelNode.class).predicate(CalcStackRule::isUnmarked).anyInputs())
            .build();

    /** Sets {@link #policy()}. */
    Config withPolicy(ReusePolicy policy);

    /** Returns a configuration that matches only one class of operator at its top. */
    default Config withOperandFor(Class<? extends RelNode> operator) {
      return withOperandSupplier(
              b -> b.operand(operator).predicate(CalcStackRule::isUnmarked).anyInputs())
          .as(Config.class);
    }

    @Override
    default CalcStackRule toRule() {
      return new CalcStackRule(this);
    }
  }
}
