package dev.whittle.rules.program;

import dev.whittle.rules.host.Conversion;
import dev.whittle.rules.host.GuardedCasts;
import java.util.function.BiFunction;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.plan.RelOptRuleCall;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.tools.RelBuilder;
import org.apiguardian.api.API;

/**
 * Offers Volcano standard operators in place of one of Whittle's, so that a convention that does
 * not know it can still implement the plan. It offers nothing if the host has a converter.
 */
@API(status = API.Status.INTERNAL)
public final class FallbackRule extends WhittleRule {
  private final Class<? extends RelNode> operator;
  private final BiFunction<RelNode, RelBuilder, RelNode> standard;

  private <N extends RelNode> FallbackRule(
      RuleConfig<?> config, Class<N> operator, BiFunction<N, RelBuilder, RelNode> standard) {
    super(config);
    this.operator = operator;
    this.standard = (rel, builder) -> standard.apply(operator.cast(rel), builder);
  }

  public static <N extends RelNode> RelOptRule of(
      String name, Class<N> operator, BiFunction<N, RelBuilder, RelNode> standard) {
    return RuleConfig.<FallbackRule, N>of(
            config -> new FallbackRule(config, operator, standard),
            operator,
            rel -> rel.getConvention() == Convention.NONE)
        .withDescription(name)
        .toRule();
  }

  @Override
  public void onMatch(RelOptRuleCall call) {
    RelNode rel = call.rel(0);
    // Asked now and not at the match, as the host may add its rules after it has set the root.
    if (Conversion.rulesFor(rel)
        .noneMatch(rule -> operator.isAssignableFrom(rule.getOperand().getMatchedClass()))) {
      call.transformTo(GuardedCasts.mend(standard.apply(rel, call.builder())));
    }
  }
}
