package dev.whittle.rules.program;

import dev.whittle.rules.decision.Passes;
import dev.whittle.rules.match.MatchRules;
import dev.whittle.rules.nested.NestedRules;
import dev.whittle.rules.reuse.JoinKeyGuardRule;
import dev.whittle.rules.reuse.JsonLeavesRule;
import dev.whittle.rules.reuse.MatchCarryRule;
import dev.whittle.rules.scan.NestedScanRule;
import dev.whittle.rules.walk.Plans;
import java.util.stream.Stream;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Match;
import org.apiguardian.api.API;

/** The phases of the logical rules. A host with phases of its own puts these among them. */
@API(status = API.Status.INTERNAL)
public record Phases(RuleChoice choice) {
  /** Returns all of them, in order. */
  public Pipeline all() {
    return new Pipeline(
        Phase.of("guard join keys", this::guardJoinKeys),
        Phase.of("row patterns", this::rowPatterns),
        Phase.of("nested fields", this::nestedFields),
        Phase.of("nested scans", this::nestedScans),
        Phase.of(
            "share calls",
            plan ->
                inTurn(
                    plan,
                    JsonLeavesRule.Config.DEFAULT.toRule(),
                    choice.joinCalls(),
                    choice.siblings(),
                    choice.share(plan),
                    choice.carry(),
                    choice.share(plan))),
        Phase.of("expand aggregates", plan -> inTurn(plan, choice.expand(), choice.hoist())),
        Phase.of(
            "prune new columns",
            plan ->
                inTurn(
                    plan,
                    NestedRules.PROJECT_TRANSPOSE,
                    NestedRules.FILTER_TRANSPOSE,
                    choice.share(plan))),
        Phase.of(
            "share sub-plans",
            plan ->
                plan.getConvention() == Convention.NONE ? inTurn(plan, choice.subPlans()) : plan));
  }

  public RelNode guardJoinKeys(RelNode plan) {
    return Plans.contains(plan, rel -> rel instanceof Join join && join.getJoinType().isOuterJoin())
        ? inTurn(plan, JoinKeyGuardRule.Config.DEFAULT.toRule())
        : plan;
  }

  public RelNode rowPatterns(RelNode plan) {
    return Plans.contains(plan, Match.class::isInstance)
        ? inTurn(
            inTurn(plan, MatchRules.all().toArray(RelOptRule[]::new)),
            MatchCarryRule.Config.DEFAULT.withPolicy(choice.policy()).toRule(),
            MatchRules.PRUNE)
        : plan;
  }

  public RelNode nestedFields(RelNode plan) {
    return NestedRules.prune(plan, choice::isEnabled);
  }

  public RelNode nestedScans(RelNode plan) {
    return NestedScanRule.hasWork(plan)
        ? inTurn(plan, NestedScanRule.Config.DEFAULT.toRule())
        : plan;
  }

  private RelNode inTurn(RelNode plan, RelOptRule... rules) {
    return Passes.inTurn(Stream.of(rules).filter(choice::isEnabled).toList(), plan);
  }
}
