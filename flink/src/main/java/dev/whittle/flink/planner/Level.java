package dev.whittle.flink.planner;

import dev.whittle.rex.RexTrees;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.sql.SqlKind;
import org.jspecify.annotations.Nullable;

/** One Calc of a stack, as trees over the columns of the one below. */
record Level(List<RexNode> projects, List<String> names, @Nullable RexNode condition) {
  /** Returns the level that does nothing to a row. */
  static Level identity(RelDataType row, RexBuilder rex) {
    return new Level(List.copyOf(rex.identityProjects(row)), row.getFieldNames(), null);
  }

  /** Reads Projects and Filters down to a {@link StandIn}, lowest first. */
  static List<Level> read(RelNode stack) {
    // The rule writes no Project that would hand every column on.
    Level top = identity(stack.getRowType(), stack.getCluster().getRexBuilder());
    RelNode source = stack instanceof Project ? stack.getInput(0) : stack;
    RelNode below = source instanceof Filter ? source.getInput(0) : source;
    List<Level> levels = below instanceof Project ? read(below) : new ArrayList<>();
    levels.add(
        new Level(
            stack instanceof Project project ? project.getProjects() : top.projects,
            top.names,
            source instanceof Filter filter ? filter.getCondition() : null));
    return levels;
  }

  List<Integer> columnsRead() {
    return RelOptUtil.InputFinder.bits(projects, condition).asList();
  }

  /**
   * Returns whether {@code read} is one of this level's input columns, perhaps cast. Flink follows
   * keys only through those.
   */
  boolean handsOn(RexNode read) {
    RexNode column = read.isA(SqlKind.CAST) ? ((RexCall) read).getOperands().get(0) : read;
    return column instanceof RexInputRef ref && projects.get(ref.getIndex()) instanceof RexInputRef;
  }

  /** Returns this level with only some of its columns, in a new order. */
  Level select(List<Integer> columns) {
    return new Level(
        columns.stream().map(projects::get).toList(),
        columns.stream().map(names::get).toList(),
        condition);
  }

  /** Returns this level over an input of which {@code columns} have been {@link #select}ed. */
  Level over(List<Integer> columns) {
    return map(ref -> new RexInputRef(columns.indexOf(ref.getIndex()), ref.getType()));
  }

  /** Returns this level with each read of a column replaced. */
  Level map(Function<RexInputRef, RexNode> replacement) {
    RexShuttle shuttle = RexTrees.onColumns(replacement);
    return new Level(shuttle.apply(projects), names, shuttle.apply(condition));
  }
}
