package dev.whittle.rules;

import dev.whittle.rex.ReusePolicy;
import dev.whittle.rex.Stability;
import dev.whittle.rules.expand.Expand;
import dev.whittle.rules.expand.ExpandAsJoin;
import dev.whittle.rules.fuse.Windows;
import dev.whittle.rules.reuse.MarkedCalc;
import dev.whittle.rules.volcano.CallCosts;
import java.util.List;
import java.util.Set;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.RelFactories;
import org.apache.calcite.rel.logical.LogicalProject;
import org.apache.calcite.rel.rel2sql.RelToSqlConverter;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexOver;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.sql.SqlDialect;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeUtil;

/**
 * Turns a plan with Whittle's operators into SQL. A costly or non-deterministic column stays in a
 * sub-query of its own, where Calcite's converter would copy its call into each use.
 */
public class WhittleSqlConverter extends RelToSqlConverter {
  private static final RexShuttle NO_NULLABILITY_CASTS =
      new RexShuttle() {
        @Override
        public RexNode visitCall(RexCall call) {
          return isIdleCast(call) ? call.operands.get(0).accept(this) : super.visitCall(call);
        }
      };

  private final ReusePolicy policy;

  /** Creates a converter, whose policy says which calls are costly. */
  public WhittleSqlConverter(SqlDialect dialect, ReusePolicy policy) {
    super(dialect);
    this.policy = policy;
  }

  /**
   * Leaves out the casts that only keep a plan's types in order. In a database whose types are not
   * the plan's they would change values, as its AVG of integers may have a fraction.
   */
  @Override
  protected Result dispatch(RelNode rel) {
    if (rel instanceof Project project) {
      return super.dispatch(withUntypedTotals(project).accept(NO_NULLABILITY_CASTS));
    }
    return super.dispatch(
        rel instanceof Filter || rel instanceof Join ? rel.accept(NO_NULLABILITY_CASTS) : rel);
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

  private static boolean isIdleCast(RexCall call) {
    if (!call.isA(SqlKind.CAST)) {
      return false;
    }
    RexNode value = call.operands.get(0);
    // A quotient has more digits than its type says, until a cast rounds it.
    boolean mayRound =
        SqlTypeUtil.isDecimal(call.getType())
            && value instanceof RexCall
            && !(value instanceof RexOver);
    return !mayRound
        && !call.getType().equals(value.getType())
        && SqlTypeUtil.equalSansNullability(call.getType(), value.getType());
  }

  private static Project withUntypedTotals(Project project) {
    RexBuilder rex = project.getCluster().getRexBuilder();
    List<RexNode> columns =
        project.getNamedProjects().stream()
            .map(column -> Windows.untyped(column.left, column.right, rex))
            .toList();
    return columns.equals(project.getProjects())
        ? project
        : LogicalProject.create(
            project.getInput(), List.of(), columns, project.getRowType().getFieldNames(), Set.of());
  }
}
