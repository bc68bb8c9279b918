package dev.whittle.enumerable.workaround;

import dev.whittle.rules.volcano.BorrowedPlanner;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.logical.LogicalProject;
import org.apache.calcite.rel.logical.LogicalWindow;
import org.apache.calcite.rel.rules.CoreRules;

/**
 * Keeps a rule from a sorted Window. It moves the columns, and leaves the order on the old ones.
 */
public final class SortedWindows {
  private static final RelOptRule TRANSPOSE =
      CoreRules.PROJECT_WINDOW_TRANSPOSE
          .config
          .withOperandSupplier(
              b ->
                  b.operand(LogicalProject.class)
                      .oneInput(
                          input ->
                              input
                                  .operand(LogicalWindow.class)
                                  .predicate(SortedWindows::isUnsorted)
                                  .anyInputs()))
          .toRule();

  private SortedWindows() {}

  public static void keep(BorrowedPlanner planner) {
    planner.replace(CoreRules.PROJECT_WINDOW_TRANSPOSE, TRANSPOSE);
  }

  private static boolean isUnsorted(RelNode window) {
    return window.getTraitSet().getCollations().stream()
        .allMatch(order -> order.getKeys().isEmpty());
  }
}
