package dev.whittle.rules.walk;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMultiset;
import com.google.common.collect.Iterables;
import com.google.common.collect.Multiset;
import com.google.common.collect.Streams;
import com.google.common.graph.Traverser;
import dev.whittle.rex.RexTrees;
import dev.whittle.rex.path.FieldPath;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.plan.hep.HepRelVertex;
import org.apache.calcite.plan.volcano.RelSubset;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Calc;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Match;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.core.TableFunctionScan;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.logical.LogicalProject;
import org.apache.calcite.rel.metadata.MetadataHandler;
import org.apache.calcite.rel.metadata.RelMetadataProvider;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexProgram;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexSubQuery;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.util.mapping.Mapping;
import org.apache.calcite.util.mapping.MappingType;
import org.apache.calcite.util.mapping.Mappings;
import org.apiguardian.api.API;

/** Walks over plans. */
@API(status = API.Status.INTERNAL)
public final class Plans {
  private Plans() {}

  /** Returns {@code rel} over the mapped inputs; itself if none has changed. */
  public static RelNode mapInputs(RelNode rel, UnaryOperator<RelNode> map) {
    List<RelNode> inputs = rel.getInputs().stream().map(map).toList();
    return inputs.equals(rel.getInputs()) ? rel : rel.copy(rel.getTraitSet(), inputs);
  }

  /** Rewrites each operator after its inputs. */
  public static RelNode bottomUp(RelNode rel, UnaryOperator<RelNode> rewrite) {
    return rewrite.apply(mapInputs(rel, input -> bottomUp(input, rewrite)));
  }

  public static boolean contains(RelNode rel, Predicate<RelNode> wanted) {
    return wanted.test(rel) || rel.getInputs().stream().anyMatch(input -> contains(input, wanted));
  }

  /** Returns the operator at each place of a plan, also inside the sub-queries of expressions. */
  public static List<RelNode> all(RelNode plan) {
    List<RelNode> all = new ArrayList<>();
    everywhere(
        plan,
        rel -> {
          all.add(rel);
          return rel;
        });
    return all;
  }

  /** As {@link #contains}, and also inside the sub-queries of expressions. */
  public static boolean containsAnywhere(RelNode plan, Predicate<RelNode> wanted) {
    return all(plan).stream().anyMatch(wanted);
  }

  /** Returns the name of the table of each scan. */
  public static Multiset<List<String>> scans(RelNode plan) {
    return all(plan).stream()
        .filter(TableScan.class::isInstance)
        .map(scan -> ((TableScan) scan).getTable().getQualifiedName())
        .collect(ImmutableMultiset.toImmutableMultiset());
  }

  /** As {@link #bottomUp}, and also inside the sub-queries of expressions. */
  public static RelNode everywhere(RelNode plan, UnaryOperator<RelNode> rewrite) {
    RexShuttle inside = onSubQueries(query -> everywhere(query, rewrite));
    return bottomUp(plan, rel -> rewrite.apply(hasExpressions(rel) ? rel.accept(inside) : rel));
  }

  /** Returns whether an operator has expressions as trees, which may hold a sub-query. */
  public static boolean hasExpressions(RelNode rel) {
    return rel instanceof Project || rel instanceof Filter || rel instanceof Join;
  }

  /** Returns what an operator evaluates. Those of a Calc refer to its program. */
  public static List<RexNode> expressions(RelNode rel) {
    if (rel instanceof Calc calc) {
      RexProgram program = calc.getProgram();
      return Stream.<RexNode>concat(
              Stream.ofNullable(program.getCondition()), program.getProjectList().stream())
          .toList();
    } else if (rel instanceof Project project) {
      return project.getProjects();
    } else if (rel instanceof Filter filter) {
      return List.of(filter.getCondition());
    } else if (rel instanceof Join join) {
      return List.of(join.getCondition());
    } else if (rel instanceof Match match) {
      return ImmutableList.copyOf(
          Iterables.concat(match.getPatternDefinitions().values(), match.getMeasures().values()));
    } else if (rel instanceof TableFunctionScan function) {
      return List.of(function.getCall());
    }
    return rel instanceof SharesCalls other ? other.expressions() : List.of();
  }

  /** Returns the calls of one operator. */
  public static List<RexCall> calls(RelNode rel) {
    return RexTrees.calls(
        rel instanceof Calc calc ? calc.getProgram().getExprList() : expressions(rel));
  }

  /** Returns whether the host has a kind of metadata. Flink lacks several, and throws if asked. */
  public static boolean hasMetadata(RelNode rel, Class<? extends MetadataHandler<?>> kind) {
    RelMetadataProvider metadata = rel.getCluster().getMetadataProvider();
    return metadata != null && !metadata.handlers(kind).isEmpty();
  }

  /** Returns whether an operator has a struct, a collection or a map in its row. */
  public static boolean hasNested(RelNode rel) {
    return rel.getRowType().getFieldList().stream().anyMatch(f -> FieldPath.isNested(f.getType()));
  }

  /** Returns whether any operator of a plan {@link #hasNested}. */
  public static boolean holdsNested(RelNode plan) {
    return operators(plan).anyMatch(Plans::hasNested);
  }

  /** Returns a shuttle that rewrites the plan of each sub-query. */
  public static RexShuttle onSubQueries(UnaryOperator<RelNode> rewrite) {
    return new RexShuttle() {
      @Override
      public RexNode visitSubQuery(RexSubQuery original) {
        RexSubQuery query = (RexSubQuery) super.visitSubQuery(original);
        RelNode rewritten = rewrite.apply(query.rel);
        return rewritten.equals(query.rel) ? query : query.clone(rewritten);
      }
    };
  }

  /** Returns each operator of a plan once, from the top down, also from inside a planner. */
  public static Stream<RelNode> operators(RelNode plan) {
    return Streams.stream(
            Traverser.<RelNode>forGraph(rel -> stripped(rel).getInputs()).depthFirstPreOrder(plan))
        .map(Plans::stripped);
  }

  /** Copies an Aggregate onto an input in which its columns have moved. */
  public static Aggregate over(Aggregate aggregate, RelNode input, IntUnaryOperator moved) {
    Mapping moves =
        Mappings.create(
            MappingType.PARTIAL_FUNCTION,
            aggregate.getInput().getRowType().getFieldCount(),
            input.getRowType().getFieldCount());
    RelOptUtil.getAllFields(aggregate)
        .forEach(column -> moves.set(column, moved.applyAsInt(column)));
    return aggregate.copy(
        aggregate.getTraitSet(),
        input,
        Mappings.apply(moves, aggregate.getGroupSet()),
        Mappings.apply2(moves, aggregate.getGroupSets()),
        aggregate.getAggCallList().stream().map(call -> call.transform(moves)).toList());
  }

  /**
   * Returns a condition without an AND directly in an AND, or an OR in an OR. A Filter asserts
   * that.
   */
  public static RexNode flatten(RexNode condition, RelNode owner) {
    return condition.accept(
        RexTrees.onCalls(call -> RexUtil.flatten(owner.getCluster().getRexBuilder(), call)));
  }

  /**
   * Returns the operator that a planner's node stands for. The Calcite of Flink 1.20 has no {@code
   * RelNode.stripped}.
   */
  public static RelNode stripped(RelNode rel) {
    return rel instanceof HepRelVertex vertex
        ? vertex.getCurrentRel()
        : rel instanceof RelSubset subset ? subset.getBestOrOriginal() : rel;
  }

  /** Makes a logical Project that sets no variable. */
  @SuppressWarnings("deprecation") // the only form that the Calcite of Flink 1.20 has
  public static LogicalProject project(RelNode input, List<RexNode> columns, RelDataType rowType) {
    return LogicalProject.create(input, List.of(), columns, rowType);
  }

  /** Gives the columns of a logical plan the names of a row, in its own Project if it has one. */
  public static RelNode withNames(RelNode rel, RelDataType row) {
    if (rel.getRowType().equals(row)) {
      return rel;
    }
    if (rel instanceof Project project) {
      return project.copy(project.getTraitSet(), project.getInput(), project.getProjects(), row);
    }
    return rel instanceof Filter || rel instanceof Sort
        ? mapInputs(rel, input -> withNames(input, row))
        : project(
            rel,
            List.copyOf(rel.getCluster().getRexBuilder().identityProjects(rel.getRowType())),
            row);
  }

  /** Copies a plan out of the planner, whose vertices change with each firing. */
  public static RelNode outOfPlanner(RelNode vertex) {
    return mapInputs(stripped(vertex), Plans::outOfPlanner);
  }
}
