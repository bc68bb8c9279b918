package dev.whittle.rules.program;

import static java.util.Objects.requireNonNull;

import java.util.List;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.plan.RelOptLattice;
import org.apache.calcite.plan.RelOptMaterialization;
import org.apache.calcite.plan.RelOptPlanner;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.metadata.RelMetadataProvider;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.tools.Program;
import org.apiguardian.api.API;

/** Runs phases in order. */
@API(status = API.Status.INTERNAL)
public record Pipeline(List<Phase> phases) implements Program {
  public Pipeline(Phase... phases) {
    this(List.of(phases));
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
      for (Phase phase : phases) {
        plan = phase.program().run(planner, plan, traits, views, lattices);
        assert SqlTypeUtil.equalAsStructSansNullability(
                cluster.getTypeFactory(), rel.getRowType(), plan.getRowType(), null)
            : "The phase '" + phase.name() + "' has changed the row type to " + plan.getRowType();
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
