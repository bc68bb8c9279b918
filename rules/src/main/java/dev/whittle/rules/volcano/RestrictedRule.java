package dev.whittle.rules.volcano;

import java.util.function.Predicate;
import org.apache.calcite.plan.RelOptRuleCall;
import org.apache.calcite.plan.RelRule;
import org.apache.calcite.rel.rules.TransformationRule;
import org.apiguardian.api.API;

/** One of Calcite's rules, which fires only where a further test holds. */
@API(status = API.Status.INTERNAL)
public final class RestrictedRule extends RelRule<RelRule.Config> implements TransformationRule {
  private final RelRule<?> rule;
  private final Predicate<RelOptRuleCall> test;

  public RestrictedRule(String name, RelRule<?> rule, Predicate<RelOptRuleCall> test) {
    super(rule.config.withDescription(name));
    this.rule = rule;
    this.test = test;
  }

  @Override
  public boolean matches(RelOptRuleCall call) {
    return rule.matches(call) && test.test(call);
  }

  @Override
  public void onMatch(RelOptRuleCall call) {
    rule.onMatch(call);
  }
}
