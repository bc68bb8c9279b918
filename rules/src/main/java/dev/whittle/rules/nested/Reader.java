package dev.whittle.rules.nested;

import com.google.common.collect.ImmutableSet;
import dev.whittle.rex.path.FieldPath;
import dev.whittle.rex.path.PathSet;
import dev.whittle.rules.expand.Expand;
import dev.whittle.rules.expand.Expand.Branch;
import dev.whittle.rules.expand.LogicalExpand;
import dev.whittle.rules.walk.Plans;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelCollation;
import org.apache.calcite.rel.RelCollations;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.logical.LogicalAggregate;
import org.apache.calcite.rel.logical.LogicalFilter;
import org.apache.calcite.rel.logical.LogicalProject;
import org.apache.calcite.rel.logical.LogicalSort;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.jspecify.annotations.Nullable;

/** The single-input operators that can say what they read, and can read it from a narrower row. */
enum Reader {
  PROJECT(LogicalProject.class, false) {
    @Override
    List<RexNode> expressions(RelNode rel) {
      return ((Project) rel).getProjects();
    }

    @Override
    RelNode rebuild(RelNode rel, Narrowed input) {
      Project project = (Project) rel;
      List<RexNode> expressions = rewrite(rel, project.getProjects(), input);
      if (project.getHints().isEmpty()
          && RexUtil.isIdentity(expressions, input.rel().getRowType())) {
        return withNames(input.rel(), project.getRowType());
      }
      return LogicalProject.create(
          input.rel(),
          project.getHints(),
          expressions,
          project.getRowType(),
          project.getVariablesSet());
    }
  },

  AGGREGATE(LogicalAggregate.class, false) {
    @Override
    List<RexNode> expressions(RelNode rel) {
      return references(rel, RelOptUtil.getAllFields((Aggregate) rel));
    }

    @Override
    RelNode rebuild(RelNode rel, Narrowed input) {
      return withNames(
          Plans.over((Aggregate) rel, input.rel(), input.layout()::columnOf), rel.getRowType());
    }
  },

  EXPAND(LogicalExpand.class, false) {
    @Override
    List<RexNode> expressions(RelNode rel) {
      return ((Expand) rel).branches().stream().flatMap(b -> b.columns().stream()).toList();
    }

    @Override
    RelNode rebuild(RelNode rel, Narrowed input) {
      Expand expand = (Expand) rel;
      List<Branch> branches =
          expand.branches().stream()
              .map(branch -> new Branch(rewrite(rel, branch.columns(), input), branch.gates()))
              .toList();
      return expand.copy(expand.getTraitSet(), input.rel(), branches, expand.sharing());
    }
  },

  FILTER(LogicalFilter.class, true) {
    @Override
    List<RexNode> expressions(RelNode rel) {
      return List.of(((Filter) rel).getCondition());
    }

    @Override
    RelNode rebuild(RelNode rel, Narrowed input) {
      Filter filter = (Filter) rel;
      return LogicalFilter.create(
              input.rel(),
              rewrite(rel, expressions(rel), input).get(0),
              ImmutableSet.copyOf(filter.getVariablesSet()))
          .withHints(filter.getHints());
    }
  },

  TRANSPARENT(Transparent.class, true) {
    @Override
    List<RexNode> expressions(RelNode rel) {
      return List.of();
    }

    @Override
    RelNode rebuild(RelNode rel, Narrowed input) {
      return rel.copy(input.rel().getTraitSet().simplify(), List.of(input.rel()));
    }
  },

  SORT(LogicalSort.class, true) {
    @Override
    List<RexNode> expressions(RelNode rel) {
      return references(rel, ((Sort) rel).getCollation().getKeys());
    }

    @Override
    RelNode rebuild(RelNode rel, Narrowed input) {
      Sort sort = (Sort) rel;
      RelCollation moved =
          RelCollations.of(
              sort.getCollation().getFieldCollations().stream()
                  .map(key -> key.withFieldIndex(input.layout().columnOf(key.getFieldIndex())))
                  .toList());
      return LogicalSort.create(input.rel(), moved, sort.offset, sort.fetch)
          .withHints(sort.getHints());
    }
  };

  private final Class<? extends RelNode> operator;

  /** Whether the output row is the input row, so that narrowing one narrows the other. */
  final boolean handsRowOn;

  Reader(Class<? extends RelNode> operator, boolean handsRowOn) {
    this.operator = operator;
    this.handsRowOn = handsRowOn;
  }

  /** Returns null for an operator that is opaque. */
  static @Nullable Reader of(RelNode rel) {
    for (Reader reader : values()) {
      if (reader.operator.isInstance(rel)) {
        return reader;
      }
    }
    return null;
  }

  /** Returns all that {@code rel} reads of its input, or null if some of it is out of sight. */
  @Nullable PathSet reads(RelNode rel) {
    List<RexNode> expressions = expressions(rel);
    List<FieldPath> correlated = Correlation.reads(rel, expressions);
    return correlated == null
        ? null
        : PathSet.readBy(expressions, rel.getInput(0).getRowType()).union(PathSet.of(correlated));
  }

  /** Returns what {@code rel} evaluates, as expressions over its input. */
  abstract List<RexNode> expressions(RelNode rel);

  /** Rebuilds {@code rel} above a narrower input. Unless it hands the row on, its row is kept. */
  abstract RelNode rebuild(RelNode rel, Narrowed input);

  private static List<RexNode> rewrite(RelNode rel, List<RexNode> expressions, Narrowed input) {
    List<RexNode> rewritten = expressions.stream().map(input::rewrite).toList();
    return rel.getVariablesSet().isEmpty()
        ? rewritten
        : Correlation.rewriter(rel, input, id -> id).apply(rewritten);
  }

  private static List<RexNode> references(RelNode rel, Collection<Integer> columns) {
    RelDataType row = rel.getInput(0).getRowType();
    return columns.stream().<RexNode>map(column -> RexInputRef.of(column, row)).toList();
  }

  /** Gives a row its old names back: a join numbers equal names, and may now have fewer. */
  private static RelNode withNames(RelNode rel, RelDataType row) {
    if (rel.getRowType().equals(row)) {
      return rel;
    }
    if (rel instanceof Project project) {
      return project.copy(project.getTraitSet(), project.getInput(), project.getProjects(), row);
    }
    List<RexInputRef> columns =
        IntStream.range(0, row.getFieldCount())
            .mapToObj(column -> RexInputRef.of(column, rel.getRowType()))
            .toList();
    return LogicalProject.create(rel, List.of(), columns, row, Set.of());
  }
}
