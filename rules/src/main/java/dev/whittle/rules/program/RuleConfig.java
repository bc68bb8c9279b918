package dev.whittle.rules.program;

import dev.whittle.rex.ReusePolicy;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.calcite.plan.RelRule;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.tools.RelBuilderFactory;
import org.immutables.value.Value;
import org.jspecify.annotations.Nullable;

/**
 * The configuration of one of Whittle's rules.
 *
 * @param <R> the class of the rule
 */
@Value.Immutable(singleton = false)
public interface RuleConfig<R extends WhittleRule> extends RelRule.Config {
  /** Returns the configuration of a rule that matches one operator. */
  static <R extends WhittleRule, N extends RelNode> RuleConfig<R> of(
      Function<RuleConfig<R>, R> factory, Class<N> operator, Predicate<? super N> wanted) {
    return of(factory, operator, wanted, RelRule.OperandDetailBuilder::anyInputs);
  }

  /** Returns the configuration of a rule that matches an operator and its input. */
  static <R extends WhittleRule, N extends RelNode> RuleConfig<R> of(
      Function<RuleConfig<R>, R> factory,
      Class<N> operator,
      Predicate<? super N> wanted,
      Function<RelRule.OperandDetailBuilder<?>, RelRule.Done> inputs) {
    Function<Class<? extends RelNode>, RelRule.OperandTransform> pattern =
        top ->
            b ->
                inputs.apply(
                    b.operand(top)
                        .predicate(
                            rel -> operator.isInstance(rel) && wanted.test(operator.cast(rel))));
    return ImmutableRuleConfig.<R>builder()
        .factory(factory)
        .pattern(pattern)
        .operandSupplier(pattern.apply(operator))
        .build();
  }

  /** Makes the rule. */
  Function<RuleConfig<R>, R> factory();

  /** Gives the operands, for a class of operator at their top. */
  Function<Class<? extends RelNode>, RelRule.OperandTransform> pattern();

  /** The host. Who picks a rule by itself is taken to run whatever that rule makes. */
  @Value.Default
  default RuleChoice choice() {
    return RuleChoice.DEFAULT.withCapabilities(Capability.values());
  }

  /** What the host must be able to run, if anything. */
  @Nullable Capability needs();

  /** Whether the rule runs unless a {@link RuleChoice} switches it off. */
  @Value.Default
  default boolean isOnByDefault() {
    return true;
  }

  /** Sets {@link #choice()}. */
  RuleConfig<R> withChoice(RuleChoice choice);

  /** Sets {@link #needs()}. */
  RuleConfig<R> withNeeds(@Nullable Capability needs);

  /** Sets {@link #isOnByDefault()}. */
  RuleConfig<R> withIsOnByDefault(boolean isOnByDefault);

  @Override
  RuleConfig<R> withDescription(@Nullable String description);

  @Override
  RuleConfig<R> withOperandSupplier(RelRule.OperandTransform transform);

  @Override
  RuleConfig<R> withRelBuilderFactory(RelBuilderFactory factory);

  /** Returns a configuration with another policy. */
  default RuleConfig<R> withPolicy(ReusePolicy policy) {
    return withChoice(choice().withPolicy(policy));
  }

  /** Returns a configuration that matches only one class of operator at its top. */
  default RuleConfig<R> withOperandFor(Class<? extends RelNode> operator) {
    return withOperandSupplier(pattern().apply(operator));
  }

  @Override
  default R toRule() {
    return factory().apply(this);
  }
}
