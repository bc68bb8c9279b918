package dev.whittle.rules.nested;

import com.google.common.collect.ImmutableSet;
import dev.whittle.rex.path.FieldPath;
import dev.whittle.rex.path.PathSet;
import dev.whittle.rules.expand.Expand;
import dev.whittle.rules.expand.Expand.Branch;
import dev.whittle.rules.host.Operators;
import dev.whittle.rules.host.Traits;
import dev.whittle.rules.leaves.Leaves;
import dev.whittle.rules.leaves.Narrowed;
import dev.whittle.rules.reuse.MarkedCalc;
import dev.whittle.rules.walk.Plans;
import java.util.Collection;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelCollation;
import org.apache.calcite.rel.RelCollations;
import org.apache.calcite.rel.RelDistribution;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Calc;
import org.apache.calcite.rel.core.Exchange;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.core.SortExchange;
import org.apache.calcite.rel.logical.LogicalAggregate;
import org.apache.calcite.rel.logical.LogicalFilter;
import org.apache.calcite.rel.logical.LogicalSort;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexProgram;
import org.apache.calcite.rex.RexUtil;
import org.jspecify.annotations.Nullable;

/** The single-input operators that can say what they read, and can read it from a narrower row. */
enum Reader {
  PROJECT(Project.class::isInstance, false) {
    @Override
    List<RexNode> expressions(RelNode rel) {
      return ((Project) rel).getProjects();
    }

    @Override
    RelNode rebuild(RelNode rel, Narrowed input, Operators operators) {
      Project project = (Project) rel;
      List<RexNode> columns = rewrite(rel, project.getProjects(), input);
      return project.getHints().isEmpty()
              && project.getConvention() == Convention.NONE
              && RexUtil.isIdentity(columns, input.rel().getRowType())
          ? withNames(input.rel(), project.getRowType(), operators)
          : Leaves.copy(project, input.rel(), columns, project.getRowType(), project.getTraitSet());
    }
  },

  /**
   * Its expressions are its columns, and then its condition. A marked one would be huge as trees.
   */
  CALC(rel -> rel instanceof Calc && !(rel instanceof MarkedCalc), false) {
    @Override
    List<RexNode> expressions(RelNode rel) {
      RexProgram program = ((Calc) rel).getProgram();
      return Stream.concat(
              program.getProjectList().stream(), Stream.ofNullable(program.getCondition()))
          .map(program::expandLocalRef)
          .toList();
    }

    @Override
    RelNode rebuild(RelNode rel, Narrowed input, Operators operators) {
      return Leaves.copy(
          (Calc) rel,
          input.rel(),
          rewrite(rel, expressions(rel), input),
          rel.getRowType(),
          rel.getTraitSet());
    }
  },

  AGGREGATE(Reader::isPlainAggregate, false) {
    @Override
    List<RexNode> expressions(RelNode rel) {
      return references(rel, RelOptUtil.getAllFields((Aggregate) rel));
    }

    @Override
    RelNode rebuild(RelNode rel, Narrowed input, Operators operators) {
      return withNames(
          Plans.over((Aggregate) rel, input.rel(), input.layout()::columnOf),
          rel.getRowType(),
          operators);
    }
  },

  EXPAND(Expand.class::isInstance, false) {
    @Override
    List<RexNode> expressions(RelNode rel) {
      return ((Expand) rel).expressions();
    }

    @Override
    RelNode rebuild(RelNode rel, Narrowed input, Operators operators) {
      Expand expand = (Expand) rel;
      List<Branch> branches =
          expand.branches().stream()
              .map(branch -> new Branch(rewrite(rel, branch.columns(), input), branch.gates()))
              .toList();
      return expand.copy(expand.getTraitSet(), input.rel(), branches, expand.sharing());
    }
  },

  FILTER(Filter.class::isInstance, true) {
    @Override
    List<RexNode> expressions(RelNode rel) {
      return List.of(((Filter) rel).getCondition());
    }

    @Override
    RelNode rebuild(RelNode rel, Narrowed input, Operators operators) {
      Filter filter = (Filter) rel;
      RexNode condition = rewrite(rel, expressions(rel), input).get(0);
      return filter instanceof LogicalFilter
          ? LogicalFilter.create(
                  input.rel(), condition, ImmutableSet.copyOf(filter.getVariablesSet()))
              .withHints(filter.getHints())
          : filter.copy(input.traitsFor(rel), input.rel(), condition);
    }
  },

  TRANSPARENT(Transparent.class::isInstance, true) {
    @Override
    List<RexNode> expressions(RelNode rel) {
      return List.of();
    }

    @Override
    RelNode rebuild(RelNode rel, Narrowed input, Operators operators) {
      return rel.copy(input.rel().getTraitSet().simplify(), List.of(input.rel()));
    }
  },

  SORT(Sort.class::isInstance, true) {
    @Override
    List<RexNode> expressions(RelNode rel) {
      return references(rel, ((Sort) rel).getCollation().getKeys());
    }

    @Override
    RelNode rebuild(RelNode rel, Narrowed input, Operators operators) {
      Sort sort = (Sort) rel;
      RelCollation moved =
          RelCollations.of(
              sort.getCollation().getFieldCollations().stream()
                  .map(key -> key.withFieldIndex(input.layout().columnOf(key.getFieldIndex())))
                  .toList());
      return sort instanceof LogicalSort
          ? LogicalSort.create(input.rel(), moved, sort.offset, sort.fetch)
              .withHints(sort.getHints())
          : sort.copy(
              input.traitsFor(rel).replace(moved), input.rel(), moved, sort.offset, sort.fetch);
    }
  },

  EXCHANGE(rel -> rel instanceof Exchange && !(rel instanceof SortExchange), true) {
    @Override
    List<RexNode> expressions(RelNode rel) {
      return references(rel, ((Exchange) rel).getDistribution().getKeys());
    }

    @Override
    RelNode rebuild(RelNode rel, Narrowed input, Operators operators) {
      Exchange exchange = (Exchange) rel;
      RelDistribution moved =
          exchange.getDistribution().apply(Traits.mapping(rel, input.layout()::find));
      return exchange.copy(input.traitsFor(rel), input.rel(), moved);
    }
  };

  @SuppressWarnings("ImmutableEnumChecker") // the tests have no state
  private final Predicate<RelNode> accepts;

  /** Whether the output row is the input row, so that narrowing one narrows the other. */
  final boolean handsRowOn;

  Reader(Predicate<RelNode> accepts, boolean handsRowOn) {
    this.accepts = accepts;
    this.handsRowOn = handsRowOn;
  }

  /** Returns null for an operator that is opaque. */
  static @Nullable Reader of(RelNode rel) {
    for (Reader reader : values()) {
      if (reader.accepts.test(rel)) {
        return reader;
      }
    }
    return null;
  }

  /** Other logical classes, such as Flink's windows, read columns that their calls do not name. */
  static boolean isPlainAggregate(RelNode rel) {
    return rel instanceof LogicalAggregate
        || (rel instanceof Aggregate aggregate
            && rel.getConvention() != Convention.NONE
            && rel.getRowType().getFieldCount()
                == aggregate.getGroupCount() + aggregate.getAggCallList().size());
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
  abstract RelNode rebuild(RelNode rel, Narrowed input, Operators operators);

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
  private static RelNode withNames(RelNode rel, RelDataType row, Operators operators) {
    if (rel.getRowType().equals(row)) {
      return rel;
    }
    return rel instanceof Project project
        ? project.copy(project.getTraitSet(), project.getInput(), project.getProjects(), row)
        : operators.project(
            rel,
            List.copyOf(rel.getCluster().getRexBuilder().identityProjects(rel.getRowType())),
            row);
  }
}
