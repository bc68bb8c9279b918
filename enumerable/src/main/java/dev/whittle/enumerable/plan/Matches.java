package dev.whittle.enumerable.plan;

import dev.whittle.enumerable.barrier.Barrier;
import dev.whittle.enumerable.match.CompiledMatch;
import dev.whittle.enumerable.match.nfa.Budget;
import dev.whittle.enumerable.operator.ToEnumerable;
import dev.whittle.enumerable.workaround.Trimmer;
import dev.whittle.rex.ReusePolicy;
import dev.whittle.rules.Phases;
import dev.whittle.rules.match.Clauses;
import dev.whittle.rules.match.MarkedMatch;
import dev.whittle.rules.match.Reads;
import dev.whittle.rules.program.Phase;
import dev.whittle.rules.walk.Plans;
import java.util.List;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Match;
import org.apache.calcite.rel.logical.LogicalMatch;

/** Takes each Match through the steps of the program. */
public final class Matches {
  private Matches() {}

  /**
   * Readies a Match for Calcite's planner, which would take two with different measures for one,
   * and would think that its rows come in the order of its input.
   *
   * @param inputNames the names by which the Match knows the columns of its input
   */
  public static RelNode adopt(LogicalMatch match, List<String> inputNames) {
    Clauses clauses = Clauses.of(match, inputNames);
    if (clauses == null) {
      throw Reads.unsupported("an output column that is neither a measure nor an input column");
    }
    CompiledMatch.check(match);
    RelNode input =
        match.getInput() instanceof Barrier ? match.getInput() : Barrier.above(match.getInput());
    return new MarkedMatch(
        match, match.getCluster().traitSetOf(Convention.NONE), input, clauses, false);
  }

  static RelNode adoptAll(RelNode plan) {
    return Plans.everywhere(
        plan,
        rel ->
            rel instanceof LogicalMatch match
                ? adopt(match, match.getInput().getRowType().getFieldNames())
                : rel);
  }

  /**
   * Runs the Match rules without the barriers below the Matches, and trims what is no longer read.
   */
  static RelNode optimize(RelNode plan, Phases logical) {
    if (!Plans.contains(plan, Match.class::isInstance)) {
      return plan;
    }
    RelNode rewritten =
        logical.run(
            Phase.ROW_PATTERNS,
            Plans.bottomUp(
                plan, rel -> rel instanceof Match ? Plans.mapInputs(rel, Barrier::strip) : rel));
    return Trimmer.run(Barrier.protect(Plans.bottomUp(rewritten, Matches::pend)));
  }

  private static RelNode pend(RelNode rel) {
    return rel instanceof MarkedMatch match && match.getConvention() == Convention.NONE
        ? new PendingMatch(match, match.getInput())
        : rel;
  }

  static RelOptRule toEnumerable(ReusePolicy policy, Budget.Limits limits) {
    return ToEnumerable.rule(
        "CompiledMatchRule",
        PendingMatch.class,
        match -> true,
        match -> new CompiledMatch(match, ToEnumerable.input(match), policy, limits));
  }

  /** Offers Volcano no plain Match, through which two different ones would become equal. */
  private static final class PendingMatch extends MarkedMatch {
    PendingMatch(MarkedMatch match, RelNode input) {
      super(match, match.getTraitSet(), input, match.clauses(), match.isLazy());
    }

    @Override
    public PendingMatch copy(RelTraitSet traits, List<RelNode> inputs) {
      return new PendingMatch(this, sole(inputs));
    }
  }
}
