package dev.whittle.flink.planner;

import dev.whittle.flink.planner.nodes.Nodes;
import dev.whittle.rex.RexTrees;
import dev.whittle.rules.WhittleRules;
import dev.whittle.rules.decision.Passes;
import dev.whittle.rules.match.MatchCurrentRowRule;
import dev.whittle.rules.match.Position;
import dev.whittle.rules.match.Variables;
import dev.whittle.rules.walk.Plans;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import org.apache.calcite.rel.RelCollations;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Match;
import org.apache.calcite.rel.logical.LogicalMatch;
import org.apache.calcite.rex.RexPatternFieldRef;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.flink.table.planner.plan.logical.MatchRecognize;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalMatch;
import org.apache.flink.table.planner.plan.nodes.physical.common.CommonPhysicalMatch;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalMatch;

/** Spares the DEFINEs of Flink's physical Matches from fetching the events matched so far. */
final class Matches {
  private Matches() {}

  /** Runs {@link MatchCurrentRowRule}. Flink reads a column without a variable from the event. */
  static RelNode readCurrentEventDirectly(RelNode plan) {
    if (!FlinkPolicy.isOn(WhittleRules.MATCH_CURRENT_ROW, plan)) {
      return plan;
    }
    return rewrite(
        plan,
        (physical, defines) -> {
          Match direct =
              (Match)
                  Passes.together(List.of(MatchCurrentRowRule.Config.DEFAULT.toRule()), defines);
          return withDefinitions(physical, direct);
        });
  }

  /** Puts off each read of earlier events, aggregates above all, until evaluation reaches it. */
  static RelNode deferHistory(RelNode plan) {
    return FlinkPolicy.isOn(WhittleRules.MATCH_LAZY, plan) ? rewrite(plan, Nodes::lazy) : plan;
  }

  private static RelNode rewrite(
      RelNode plan, BiFunction<CommonPhysicalMatch, Match, RelNode> rewrite) {
    return Plans.bottomUp(
        plan,
        rel -> {
          if (!(rel instanceof CommonPhysicalMatch physical)) {
            return rel;
          }
          Match defines = defines(physical);
          return readsOnlyVariables(defines) ? rewrite.apply(physical, defines) : rel;
        });
  }

  /** Returns a logical Match that has the pattern and the DEFINEs, which is all the rules read. */
  private static Match defines(CommonPhysicalMatch physical) {
    MatchRecognize match = physical.getLogicalMatch();
    RelNode input = new StandIn(physical.getCluster(), physical.getInput().getRowType());
    return LogicalMatch.create(
        input,
        input.getRowType(),
        match.pattern(),
        /* strictStart= */ false,
        /* strictEnd= */ false,
        match.patternDefinitions(),
        Map.of(),
        match.after(),
        Map.of(),
        match.allRows(),
        ImmutableBitSet.of(),
        RelCollations.EMPTY,
        match.interval());
  }

  /** Flink finds no event under the name of the table, where the rules find the current one. */
  private static boolean readsOnlyVariables(Match match) {
    List<String> names = new Variables(match).names();
    return RexTrees.columns(match.getPatternDefinitions().values()).stream()
        .allMatch(
            ref ->
                !(ref instanceof RexPatternFieldRef named)
                    || named.getAlpha().equals(Position.ANY)
                    || names.contains(named.getAlpha()));
  }

  private static RelNode withDefinitions(CommonPhysicalMatch physical, Match defines) {
    MatchRecognize old = physical.getLogicalMatch();
    MatchRecognize match =
        new MatchRecognize(
            old.pattern(),
            defines.getPatternDefinitions(),
            old.measures(),
            old.after(),
            old.subsets(),
            old.allRows(),
            old.partitionKeys(),
            old.orderKeys(),
            old.interval());
    RelNode input = physical.getInput();
    return physical instanceof StreamPhysicalMatch
        ? new StreamPhysicalMatch(
            physical.getCluster(), physical.getTraitSet(), input, match, physical.getRowType())
        : new BatchPhysicalMatch(
            physical.getCluster(), physical.getTraitSet(), input, match, physical.getRowType());
  }
}
