package dev.whittle.enumerable.match;

import dev.whittle.enumerable.match.nfa.Budget;
import dev.whittle.rex.ReusePolicy;
import dev.whittle.rules.match.MarkedMatch;
import dev.whittle.rules.match.Read;
import dev.whittle.rules.match.Reads;
import java.util.List;
import org.apache.calcite.adapter.enumerable.EnumerableConvention;
import org.apache.calcite.adapter.enumerable.EnumerableRel;
import org.apache.calcite.adapter.enumerable.EnumerableRelImplementor;
import org.apache.calcite.adapter.enumerable.RexImpTable;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Match;
import org.apache.calcite.sql.SqlAggFunction;

/** Runs a Match on the backtracking matcher, with its expressions as generated Java. */
public final class CompiledMatch extends MarkedMatch implements EnumerableRel {
  private final ReusePolicy policy;
  private final Budget.Limits limits;

  public CompiledMatch(MarkedMatch match, RelNode input, ReusePolicy policy, Budget.Limits limits) {
    super(
        match,
        match.getCluster().traitSetOf(EnumerableConvention.INSTANCE),
        input,
        match.clauses(),
        match.isLazy());
    this.policy = policy;
    this.limits = limits;
  }

  /** Throws for a Match that cannot run. Calcite would hide the cause of a later failure. */
  public static void check(Match match) {
    Reads reads = new Reads(match);
    match.getPatternDefinitions().values().forEach(reads::extract);
    match.getMeasures().values().forEach(reads::extract);
    for (Read read : reads.all()) {
      if (read instanceof Read.Aggregation aggregation
          && aggregation.call().getOperator() instanceof SqlAggFunction function
          && RexImpTable.INSTANCE.get(function, false) == null) {
        throw Reads.unsupported("the aggregate " + function.getName());
      }
    }
    new SpecBuilder(match).build(List.of(), Budget.Limits.DEFAULT);
  }

  ReusePolicy policy() {
    return policy;
  }

  Budget.Limits limits() {
    return limits;
  }

  @Override
  public CompiledMatch copy(RelTraitSet traits, List<RelNode> inputs) {
    return new CompiledMatch(this, sole(inputs), policy, limits);
  }

  @Override
  public Result implement(EnumerableRelImplementor implementor, Prefer prefer) {
    return MatchGenerator.implement(this, implementor);
  }
}
