package dev.whittle.enumerable.plan;

import dev.whittle.enumerable.matcher.Budget;
import dev.whittle.rex.ReusePolicy;
import dev.whittle.rules.WhittleRules;
import dev.whittle.rules.expand.AggregateExpandRule;
import dev.whittle.rules.expand.ExpandHoistRule;
import dev.whittle.rules.reuse.CalcCarryRule;
import dev.whittle.rules.reuse.CalcMarkRule;
import java.util.List;
import java.util.Set;
import org.apache.calcite.adapter.enumerable.EnumerableLimit;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Sort;
import org.apiguardian.api.API;

/** The rules that one program runs: all of Whittle's but the {@code disabled}, under a policy. */
@API(status = API.Status.INTERNAL)
public record RuleChoice(ReusePolicy policy, Set<String> disabled, Budget.Limits limits) {
  /** Checks the names. */
  public RuleChoice {
    List<String> names = WhittleRules.all().stream().map(RelOptRule::toString).toList();
    for (String name : disabled) {
      if (!names.contains(name)) {
        throw new IllegalArgumentException(
            "There is no rule '" + name + "'. The rules are " + String.join(", ", names));
      }
    }
    disabled = Set.copyOf(disabled);
  }

  boolean isEnabled(RelOptRule rule) {
    return !disabled.contains(rule.toString());
  }

  CalcMarkRule mark() {
    return CalcMarkRule.Config.DEFAULT.withPolicy(policy).toRule();
  }

  CalcCarryRule carry() {
    return CalcCarryRule.Config.DEFAULT
        .withPolicy(policy)
        .withKeepsColumns(RuleChoice::keepsColumns)
        .toRule();
  }

  static boolean keepsColumns(RelNode rel) {
    return rel instanceof Sort || rel instanceof EnumerableLimit;
  }

  AggregateExpandRule expand() {
    return AggregateExpandRule.Config.DEFAULT.withPolicy(policy).toRule();
  }

  ExpandHoistRule hoist() {
    return ExpandHoistRule.Config.DEFAULT.withPolicy(policy).toRule();
  }
}
