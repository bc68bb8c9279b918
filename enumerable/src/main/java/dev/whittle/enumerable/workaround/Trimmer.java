package dev.whittle.enumerable.workaround;

import java.util.Set;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.RelFactories;
import org.apache.calcite.rel.logical.LogicalProject;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.sql.validate.SqlValidator;
import org.apache.calcite.sql2rel.RelFieldTrimmer;
import org.apache.calcite.tools.RelBuilder;
import org.apache.calcite.util.mapping.Mapping;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;

/**
 * Calcite's field trimmer. That one renumbers correlated reads by the columns of whatever operator
 * it has just rebuilt, if those are as many as the variable has; this one only by the variable's.
 */
@API(status = API.Status.INTERNAL)
public final class Trimmer extends RelFieldTrimmer {
  public Trimmer(@Nullable SqlValidator validator, RelBuilder builder) {
    super(validator, builder);
  }

  public static RelNode run(RelNode plan) {
    RelNode trimmed =
        new Trimmer(null, RelFactories.LOGICAL_BUILDER.create(plan.getCluster(), null)).trim(plan);
    // Its builder may mistype a GROUPING, as the converter's does.
    return SqlTypeUtil.equalAsStructSansNullability(
            plan.getCluster().getTypeFactory(), plan.getRowType(), trimmed.getRowType(), null)
        ? trimmed
        : RelOptUtil.createCastRel(trimmed, plan.getRowType(), true);
  }

  /** A Project's variable stands for its input, and Calcite has renumbered it already. */
  @Override
  protected TrimResult result(RelNode trimmed, Mapping mapping, RelNode original) {
    return original instanceof Project || original.getVariablesSet().isEmpty()
        ? new TrimResult(RelOptUtil.copyRelHints(original, withoutIdleVariable(trimmed)), mapping)
        : super.result(trimmed, mapping, original);
  }

  /** No rule implements a Project that has lost its sub-queries and kept their variable. */
  private static RelNode withoutIdleVariable(RelNode rel) {
    return rel instanceof LogicalProject project
            && !project.getVariablesSet().isEmpty()
            && !RexUtil.SubQueryFinder.containsSubQuery(project)
        ? LogicalProject.create(
            project.getInput(),
            project.getHints(),
            project.getProjects(),
            rel.getRowType(),
            Set.of())
        : rel;
  }
}
