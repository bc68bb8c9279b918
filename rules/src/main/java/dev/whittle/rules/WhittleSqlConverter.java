package dev.whittle.rules;

import dev.whittle.rex.ReusePolicy;
import dev.whittle.rex.Stability;
import dev.whittle.rules.expand.Expand;
import dev.whittle.rules.expand.ExpandAsJoin;
import dev.whittle.rules.reuse.MarkedCalc;
import dev.whittle.rules.volcano.CallCosts;
import java.util.List;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.RelFactories;
import org.apache.calcite.rel.rel2sql.RelToSqlConverter;
import org.apache.calcite.sql.SqlDialect;

/**
 * Turns a plan with Whittle's operators into SQL. A costly or non-deterministic column stays in a
 * sub-query of its own, where Calcite's converter would copy its call into each use.
 */
public class WhittleSqlConverter extends RelToSqlConverter {
  private final ReusePolicy policy;

  /** Creates a converter, whose policy says which calls are costly. */
  public WhittleSqlConverter(SqlDialect dialect, ReusePolicy policy) {
    super(dialect);
    this.policy = policy;
  }

  /** Visits a marked Calc; called by {@link #dispatch}. */
  public Result visit(MarkedCalc calc) {
    return dispatch(calc.stacked());
  }

  /** Visits an Expand; called by {@link #dispatch}. */
  public Result visit(Expand expand) {
    return dispatch(
        ExpandAsJoin.build(
            expand,
            RelFactories.LOGICAL_BUILDER
                .create(expand.getCluster(), null)
                .transform(config -> config.withBloat(-1))));
  }

  @Override
  public Result visit(Project project) {
    Result select = super.visit(project);
    // Calcite would also put an aggregate call into the argument of another.
    boolean mayInline =
        !(project.getInput() instanceof Aggregate)
            && CallCosts.perRow(project, policy) == 0
            && project.getProjects().stream()
                .allMatch(column -> Stability.of(column) == Stability.STABLE);
    // The converter starts a new query above one that has its last clause.
    return mayInline ? select : result(select.asSelect(), List.of(Clause.OFFSET), project, null);
  }
}
