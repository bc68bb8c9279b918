package dev.whittle.rules.match;

import org.apache.calcite.plan.Convention;
import org.apache.calcite.plan.RelOptRuleCall;
import org.apache.calcite.plan.RelRule;
import org.apache.calcite.plan.volcano.VolcanoPlanner;
import org.apache.calcite.rel.rules.TransformationRule;
import org.immutables.value.Value;

/**
 * Offers Volcano a plain Match in place of a {@link MarkedMatch}, so that conventions that know no
 * marks can still implement it.
 */
@Value.Enclosing
final class MatchUnmarkRule extends RelRule<MatchUnmarkRule.Config> implements TransformationRule {
  static final MatchUnmarkRule INSTANCE =
      new MatchUnmarkRule(
          ImmutableMatchUnmarkRule.Config.builder()
              .operandSupplier(b -> b.operand(MarkedMatch.class).trait(Convention.NONE).anyInputs())
              .build());

  private MatchUnmarkRule(Config config) {
    super(config);
  }

  @Override
  public boolean matches(RelOptRuleCall call) {
    return call.getPlanner() instanceof VolcanoPlanner;
  }

  @Override
  public void onMatch(RelOptRuleCall call) {
    MarkedMatch match = call.rel(0);
    call.transformTo(match.clauses().writePlain(match, match.getInput()));
  }

  /** Rule configuration. */
  @Value.Immutable
  interface Config extends RelRule.Config {
    @Override
    default MatchUnmarkRule toRule() {
      return new MatchUnmarkRule(this);
    }
  }
}
