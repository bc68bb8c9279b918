package dev.whittle.rules.reuse;

import dev.whittle.rules.program.RuleConfig;
import dev.whittle.rules.program.WhittleRule;
import dev.whittle.rules.walk.Plans;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.plan.RelOptRuleCall;
import org.apache.calcite.rel.RelNode;
import org.apiguardian.api.API;

/**
 * Has a deterministic sub-plan with a costly call computed once, if it stands at several places or
 * under a Correlate's right side.
 *
 * <pre>
 * Union                          Union
 *   Aggregate MIN(x)               Aggregate MIN(x)
 *     Project x := f(a)     =&gt;       SharedPlan 1: Project x := f(a)
 *   Aggregate MAX(x)               Aggregate MAX(x)
 *     Project x := f(a)              SharedPlan 1: Project x := f(a)
 * </pre>
 *
 * <ul>
 *   <li>The places have equal plans, or begin with the same calls on equal inputs. So no call runs
 *       on a new row, and the rule belongs after all that pushes filters down.
 *   <li>The sub-plan reads no outer row, and gives no object that can change.
 * </ul>
 *
 * <p>It matches the root, in Hep, and ends because it leaves alone a plan in which it has fired.
 * The engine must implement {@link SharedPlan}.
 */
public final class SubPlanShareRule extends WhittleRule {
  private SubPlanShareRule(RuleConfig<SubPlanShareRule> config) {
    super(config);
  }

  @Override
  protected boolean applies(RelOptRuleCall call) {
    return isAtRoot(call);
  }

  @Override
  public void onMatch(RelOptRuleCall call) {
    RelNode plan = Plans.outOfPlanner(call.rel(0));
    RelNode shared = share(plan);
    if (!shared.equals(plan)) {
      call.transformTo(shared);
    }
  }

  /** Applies the rule without a planner. Returns {@code plan} itself if it does not fire. */
  @API(status = API.Status.INTERNAL)
  public RelNode share(RelNode plan) {
    if (Plans.contains(plan, rel -> rel instanceof SharedPlan shared && shared.isDeterministic())) {
      return plan;
    }
    return new RepeatedWork(this, policy(), plan).share(plan, 1);
  }

  /** Rule configuration. */
  public interface Config {
    RuleConfig<SubPlanShareRule> DEFAULT =
        RuleConfig.of(
            SubPlanShareRule::new, RelNode.class, rel -> rel.getConvention() == Convention.NONE);
  }
}
