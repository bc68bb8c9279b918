package dev.whittle.enumerable.workaround;

import dev.whittle.rules.volcano.BorrowedPlanner;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.rules.CoreRules;

/**
 * Keeps a rule from a sorted Window. It moves the columns, and leaves the order on the old ones.
 */
public final class SortedWindows {
  private SortedWindows() {}

  public static void keep(BorrowedPlanner planner) {
    planner.restrict(CoreRules.PROJECT_WINDOW_TRANSPOSE, RelNode.class, SortedWindows::isUnsorted);
  }

  private static boolean isUnsorted(RelNode window) {
    return window.getTraitSet().getCollations().stream()
        .allMatch(order -> order.getKeys().isEmpty());
  }
}
