package dev.whittle.rules.program;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import dev.whittle.rex.ReusePolicy;
import dev.whittle.rules.expand.AggregateExpandRule;
import dev.whittle.rules.expand.ExpandHoistRule;
import dev.whittle.rules.match.MatchLazyRule;
import dev.whittle.rules.match.MatchRules;
import dev.whittle.rules.nested.NestedRules;
import dev.whittle.rules.reuse.CalcCarryRule;
import dev.whittle.rules.reuse.CalcMarkRule;
import dev.whittle.rules.reuse.CalcStackRule;
import dev.whittle.rules.reuse.JoinCallRule;
import dev.whittle.rules.reuse.JoinKeyGuardRule;
import dev.whittle.rules.reuse.JsonLeavesRule;
import dev.whittle.rules.reuse.MatchCarryRule;
import dev.whittle.rules.reuse.SiblingCallRule;
import dev.whittle.rules.reuse.SubPlanShareRule;
import dev.whittle.rules.scan.NestedScanRule;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.rel.RelNode;
import org.apiguardian.api.API;

/** What a program does: which rules run, under which policy, and what the engine can run. */
public final class RuleChoice {
  /**
   * Every rule but {@link JsonLeavesRule}, under the default policy, for an engine with every
   * {@link Capability} but {@code SHARED_PLAN}.
   */
  public static final RuleChoice DEFAULT =
      new RuleChoice(
          ReusePolicy.DEFAULT,
          Set.of("JsonLeavesRule"),
          Set.copyOf(EnumSet.complementOf(EnumSet.of(Capability.SHARED_PLAN))));

  private final ReusePolicy policy;
  private final Set<String> disabled;
  private final Set<Capability> capabilities;

  private RuleChoice(ReusePolicy policy, Set<String> disabled, Set<Capability> capabilities) {
    this.policy = policy;
    this.disabled = disabled;
    this.capabilities = capabilities;
  }

  /** Returns a choice with another policy. */
  public RuleChoice withPolicy(ReusePolicy policy) {
    return new RuleChoice(policy, disabled, capabilities);
  }

  /** Returns a choice for an engine that has just these capabilities. */
  public RuleChoice withCapabilities(Capability... capabilities) {
    return new RuleChoice(policy, disabled, ImmutableSet.copyOf(capabilities));
  }

  /**
   * Returns a choice with the rules of some names switched off.
   *
   * @throws IllegalArgumentException if Whittle has no rule of such a name
   */
  public RuleChoice without(Collection<String> names) {
    return new RuleChoice(policy, Set.copyOf(Sets.union(disabled, known(names))), capabilities);
  }

  /**
   * Returns a choice with the rules of some names switched on.
   *
   * @throws IllegalArgumentException if Whittle has no rule of such a name
   */
  public RuleChoice with(Collection<String> names) {
    return new RuleChoice(
        policy, Set.copyOf(Sets.difference(disabled, known(names))), capabilities);
  }

  private Set<String> known(Collection<String> names) {
    for (String name : names) {
      List<String> known = rules().stream().map(RelOptRule::toString).toList();
      checkArgument(
          known.contains(name),
          "There is no rule '%s'. The rules are %s",
          name,
          String.join(", ", known));
    }
    return Set.copyOf(names);
  }

  /** Returns the policy. */
  public ReusePolicy policy() {
    return policy;
  }

  /** Returns whether a rule is switched on, and the engine can run what it makes. */
  public boolean isEnabled(RelOptRule rule) {
    Capability needed =
        rule instanceof CalcMarkRule
            ? Capability.MARKED_CALC
            : rule instanceof AggregateExpandRule || rule instanceof ExpandHoistRule
                ? Capability.EXPAND
                : rule instanceof SubPlanShareRule
                    ? Capability.SHARED_PLAN
                    : rule instanceof MatchLazyRule
                        ? Capability.MARKED_MATCH
                        : rule.equals(NestedRules.UNNEST_TRANSPOSE)
                            ? Capability.JAVA_FUNCTIONS
                            : null;
    return !disabled.contains(rule.toString()) && (needed == null || capabilities.contains(needed));
  }

  private List<RelOptRule> rules() {
    return ImmutableList.<RelOptRule>builder()
        .addAll(NestedRules.all())
        .add(
            NestedScanRule.Config.DEFAULT.toRule(),
            JsonLeavesRule.Config.DEFAULT.toRule(),
            siblings(),
            mark(),
            stack(),
            carry(),
            MatchCarryRule.Config.DEFAULT.withPolicy(policy).toRule(),
            joinCalls(),
            JoinKeyGuardRule.Config.DEFAULT.toRule(),
            subPlans(),
            expand(),
            hoist())
        .addAll(MatchRules.all())
        .build();
  }

  /** Returns the enabled rules that have work in Volcano. */
  @API(status = API.Status.INTERNAL)
  public List<RelOptRule> forVolcano() {
    List<RelOptRule> rules =
        new ArrayList<>(
            rules().stream()
                .filter(
                    rule -> !(rule instanceof CalcStackRule) && !disabled.contains(rule.toString()))
                .filter(rule -> rule instanceof CalcMarkRule || isEnabled(rule))
                .map(
                    rule ->
                        rule instanceof SiblingCallRule sibling
                            ? sibling.config.withMarks(true).toRule()
                            : rule)
                .toList());
    if (isEnabled(carry())) {
      rules.add(CalcCarryRule.Config.OVER_JOIN.withPolicy(policy).toRule());
    }
    return rules;
  }

  /** Returns the rule that shares calls in the form that the engine can run. */
  RelOptRule share(RelNode plan) {
    // A physical plan has been through the host's converters, so a marked Calc would not be
    // implemented.
    return capabilities.contains(Capability.MARKED_CALC) && plan.getConvention() == Convention.NONE
        ? mark()
        : stack();
  }

  SiblingCallRule siblings() {
    return SiblingCallRule.Config.DEFAULT
        .withPolicy(
            capabilities.contains(Capability.JAVA_FUNCTIONS)
                ? policy
                : policy.withoutJavaFunctions())
        .withMarks(isEnabled(mark()))
        .toRule();
  }

  @API(status = API.Status.INTERNAL)
  public JoinCallRule joinCalls() {
    return JoinCallRule.Config.DEFAULT.withPolicy(policy).toRule();
  }

  @API(status = API.Status.INTERNAL)
  public SubPlanShareRule subPlans() {
    return SubPlanShareRule.Config.DEFAULT.withPolicy(policy).toRule();
  }

  CalcStackRule stack() {
    return CalcStackRule.Config.DEFAULT.withPolicy(policy).toRule();
  }

  @API(status = API.Status.INTERNAL)
  public CalcMarkRule mark() {
    return CalcMarkRule.Config.DEFAULT.withPolicy(policy).toRule();
  }

  @API(status = API.Status.INTERNAL)
  public CalcCarryRule carry() {
    return CalcCarryRule.Config.DEFAULT.withPolicy(policy).toRule();
  }

  @API(status = API.Status.INTERNAL)
  public AggregateExpandRule expand() {
    return AggregateExpandRule.Config.DEFAULT.withPolicy(policy).toRule();
  }

  @API(status = API.Status.INTERNAL)
  public ExpandHoistRule hoist() {
    return ExpandHoistRule.Config.DEFAULT.withPolicy(policy).toRule();
  }
}
