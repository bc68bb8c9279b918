package dev.whittle.enumerable.plan;

import dev.whittle.rex.path.FieldPath;
import dev.whittle.rules.Phases;
import dev.whittle.rules.WhittleRules;
import dev.whittle.rules.decision.Passes;
import dev.whittle.rules.program.Phase;
import dev.whittle.rules.program.RuleChoice;
import dev.whittle.rules.volcano.BorrowedPlanner;
import dev.whittle.rules.volcano.RestrictedRule;
import dev.whittle.rules.walk.Plans;
import java.util.List;
import java.util.function.Predicate;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.plan.hep.HepRelVertex;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.logical.LogicalWindow;
import org.apache.calcite.rel.rules.CoreRules;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;

/**
 * Prunes nested fields, and keeps the cost-based planner from undoing it. Its costs are blind to
 * the width of a row, so it would lift the leaves above a Sort and merge them into a Window.
 */
final class Pruning {
  /** What a limit spares in Calcite's plan it must spare in ours, so calls go above it first. */
  private static final RelOptRule LIFT_CALLS_ABOVE_LIMIT =
      sortProjectTranspose("LiftCallsAboveLimitRule", Pruning::isLimit, Pruning::computes);

  private static final RelOptRule LIFT_ALL_BUT_LEAVES =
      sortProjectTranspose(
          "LiftAllButLeavesRule", sort -> true, project -> !dropsNestedValue(project));

  private static final RelOptRule OVER_TO_WINDOW =
      new RestrictedRule(
          "NestedOverToWindowRule",
          CoreRules.PROJECT_TO_LOGICAL_PROJECT_AND_WINDOW,
          call -> Plans.holdsNested(call.rel(0)));

  private Pruning() {}

  static RelNode prune(RelNode plan, Phases logical) {
    if (!Plans.holdsNested(plan)) {
      return logical.run(Phase.NESTED_FIELDS, plan);
    }
    boolean lifts =
        logical.choice().isEnabled(WhittleRules.NESTED_SORT_TRANSPOSE)
            && plan.getCluster().getPlanner().getRules().contains(CoreRules.SORT_PROJECT_TRANSPOSE);
    RelNode pruned =
        logical.run(
            Phase.NESTED_FIELDS,
            lifts ? Passes.together(List.of(LIFT_CALLS_ABOVE_LIMIT), plan) : plan);
    return logical.choice().isEnabled(WhittleRules.NESTED_WINDOW_TRANSPOSE)
        ? Plans.bottomUp(
            Passes.together(List.of(OVER_TO_WINDOW), pruned), Pruning::withDistinctNames)
        : pruned;
  }

  static void keepLeavesBelowSorts(BorrowedPlanner rules, RelNode plan, RuleChoice choice) {
    if (choice.isEnabled(WhittleRules.NESTED_SORT_TRANSPOSE) && Plans.holdsNested(plan)) {
      rules.replace(CoreRules.SORT_PROJECT_TRANSPOSE, LIFT_ALL_BUT_LEAVES, LIFT_CALLS_ABOVE_LIMIT);
    }
  }

  /** A Window may repeat the name of an input, on which an Aggregate right above it fails. */
  private static RelNode withDistinctNames(RelNode rel) {
    if (!(rel instanceof LogicalWindow window)) {
      return rel;
    }
    RelDataType row =
        rel.getCluster()
            .getTypeFactory()
            .builder()
            .addAll(rel.getRowType().getFieldList())
            .uniquify()
            .build();
    return LogicalWindow.create(
        rel.getTraitSet(), window.getInput(), window.constants, row, window.groups);
  }

  private static RelOptRule sortProjectTranspose(
      String name, Predicate<Sort> sorts, Predicate<Project> lifts) {
    return new RestrictedRule(
        name,
        CoreRules.SORT_PROJECT_TRANSPOSE,
        call -> sorts.test(call.rel(0)) && lifts.test(call.rel(1)));
  }

  private static boolean isLimit(Sort sort) {
    return sort.fetch != null || sort.offset != null;
  }

  /** Returns whether a Project, or one right below it, does more than read columns and leaves. */
  private static boolean computes(Project project) {
    return project.getProjects().stream()
            .anyMatch(e -> !(e instanceof RexLiteral) && FieldPath.readBy(e) == null)
        || (project.getInput() instanceof HepRelVertex vertex
            && vertex.stripped() instanceof Project below
            && computes(below));
  }

  private static boolean dropsNestedValue(Project project) {
    return project.getInput().getRowType().getFieldList().stream()
        .filter(field -> FieldPath.isNested(field.getType()))
        .anyMatch(f -> !project.getProjects().contains(new RexInputRef(f.getIndex(), f.getType())));
  }
}
