package dev.whittle.flink.planner;

import dev.whittle.rules.decision.Passes;
import dev.whittle.rules.walk.Plans;
import java.util.List;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.logical.LogicalJoin;
import org.apache.calcite.rel.logical.LogicalProject;
import org.apache.calcite.rel.rules.JoinProjectTransposeRule;
import org.apache.calcite.rex.RexInputRef;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.table.planner.utils.ShortcutUtils;

/** Keeps chains of joins in the shape that Flink merges into one MultiJoin. */
final class MultiJoins {
  private static final RelOptRule LIFT_PROJECT =
      JoinProjectTransposeRule.Config.LEFT
          .withOperandSupplier(
              join ->
                  join.operand(LogicalJoin.class)
                      .predicate(MultiJoins::wantsMultiJoin)
                      .inputs(
                          left ->
                              left.operand(LogicalProject.class)
                                  .predicate(MultiJoins::picksColumnsOfJoin)
                                  .anyInputs()))
          .toRule();

  /** By key, as Flink 1.20 has no MultiJoin. */
  private static final ConfigOption<Boolean> MULTI_JOIN =
      ConfigOptions.key("table.optimizer.multi-join.enabled").booleanType().defaultValue(false);

  private MultiJoins() {}

  /** Lifts the Projects that pruning has left between two joins. */
  static RelNode rejoin(RelNode plan) {
    return Passes.together(List.of(LIFT_PROJECT), plan);
  }

  private static boolean wantsMultiJoin(Join join) {
    boolean isAskedFor =
        ShortcutUtils.unwrapTableConfig(join).get(MULTI_JOIN)
            || join.getHints().stream().anyMatch(hint -> hint.hintName.equals("MULTI_JOIN"));
    return isAskedFor && join.getJoinType().projectsRight() && !NarrowRows.isTemporal(join);
  }

  private static boolean picksColumnsOfJoin(RelNode rel) {
    return rel instanceof Project project
        ? project.getProjects().stream().allMatch(RexInputRef.class::isInstance)
            && picksColumnsOfJoin(Plans.stripped(project.getInput()))
        : rel instanceof Join;
  }
}
