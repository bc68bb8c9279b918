package dev.whittle.enumerable.barrier;

import dev.whittle.enumerable.operator.ToEnumerable;
import dev.whittle.rex.Stability;
import dev.whittle.rules.nested.Transparent;
import dev.whittle.rules.reuse.SharedPlan;
import dev.whittle.rules.walk.Plans;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.calcite.adapter.enumerable.EnumerableConvention;
import org.apache.calcite.adapter.enumerable.EnumerableRel;
import org.apache.calcite.adapter.enumerable.EnumerableRelImplementor;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.SingleRel;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Match;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.SetOp;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.core.Union;
import org.apache.calcite.rel.core.Window;
import org.apache.calcite.rel.logical.LogicalProject;
import org.apache.calcite.rel.rules.PruneEmptyRules;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.mapping.Mapping;
import org.apache.calcite.util.mapping.Mappings;

/**
 * An operator that does nothing, and that no rule of Calcite's can see through.
 *
 * <p>Calcite's merge and transpose rules copy and move calls without asking whether they are
 * deterministic. A barrier keeps them away, and is taken out once they have run.
 */
public class Barrier extends SingleRel implements Transparent {
  public static final RelOptRule TO_ENUMERABLE =
      ToEnumerable.rule(
          "BarrierRule",
          Barrier.class,
          barrier -> true,
          barrier -> {
            RelTraitSet traits = barrier.getTraitSet().replace(EnumerableConvention.INSTANCE);
            return new Physical(traits, RelOptRule.convert(barrier.getInput(), traits));
          });

  /** With no rows, there is no call to protect. */
  public static final RelOptRule PRUNE_EMPTY =
      PruneEmptyRules.RemoveEmptySingleRule.RemoveEmptySingleRuleConfig.PROJECT
          .withOperandFor(Barrier.class, barrier -> true)
          .withDescription("PruneEmptyBarrier")
          .toRule();

  protected Barrier(RelTraitSet traits, RelNode input) {
    super(input.getCluster(), traits, input);
  }

  /** Puts a barrier at each operator whose calls must stay where they are, unless it has one. */
  public static RelNode protect(RelNode rel) {
    if (rel instanceof Barrier || rel instanceof SharedPlan) {
      return Plans.mapInputs(
          rel,
          below ->
              below instanceof SharedPlan
                  ? protect(below)
                  : Plans.mapInputs(below, Barrier::protect));
    }
    RelNode result = Plans.mapInputs(rel, Barrier::protect);
    if (result.getConvention() != Convention.NONE) {
      return result;
    }

    // Calcite takes a cast of a sorted column for sorted too, with its NULLs at the usual end.
    if (!(result instanceof Project || result instanceof Filter)) {
      result =
          Plans.mapInputs(
              result,
              input ->
                  hasNullsAtOtherEnd(input)
                      ? new Barrier(input.getCluster().traitSetOf(Convention.NONE), input)
                      : input);
    }
    // Calcite gives a Match the order of its input. A barrier has none.
    if (result instanceof Match && !(result.getInput(0) instanceof Barrier)) {
      return Plans.mapInputs(result, Barrier::above);
    }
    // Calcite takes an unmarked function of no arguments for a constant, and so would drop it as a
    // key.
    if (result instanceof Aggregate
        && !(result.getInput(0) instanceof Barrier)
        && Plans.contains(result, Barrier::makesIds)) {
      return Plans.mapInputs(result, Barrier::above);
    }
    if (result instanceof Project project
        && project.getProjects().stream().anyMatch(Barrier::stays)) {
      return split(project);
    }
    // Below an Aggregate, a window or a set operation, a non-deterministic call would see other
    // rows.
    if (result instanceof Filter filter
        && Stability.of(filter.getCondition()) == Stability.VOLATILE
        && !(filter.getInput() instanceof Barrier)
        && canPushFurther(filter.getInput())) {
      return Plans.mapInputs(filter, Barrier::above);
    }
    return result;
  }

  private static boolean hasNullsAtOtherEnd(RelNode rel) {
    return rel instanceof Sort sort
        ? sort.getCollation().getFieldCollations().stream()
            .anyMatch(key -> key.nullDirection != key.direction.defaultNullDirection())
        : (rel instanceof Project || rel instanceof Filter) && hasNullsAtOtherEnd(rel.getInput(0));
  }

  /** Leaves the other columns above the barrier, where they can still be trimmed or put off. */
  private static RelNode split(Project project) {
    List<RexNode> free = project.getProjects().stream().filter(e -> !stays(e)).toList();
    if (!project.getVariablesSet().isEmpty()
        || free.stream().allMatch(e -> !(e instanceof RexCall))) {
      return above(project);
    }
    RelNode input = project.getInput();
    ImmutableBitSet read = RelOptUtil.InputFinder.bits(free, null);
    Mapping moved = Mappings.target(read.asList(), input.getRowType().getFieldCount());
    List<RexNode> lower = new ArrayList<>();
    read.forEach(index -> lower.add(RexInputRef.of(index, input.getRowType())));
    List<RexNode> upper = new ArrayList<>();
    for (RexNode column : project.getProjects()) {
      if (stays(column)) {
        upper.add(new RexInputRef(lower.size(), column.getType()));
        lower.add(column);
      } else {
        upper.add(RexUtil.apply(moved, column));
      }
    }
    RelNode kept = LogicalProject.create(input, List.of(), lower, (List<String>) null, Set.of());
    return project.copy(project.getTraitSet(), above(kept), upper, project.getRowType());
  }

  private static boolean makesIds(RelNode rel) {
    return Plans.calls(rel).stream()
        .anyMatch(
            call ->
                call.getOperands().isEmpty()
                    && Stability.onConstants(call.getOperator()) == Stability.PER_ROW);
  }

  private static boolean canPushFurther(RelNode rel) {
    return rel instanceof Aggregate
        || rel instanceof Window
        || (rel instanceof Project project && project.containsOver())
        || (rel instanceof SetOp setOp && !(setOp instanceof Union && setOp.all))
        || ((rel instanceof Project || rel instanceof Filter) && canPushFurther(rel.getInput(0)));
  }

  /** A dynamic call is never shared, so a costly one must not be inlined into several uses. */
  private static boolean stays(RexNode column) {
    Stability stability = Stability.of(column);
    return stability == Stability.VOLATILE
        || (stability == Stability.DYNAMIC && ExpressionBarriers.callsUserFunction(column));
  }

  public static RelNode above(RelNode rel) {
    return new Barrier(rel.getTraitSet().simplify(), rel);
  }

  /** Returns what is behind a barrier, and any other operator as it is. */
  public static RelNode strip(RelNode rel) {
    return rel instanceof Barrier barrier ? barrier.getInput() : rel;
  }

  @Override
  public RelNode copy(RelTraitSet traits, List<RelNode> inputs) {
    return new Barrier(traits, sole(inputs));
  }

  /** A class of its own, as Volcano lets no logical rule give an {@link EnumerableRel}. */
  private static final class Physical extends Barrier implements EnumerableRel {
    Physical(RelTraitSet traits, RelNode input) {
      super(traits, input);
    }

    @Override
    public RelNode copy(RelTraitSet traits, List<RelNode> inputs) {
      return new Physical(traits, sole(inputs));
    }

    @Override
    public Result implement(EnumerableRelImplementor implementor, Prefer prefer) {
      return implementor.visitChild(this, 0, (EnumerableRel) input, prefer);
    }
  }
}
