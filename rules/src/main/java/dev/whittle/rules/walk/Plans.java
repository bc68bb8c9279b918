package dev.whittle.rules.walk;

import com.google.common.collect.Streams;
import com.google.common.graph.Traverser;
import dev.whittle.rex.RexTrees;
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
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.logical.LogicalProject;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexNode;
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

  /** As {@link #contains}, and also inside the sub-queries of expressions. */
  public static boolean containsAnywhere(RelNode plan, Predicate<RelNode> wanted) {
    boolean[] found = {false};
    everywhere(
        plan,
        rel -> {
          found[0] |= wanted.test(rel);
          return rel;
        });
    return found[0];
  }

  /** As {@link #bottomUp}, and also inside the sub-queries of expressions. */
  public static RelNode everywhere(RelNode plan, UnaryOperator<RelNode> rewrite) {
    RexShuttle inside = onSubQueries(query -> everywhere(query, rewrite));
    return bottomUp(
        plan,
        rel ->
            rewrite.apply(
                rel instanceof Project || rel instanceof Filter || rel instanceof Join
                    ? rel.accept(inside)
                    : rel));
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

  /** Copies a plan out of the planner, whose vertices change with each firing. */
  public static RelNode outOfPlanner(RelNode vertex) {
    return mapInputs(stripped(vertex), Plans::outOfPlanner);
  }
}
