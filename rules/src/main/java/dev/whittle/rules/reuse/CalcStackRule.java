package dev.whittle.rules.reuse;

import dev.whittle.rex.ExprGraph;
import dev.whittle.rex.ReusePolicy;
import dev.whittle.rex.Verdict;
import dev.whittle.rules.decision.Decisions;
import dev.whittle.rules.host.Operators;
import dev.whittle.rules.program.RuleConfig;
import dev.whittle.rules.program.WhittleRule;
import org.apache.calcite.plan.RelOptRuleCall;
import org.apache.calcite.rel.RelNode;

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
public final class CalcStackRule extends WhittleRule {
  private CalcStackRule(RuleConfig<CalcStackRule> config) {
    super(config);
  }

  @Override
  protected boolean applies(RelOptRuleCall call) {
    return !isVolcano(call);
  }

  private static boolean isUnmarked(RelNode rel) {
    return Layer.isLayer(rel) && !(rel instanceof MarkedCalc);
  }

  @Override
  public void onMatch(RelOptRuleCall call) {
    RelNode top = call.rel(0);
    ReusePolicy policy = policy().forColumns();
    ExprGraph graph = new ExprGraph();
    Layer layer = Layer.fuseToStack(graph, top, policy);
    Verdict verdict = layer.verdict(policy);
    Decisions.declinedEach(this, top, () -> verdict.refusals(layer.inputNames()));
    if (verdict.shared().isEmpty()) {
      return;
    }
    if (layer.isPinned()) {
      decline(top, () -> "not shared: the operator has a window or a sub-query");
      return;
    }
    if (!verdict.with(Verdict.Reuse.ONE_CALL_SITE).isEmpty()) {
      decline(top, () -> "not split: a non-deterministic call has two uses");
      return;
    }
    Operators operators = Operators.of(call);
    if (operators == null) {
      return;
    }
    RelNode stack = new Stacker(graph, policy, top, layer, operators).stack();
    if (stack == null) {
      decline(
          top,
          () ->
              "not hoisted: `%s` has no small guard that is safe to test ahead"
                  .formatted(verdict.shared().get(0).describe(layer.inputNames())));
    } else {
      fire(call, stack, () -> "repeated calls are computed once, in a column below");
    }
  }

  /** Rule configuration. */
  public interface Config {
    RuleConfig<CalcStackRule> DEFAULT =
        RuleConfig.of(CalcStackRule::new, RelNode.class, CalcStackRule::isUnmarked);
  }
}
