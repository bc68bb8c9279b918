package dev.whittle.rules;

import dev.whittle.rules.decision.Decisions;
import dev.whittle.rules.decision.Passes;
import dev.whittle.rules.nested.NestedFields;
import dev.whittle.rules.program.Phase;
import dev.whittle.rules.program.RuleChoice;
import dev.whittle.rules.program.WhittleRule;
import dev.whittle.rules.reuse.OpenScans;
import dev.whittle.rules.walk.Plans;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.plan.RelOptPlanner;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Join;
import org.apiguardian.api.API;

/**
 * Runs the rules of a choice, phase by phase. A host with steps of its own puts these among them.
 */
@API(status = API.Status.INTERNAL)
public record Phases(RuleChoice choice) {
  /** One phase may give an earlier one work, as when sharing adds a Project that takes leaves. */
  private static final int MAX_ROUNDS = 4;

  /** Runs all phases in order, again and again until the plan stays the same. */
  RelNode run(RelNode plan) {
    OpenScans scans = new OpenScans(choice);
    RelNode open = scans.open(plan);
    RelNode result = open;
    RelNode before = null;
    for (int round = 0; round < MAX_ROUNDS && !result.equals(before); round++) {
      before = result;
      for (Phase phase : Phase.values()) {
        result = run(phase, result);
      }
    }
    return result.equals(open) ? plan : scans.close(result);
  }

  /**
   * Runs a phase on a plan that some of Calcite's rules have made ready for it. Returns {@code
   * plan} itself, without their work, if no rule of the phase fires.
   */
  public RelNode runAfter(Collection<RelOptRule> preparation, Phase phase, RelNode plan) {
    if (rulesFor(phase, plan).isEmpty()) {
      return plan;
    }
    // Calcite fails where it takes a read of a padded struct's field below the join.
    RelNode ready =
        Plans.contains(plan, Phases::padsStruct) ? plan : Passes.onTrial(preparation, plan);
    RelNode result = run(phase, ready);
    return result.equals(ready) ? plan : result;
  }

  private static boolean padsStruct(RelNode rel) {
    return rel instanceof Join join && join.getJoinType().isOuterJoin() && Plans.hasNested(join);
  }

  private List<WhittleRule> rulesFor(Phase phase, RelNode plan) {
    RelOptPlanner planner = plan.getCluster().getPlanner();
    return WhittleRules.of(choice, phase)
        .filter(
            rule ->
                choice.has(rule.config.needs(), planner, plan.getConvention())
                    && rule.mayHaveWork(plan))
        .toList();
  }

  /** Runs the rules of one phase until none fires. Returns {@code plan} itself if none does. */
  public RelNode run(Phase phase, RelNode plan) {
    List<WhittleRule> rules = new ArrayList<>(rulesFor(phase, plan));
    // Where calls are marked, stacking would only look at each operator a second time.
    if (plan.getConvention() == Convention.NONE && rules.contains(WhittleRules.CALC_MARK)) {
      rules.remove(WhittleRules.CALC_STACK);
    }
    if (phase == Phase.NESTED_FIELDS) {
      return NestedFields.prune(plan, rules);
    }
    // Once its Aggregate is fused, a function of the keys is no longer seen as one.
    boolean groupsFirst =
        phase == Phase.READ_ONCE
            && !rules.isEmpty()
            && rulesFor(Phase.CALL_LESS, plan).contains(WhittleRules.GROUP_CALLS);
    RelNode result =
        Passes.together(
            rules, groupsFirst ? Passes.together(List.of(WhittleRules.GROUP_CALLS), plan) : plan);
    WhittleRule parts =
        switch (phase) {
          case CALL_LESS -> WhittleRules.CHEAP_TESTS_FIRST;
          case JOIN_CALLS -> WhittleRules.JOIN_CALLS;
          default -> WhittleRules.CALC_STACK;
        };
    if (rules.contains(parts)
        && !result.equals(plan)
        && !choice.operators().skipsOperands()
        && new FurtherCalls(plan, result, choice.policy()).areAdded()) {
      Decisions.declined(
          parts,
          plan,
          () -> "left alone: a call that runs once in one condition would stand in two operators");
      return plan;
    }
    return result;
  }
}
