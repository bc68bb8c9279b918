package dev.whittle.enumerable.match;

import org.apiguardian.api.API;
import dev.whittle.enumerable.matcher.Budget;
import org.apache.calcite.adapter.enumerable.EnumerableConvention;
import org.apache.calcite.adapter.enumerable.EnumerableRel;
import org.apache.calcite.adapter.enumerable.EnumerableRelImplementor;
import java.util.List;
import dev.whittle.rules.match.MarkedMatch;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.plan.RelTraitSet;
import dev.whittle.rex.ReusePolicy;

/** Runs a Match on the backtracking matcher, with its expressions as generated Java. */
@API(status = API.Status.INTERNAL)
public final class CompiledMatch extends MarkedMatch implements EnumerableRel {
  private final ReusePolicy policy;
  private final Budget.Limits limits;

  public CompiledMatch(MarkedMatch match, RelNode input, ReusePolicy policy, Budget.Limits limits) {
    super(match, match.getCluster().traitSetOf(EnumerableConvention.INSTANCE), input, match.clauses(), match.isLazy());
    this.policy = policy;
    this.limits = limits;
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
