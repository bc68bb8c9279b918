package dev.whittle.rules.reuse;

import dev.whittle.rex.ExprGraph;
import dev.whittle.rex.Verdict;
import dev.whittle.rules.decision.Decisions;
import dev.whittle.rules.host.Operators;
import dev.whittle.rules.program.RuleConfig;
import dev.whittle.rules.program.WhittleRule;
import dev.whittle.rules.walk.Plans;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.plan.RelOptRuleCall;
import org.apache.calcite.plan.volcano.RelSubset;
import org.apache.calcite.plan.volcano.VolcanoPlanner;
import org.apache.calcite.rel.RelNode;
import org.apiguardian.api.API;

/**
 * Turns a stack of Projects, Filters and Calcs that repeats a costly call into one {@link
 * MarkedCalc}.
 *
 * <pre>
 * Project f(a) + 1, f(a) + 2          Calc #1 + 1, #1 + 2 where #1 &gt; 0
 *   Filter f(a) &gt; 0             =&gt;      eager #1 := f(a)
 * </pre>
 *
 * <ul>
 *   <li>The operators are logical, because marks mean nothing to another convention.
 *   <li>None holds a window call or a sub-query, which a marked Calc cannot run.
 *   <li>The stack ends above a column that is not deterministic: inlined, it would run on other
 *       rows.
 * </ul>
 *
 * <p>It ends because each firing marks an operator or removes one.
 */
public final class CalcMarkRule extends WhittleRule {
  private CalcMarkRule(RuleConfig<CalcMarkRule> config) {
    super(config);
  }

  @Override
  protected boolean applies(RelOptRuleCall call) {
    // Volcano asks very often, and an operator of plain columns has nothing to share that the one
    // below has not.
    return !isVolcano(call)
        || call.rel(0) instanceof MarkedCalc
        || Layer.hasCostlyCall(call.rel(0), policy());
  }

  @Override
  public void onMatch(RelOptRuleCall call) {
    RelNode top = call.rel(0);
    Layer layer = Layer.fuseToMark(new ExprGraph(), top, policy());
    if (top instanceof MarkedCalc) {
      if (!layer.input().equals(top.getInput(0))) {
        replace(call, layer.write(top, top.getTraitSet(), Operators.logical()));
      }
    } else if (!isOffered(call, layer)
        && !(isVolcano(call) && isOnPhysicalTwin(layer))
        && report(top, layer)) {
      replace(call, layer.mark(top, policy()));
    }
  }

  /**
   * A stack that the host has merged again has the guards of the first, and would grow for ever.
   */
  private static boolean isOffered(RelOptRuleCall call, Layer layer) {
    RelSubset alternatives =
        call.getPlanner() instanceof VolcanoPlanner volcano ? volcano.getSubset(call.rel(0)) : null;
    return alternatives != null
        && alternatives.getRelList().stream()
            .anyMatch(
                rel -> rel instanceof MarkedCalc calc && calc.getInput().equals(layer.input()));
  }

  /**
   * Calcite's merge rules also put a logical operator on the physical form of one that it could
   * absorb. A mark there would stack further columns on those, again and again.
   */
  private static boolean isOnPhysicalTwin(Layer layer) {
    return layer.input() instanceof RelSubset input
        && input.getConvention() != Convention.NONE
        && Layer.isLayer(Plans.stripped(input));
  }

  /** Tells listeners what is and is not shared in a layer, and returns whether anything is. */
  @API(status = API.Status.INTERNAL)
  public boolean report(RelNode top, Layer layer) {
    Verdict verdict = layer.verdict(policy());
    Decisions.declinedEach(this, top, () -> verdict.refusals(layer.inputNames()));
    if (verdict.shared().isEmpty()) {
      return false;
    }
    if (layer.isPinned()) {
      decline(top, () -> "not shared: the operator has a window or a sub-query");
      return false;
    }
    Decisions.fired(this, top, () -> verdict.savings(layer.inputNames()));
    return true;
  }

  /** Rule configuration. */
  public interface Config {
    RuleConfig<CalcMarkRule> DEFAULT =
        RuleConfig.of(CalcMarkRule::new, RelNode.class, Layer::isOurs);
  }
}
