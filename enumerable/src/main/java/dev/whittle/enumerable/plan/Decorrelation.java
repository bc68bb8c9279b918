package dev.whittle.enumerable.plan;

import org.apache.calcite.rel.core.AsofJoin;
import dev.whittle.rules.walk.Plans;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.SingleRel;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Correlate;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.logical.LogicalProject;
import org.apache.calcite.rex.RexUtil;
import org.apiguardian.api.API;

/**
 * Runs Calcite's decorrelator, but keeps it from four faults.
 *
 * <ul>
 *   <li>It drops constant keys of an Aggregate, which then has a row even for no input. That makes
 *       an uncorrelated EXISTS true.
 *   <li>It takes a key of an outer join for NOT NULL, and so loses the rows where it is NULL.
 *   <li>Over an UNNEST, it drops a Correlate and keeps a read of its variable.
 *   <li>It takes an ASOF join for a plain one.
 * </ul>
 */
@API(status = API.Status.INTERNAL)
public final class Decorrelation {
  private Decorrelation() {}

  /** Returns the decorrelated plan, or the original where only that is right. */
  public static RelNode run(RelNode plan, UnaryOperator<RelNode> decorrelator) {
    if (Plans.contains(plan, AsofJoin.class::isInstance)) {
      return plan;
    }
    boolean correlates = Plans.contains(plan, Correlate.class::isInstance);
    RelNode result =
        decorrelator.apply(correlates ? Plans.bottomUp(plan, Decorrelation::screen) : plan);
    if (result.equals(plan)) {
      return plan;
    }
    return RelOptUtil.getVariablesUsed(plan).containsAll(RelOptUtil.getVariablesUsed(result))
        ? Plans.bottomUp(result, rel -> rel instanceof Screen screen ? screen.getInput() : rel)
        : plan;
  }

  /** A screen would keep a correlated operator from being decorrelated. */
  private static RelNode screen(RelNode rel) {
    boolean misleads = hasOnlyConstantKeys(rel) || isOuterJoin(rel);
    if (!misleads || !RelOptUtil.getVariablesUsed(rel).isEmpty()) {
      return rel;
    }
    if (rel instanceof Aggregate) {
      return Plans.mapInputs(rel, Screen::new);
    }
    // The decorrelator adds columns to a join, and only a Project takes them out again.
    return new Screen(
        LogicalProject.create(
            rel,
            List.of(),
            rel.getCluster().getRexBuilder().identityProjects(rel.getRowType()),
            rel.getRowType(),
            Set.of()));
  }

  private static boolean hasOnlyConstantKeys(RelNode rel) {
    return rel instanceof Aggregate aggregate
        && aggregate.getGroupCount() > 0
        && aggregate.getInput() instanceof Project input
        && aggregate.getGroupSet().asList().stream()
            .allMatch(key -> RexUtil.isConstant(input.getProjects().get(key)));
  }

  private static boolean isOuterJoin(RelNode rel) {
    return (rel instanceof Join join && join.getJoinType().isOuterJoin())
        || (rel instanceof Correlate correlate && correlate.getJoinType() == JoinRelType.LEFT);
  }

  /** An operator that does nothing, and that the decorrelator cannot see through. */
  private static final class Screen extends SingleRel {
    Screen(RelNode input) {
      super(input.getCluster(), input.getTraitSet(), input);
    }

    @Override
    public RelNode copy(RelTraitSet traits, List<RelNode> inputs) {
      return new Screen(sole(inputs));
    }
  }
}
