package dev.whittle.rules.reuse;

import dev.whittle.rex.ReusePolicy;
import org.apache.calcite.plan.RelRule;
import org.immutables.value.Value;

/** The configuration of a rule that asks a policy what is worth sharing. */
public interface PolicyConfig extends RelRule.Config {
  /** Decides what is worth sharing, and what may be kept. */
  @Value.Default
  default ReusePolicy policy() {
    return ReusePolicy.DEFAULT;
  }
}
