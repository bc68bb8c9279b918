package dev.whittle.rules.fallback;

import java.util.function.BiFunction;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.plan.RelOptRuleCall;
import org.apache.calcite.plan.RelRule;
import org.apache.calcite.plan.volcano.VolcanoPlanner;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.rules.TransformationRule;
import org.apache.calcite.tools.RelBuilder;
import org.apiguardian.api.API;
import org.immutables.value.Value;

/**
 * Offers Volcano standard operators in place of one of Whittle's, so that a convention that does
 * not know it can still implement the plan.
 */
@API(status = API.Status.INTERNAL)
@Value.Enclosing
public final class FallbackRule extends RelRule<FallbackRule.Config> implements TransformationRule {
  private FallbackRule(Config config) {
    super(config);
  }

  public static <R extends RelNode> RelOptRule of(
      String name, Class<R> operator, BiFunction<R, RelBuilder, RelNode> standard) {
    return ImmutableFallbackRule.Config.builder()
        .description(name)
        .operandSupplier(b -> b.operand(operator).trait(Convention.NONE).anyInputs())
        .standard((rel, builder) -> standard.apply(operator.cast(rel), builder))
        .build()
        .toRule();
  }

  @Override
  public boolean matches(RelOptRuleCall call) {
    return call.getPlanner() instanceof VolcanoPlanner;
  }

  @Override
  public void onMatch(RelOptRuleCall call) {
    call.transformTo(config.standard().apply(call.rel(0), call.builder()));
  }

  /** Rule configuration. */
  @Value.Immutable(singleton = false)
  interface Config extends RelRule.Config {
    BiFunction<RelNode, RelBuilder, RelNode> standard();

    @Override
    default FallbackRule toRule() {
      return new FallbackRule(this);
    }
  }
}
