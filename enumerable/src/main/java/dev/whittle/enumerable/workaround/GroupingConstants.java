package dev.whittle.enumerable.workaround;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.logical.LogicalProject;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;

/** Mends GROUPING over unique keys, which Calcite's builder makes a constant of the wrong type. */
public final class GroupingConstants {
  private GroupingConstants() {}

  public static RelNode retype(RelNode aggregate, List<AggregateCall> calls) {
    if (!(aggregate instanceof Project constants)
        || calls.stream().noneMatch(call -> call.getAggregation().getKind() == SqlKind.GROUPING)) {
      return aggregate;
    }
    List<RexNode> columns = new ArrayList<>(constants.getProjects());
    for (int i = 0; i < calls.size(); i++) {
      int column = columns.size() - calls.size() + i;
      columns.set(
          column,
          aggregate
              .getCluster()
              .getRexBuilder()
              .ensureType(calls.get(i).getType(), columns.get(column), false));
    }
    return LogicalProject.create(
        constants.getInput(), List.of(), columns, constants.getRowType().getFieldNames(), Set.of());
  }
}
