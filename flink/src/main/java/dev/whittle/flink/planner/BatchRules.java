package dev.whittle.flink.planner;

import static java.util.stream.Collectors.joining;

import dev.whittle.rex.ReusePolicy;
import dev.whittle.rules.Phases;
import dev.whittle.rules.decision.Passes;
import dev.whittle.rules.program.Phase;
import dev.whittle.rules.walk.Plans;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Snapshot;
import org.apache.calcite.rel.rules.CoreRules;
import org.apache.calcite.rex.RexCall;
import org.apache.flink.table.planner.plan.rules.FlinkBatchRuleSets;
import org.apache.flink.table.planner.plan.rules.logical.FlinkFilterJoinRule;
import org.apache.flink.table.planner.plan.rules.logical.FlinkFilterProjectTransposeRule;
import org.apache.flink.table.planner.utils.ShortcutUtils;

/** Runs the rules that change the shape of a job, and so apply only in batch. */
final class BatchRules {
  private BatchRules() {}

  /** Runs before filters go into sources, after which no two scans would look alike. */
  static RelNode readOnce(RelNode plan) {
    List<RelOptRule> pushFilters =
        new ArrayList<>(
            List.of(
                FlinkFilterJoinRule.FILTER_INTO_JOIN,
                FlinkFilterJoinRule.JOIN_CONDITION_PUSH,
                CoreRules.FILTER_AGGREGATE_TRANSPOSE,
                FlinkFilterProjectTransposeRule.INSTANCE,
                CoreRules.FILTER_SET_OP_TRANSPOSE,
                CoreRules.FILTER_MERGE));
    // A slice of a WITH table leaves the other arms of its union empty.
    FlinkBatchRuleSets.PRUNE_EMPTY_RULES().forEach(pushFilters::add);
    RelNode fused =
        mayRewrite(plan)
            ? new Phases(FlinkPolicy.choice(plan)).runAfter(pushFilters, Phase.READ_ONCE, plan)
            : plan;
    // Flink has made its Windows by now.
    return fused.equals(plan) || losesReuse(plan, fused)
        ? plan
        : Passes.together(List.of(CoreRules.PROJECT_TO_LOGICAL_PROJECT_AND_WINDOW), fused);
  }

  static RelNode callLess(RelNode plan) {
    RelNode later =
        mayRewrite(plan) ? new Phases(FlinkPolicy.choice(plan)).run(Phase.CALL_LESS, plan) : plan;
    return later.equals(plan) || losesReuse(plan, later) ? plan : later;
  }

  /** Flink runs equal sub-plans once, so a call must not move out of one of two such. */
  private static boolean losesReuse(RelNode before, RelNode after) {
    List<String> places = placesOfCalls(before);
    int distinct = Set.copyOf(places).size();
    return distinct < places.size() && distinct < Set.copyOf(placesOfCalls(after)).size();
  }

  /** Returns each costly function's call, with the rows that it runs on. */
  private static List<String> placesOfCalls(RelNode plan) {
    ReusePolicy policy = FlinkPolicy.of(plan);
    List<String> places = new ArrayList<>();
    for (RelNode rel : Plans.all(plan)) {
      Plans.calls(rel).stream()
          .filter(policy::isCostlyFunction)
          .distinct()
          .forEach(
              call ->
                  places.add(
                      call
                          + rel.getInputs().stream().map(RelOptUtil::toString).collect(joining())));
    }
    return places;
  }

  /** Flink plans a lookup join by the shape of its inputs. */
  private static boolean mayRewrite(RelNode plan) {
    if (!ShortcutUtils.unwrapContext(plan).isBatchMode()
        || Plans.contains(plan, Snapshot.class::isInstance)) {
      return false;
    }
    Optional<RexCall> element = MissingElements.reads(plan).findAny();
    element.ifPresent(
        read -> Advice.debug("Columns stay where they are, as Flink takes {} for NOT NULL", read));
    return element.isEmpty();
  }
}
