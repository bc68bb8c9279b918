package dev.whittle.rules.program;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import dev.whittle.rex.ReusePolicy;
import dev.whittle.rules.host.HostOperators;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.plan.RelOptPlanner;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;

/** What Whittle knows of a host: which rules it wants, its policy, and what it can run. */
public final class RuleChoice {
  /** The usual rules, under the default policy, for an engine of which nothing is known. */
  public static final RuleChoice DEFAULT =
      new RuleChoice(ReusePolicy.DEFAULT, HostOperators.STANDARD, Map.of(), null);

  private final ReusePolicy policy;
  private final HostOperators operators;
  private final Map<String, Boolean> switches;

  /** Null if they are to be found out. */
  private final @Nullable Set<Capability> capabilities;

  private RuleChoice(
      ReusePolicy policy,
      HostOperators operators,
      Map<String, Boolean> switches,
      @Nullable Set<Capability> capabilities) {
    this.policy = policy;
    this.operators = operators;
    this.switches = switches;
    this.capabilities = capabilities;
  }

  /** Returns a choice with another policy. */
  public RuleChoice withPolicy(ReusePolicy policy) {
    return new RuleChoice(policy, operators, switches, capabilities);
  }

  /** Returns a choice for an engine whose operators do more than Calcite's. */
  public RuleChoice withOperators(HostOperators operators) {
    return new RuleChoice(policy, operators, switches, capabilities);
  }

  /** Returns a choice for an engine that has just these capabilities. */
  public RuleChoice withCapabilities(Capability... capabilities) {
    return new RuleChoice(policy, operators, switches, ImmutableSet.copyOf(capabilities));
  }

  /** Returns a choice with some rules switched on. A program refuses a name that no rule has. */
  public RuleChoice with(Collection<String> names) {
    return switched(names, true);
  }

  /** Returns a choice with some rules switched off. A program refuses a name that no rule has. */
  public RuleChoice without(Collection<String> names) {
    return switched(names, false);
  }

  private RuleChoice switched(Collection<String> names, boolean isOn) {
    Map<String, Boolean> all = new LinkedHashMap<>(switches);
    names.forEach(name -> all.put(name, isOn));
    return new RuleChoice(policy, operators, ImmutableMap.copyOf(all), capabilities);
  }

  /** Returns the policy. */
  public ReusePolicy policy() {
    return policy;
  }

  /** Returns what the host has said of its operators. */
  public HostOperators operators() {
    return operators;
  }

  /** Returns the names of the rules that have been switched on or off. */
  @API(status = API.Status.INTERNAL)
  public Set<String> names() {
    return switches.keySet();
  }

  /** Returns whether a rule is switched on. */
  public boolean isEnabled(WhittleRule rule) {
    return switches.getOrDefault(rule.toString(), rule.config.isOnByDefault());
  }

  /** Returns whether the host has listed a capability, or has a converter rule for it. */
  @API(status = API.Status.INTERNAL)
  public boolean runsItself(Capability capability, RelOptPlanner planner) {
    return capabilities == null
        ? capability.hasConverter(planner)
        : capabilities.contains(capability);
  }

  /**
   * Returns whether the host has a capability, or none is needed.
   *
   * @param target the convention that the plan has, or is to have
   */
  @API(status = API.Status.INTERNAL)
  public boolean has(
      @Nullable Capability capability, RelOptPlanner planner, @Nullable Convention target) {
    return capability == null
        || (capabilities == null
            ? capability.isProven(planner, target)
            : capabilities.contains(capability));
  }

  /**
   * Returns this choice with the capabilities that it {@link #has} there, so that none is sought
   * again.
   */
  @API(status = API.Status.INTERNAL)
  public RuleChoice in(RelOptPlanner planner, @Nullable Convention target) {
    return withCapabilities(
        Stream.of(Capability.values())
            .filter(each -> has(each, planner, target))
            .toArray(Capability[]::new));
  }

  /** Returns a rule as this host needs it. */
  @API(status = API.Status.INTERNAL)
  @SuppressWarnings("unchecked") // a rule's configuration makes rules of its class
  public <R extends WhittleRule> R configure(R rule) {
    return (R) rule.config.withChoice(this).toRule();
  }
}
