package dev.whittle.enumerable.plan;

import org.apiguardian.api.API;
import dev.whittle.rules.match.Clauses;
import dev.whittle.enumerable.match.CompiledMatch;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.plan.hep.HepMatchOrder;
import org.apache.calcite.plan.hep.HepPlanner;
import org.apache.calcite.plan.hep.HepProgram;
import org.apache.calcite.plan.hep.HepProgramBuilder;
import com.google.common.collect.Iterables;
import java.util.List;
import org.apache.calcite.rel.logical.LogicalMatch;
import dev.whittle.rules.match.MarkedMatch;
import org.apache.calcite.rel.core.Match;
import dev.whittle.rules.match.MatchRules;
import org.apache.calcite.tools.Program;
import org.apache.calcite.tools.Programs;
import dev.whittle.rules.match.Reads;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.plan.RelOptCostImpl;
import org.apache.calcite.plan.RelOptRule;

/** Takes each Match through the steps of the program. */
@API(status = API.Status.INTERNAL)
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
    Reads reads = new Reads(match);
    Iterables.concat(clauses.definitions().values(), clauses.measures().values()).forEach(reads::extract);
    RelNode input = match.getInput() instanceof Fence ? match.getInput() : Fence.above(match.getInput());
    return new MarkedMatch(match, match.getCluster().traitSetOf(Convention.NONE), input, clauses, false);
  }

  /** Runs the Match rules, and then has Calcite trim what is no longer read. */
  static Program optimize(RuleChoice rules) {
    return (planner, rel, required, materializations, lattices) -> {
      if (!Plans.contains(rel, Match.class::isInstance)) {
        return rel;
      }
      HepProgramBuilder program = HepProgram.builder().addMatchOrder(HepMatchOrder.TOP_DOWN);
      MatchRules.marking().stream().filter(rules::isEnabled).forEach(program::addRuleInstance);
      HepPlanner hep = new HepPlanner(program.build(), null, true, null, RelOptCostImpl.FACTORY);
      hep.setRoot(unfence(rel));
      return Programs.trim().run(planner, Fence.protect(hep.findBestExp()), required, materializations, lattices);
    };
  }

  /** A fence that keeps a draw in place comes back with the others. */
  private static RelNode unfence(RelNode rel) {
    RelNode node = Plans.mapInputs(rel, Matches::unfence);
    return node instanceof Match
        ? Plans.mapInputs(node, input -> input instanceof Fence fence ? fence.getInput() : input)
        : node;
  }

  static RelOptRule toEnumerable(RuleChoice rules) {
    return Conversion.rule(
        "CompiledMatchRule",
        MarkedMatch.class,
        match -> true,
        match -> new CompiledMatch(match, Conversion.input(match), rules.policy(), rules.limits()));
  }
}
