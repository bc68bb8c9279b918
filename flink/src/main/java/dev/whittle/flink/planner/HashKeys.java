package dev.whittle.flink.planner;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.util.Util;

/**
 * Keeps hash keys at their positions all the way through a stack of batch Calcs.
 *
 * <p>Where an operator relies on a distribution from further down, Flink may hash the input of each
 * Calc on the way. It does so by the positions that the keys have above the last of them.
 */
final class HashKeys {
  private HashKeys() {}

  /**
   * Rewrites a stack, which is given lowest first.
   *
   * @param inputWidth the number of columns below the stack
   */
  static List<Level> align(List<Level> stack, int inputWidth, RexBuilder rex) {
    List<Level> levels = new ArrayList<>(stack);
    // A position that one Calc has on both sides must exist in between, whatever is there.
    int leastWidth = Math.min(inputWidth, Util.last(stack).projects().size());
    for (int i = levels.size() - 1; i > 0; i--) {
      Level lower = levels.get(i - 1);
      Level upper = levels.get(i);
      int filler = lower.projects().size();
      List<Integer> order = order(upper, lower, leastWidth, filler);
      List<RexNode> projects = new ArrayList<>(lower.projects());
      projects.add(rex.makeLiteral(false));
      List<String> names = new ArrayList<>(lower.names());
      names.add("$unused");
      levels.set(i - 1, new Level(projects, names, lower.condition()).select(order));
      levels.set(i, upper.over(order));
    }
    return levels;
  }

  /** Returns the column of {@code lower} for each position; {@code filler} where there is none. */
  private static List<Integer> order(Level upper, Level lower, int leastWidth, int filler) {
    List<Integer> order = new ArrayList<>(Collections.nCopies(leastWidth, filler));
    for (int position = 0; position < upper.projects().size(); position++) {
      if (upper.projects().get(position) instanceof RexInputRef ref && lower.handsOn(ref)) {
        order.addAll(Collections.nCopies(Math.max(0, position + 1 - order.size()), filler));
        order.set(position, ref.getIndex());
      }
    }
    for (int column = 0; column < filler; column++) {
      if (!order.contains(column)) {
        int free = order.indexOf(filler);
        if (free < 0) {
          order.add(column);
        } else {
          order.set(free, column);
        }
      }
    }
    return order;
  }
}
