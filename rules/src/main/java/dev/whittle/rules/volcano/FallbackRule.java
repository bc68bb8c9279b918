package dev.whittle.rules.volcano;

import java.util.function.BiFunction;
import java.util.function.Predicate;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.plan.RelOptPlanner;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.plan.RelOptRuleCall;
import org.apache.calcite.plan.RelOptRuleOperand;
import org.apache.calcite.plan.RelRule;
import org.apache.calcite.plan.volcano.VolcanoPlanner;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.convert.ConverterRule;
import org.apache.calcite.rel.rules.TransformationRule;
import org.apache.calcite.tools.RelBuilder;
import org.apiguardian.api.API;
import org.immutables.value.Value;

/**
 * Offers Volcano standard operators in place of one of Whittle's, so that a convention that does
 * not know it can still implement the plan. It offers nothing if the host has a converter.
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
        .operator(operator)
        .operandSupplier(b -> b.operand(operator).trait(Convention.NONE).anyInputs())
        .standard((rel, builder) -> standard.apply(operator.cast(rel), builder))
        .build()
        .toRule();
  }

  @Override
  public boolean matches(RelOptRuleCall call) {
    return call.getPlanner() instanceof VolcanoPlanner;
  }

  /** Returns whether the host has a rule that implements an operator of Whittle's as what it is. */
  public static boolean hasConverter(
      RelOptPlanner planner,
      Class<? extends RelNode> operator,
      Predicate<RelOptRuleOperand> takes) {
    return planner.getRules().stream()
        .anyMatch(
            rule ->
                rule instanceof ConverterRule
                    && operator.isAssignableFrom(rule.getOperand().getMatchedClass())
                    && takes.test(rule.getOperand()));
  }

  @Override
  public void onMatch(RelOptRuleCall call) {
    RelNode rel = call.rel(0);
    // Asked now and not at the match, as the host may add its rules after it has set the root.
    if (!hasConverter(call.getPlanner(), config.operator(), operand -> operand.matches(rel))) {
      call.transformTo(config.standard().apply(rel, call.builder()));
    }
  }

  /** Rule configuration. */
  @Value.Immutable(singleton = false)
  interface Config extends RelRule.Config {
    Class<? extends RelNode> operator();

    BiFunction<RelNode, RelBuilder, RelNode> standard();

    @Override
    default FallbackRule toRule() {
      return new FallbackRule(this);
    }
  }
}
