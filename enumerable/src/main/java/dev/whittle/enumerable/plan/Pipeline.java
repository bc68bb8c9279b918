package dev.whittle.enumerable.plan;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.plan.RelOptLattice;
import org.apache.calcite.plan.RelOptMaterialization;
import org.apache.calcite.plan.RelOptPlanner;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.metadata.RelMetadataProvider;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.tools.Program;

/** Runs named programs in order. Each keeps the types of the plan's columns. */
public record Pipeline(List<Step> steps) implements Program {
  /** One program of a pipeline. */
  public record Step(String name, Program program) {
    /** Returns a step that needs no planner. */
    public static Step of(String name, UnaryOperator<RelNode> rewrite) {
      return new Step(name, (planner, rel, traits, views, lattices) -> rewrite.apply(rel));
    }
  }

  public Pipeline(Step... steps) {
    this(List.of(steps));
  }

  @Override
  public RelNode run(
      RelOptPlanner planner,
      RelNode rel,
      RelTraitSet traits,
      List<RelOptMaterialization> views,
      List<RelOptLattice> lattices) {
    RelOptCluster cluster = rel.getCluster();
    RelMetadataProvider metadata = requireNonNull(cluster.getMetadataProvider());
    RelNode plan = rel;
    try {
      for (Step step : steps) {
        plan = step.program().run(planner, plan, traits, views, lattices);
        assert SqlTypeUtil.equalAsStructSansNullability(
                cluster.getTypeFactory(), rel.getRowType(), plan.getRowType(), null)
            : "The step '" + step.name() + "' has changed the row type to " + plan.getRowType();
      }
      return plan;
    } finally {
      // Calcite's own programs leave their provider in the caller's cluster.
      if (!metadata.equals(cluster.getMetadataProvider())) {
        cluster.setMetadataProvider(metadata);
      }
    }
  }
}
