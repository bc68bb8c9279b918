package dev.whittle.explain;

import static com.google.common.base.Preconditions.checkArgument;

import java.util.ArrayList;
import java.util.List;
import java.util.function.ToIntBiFunction;
import org.jspecify.annotations.Nullable;

/** Pairs up the elements of two lists, in order, so that the pairs are as alike as can be. */
final class Alignment {
  /** Time and memory grow with the product of the lengths. */
  private static final int MAX_LENGTH = 10_000;

  private Alignment() {}

  /** An element of each list, or one element that has no partner. */
  record Step<T>(@Nullable T before, @Nullable T after) {}

  /** Aligns two lists. Elements whose {@code likeness} is 0 are never paired. */
  static <T> List<Step<T>> of(List<T> before, List<T> after, ToIntBiFunction<T, T> likeness) {
    checkArgument(
        Math.max(before.size(), after.size()) <= MAX_LENGTH,
        "plans that differ may have %s operators at most, and an operator as many lines",
        MAX_LENGTH);
    char[][] best = bestScores(before, after, likeness);
    List<Step<T>> steps = new ArrayList<>();
    int i = 0;
    int j = 0;
    while (i < before.size() && j < after.size()) {
      int score = likeness.applyAsInt(before.get(i), after.get(j));
      if (score > 0 && best[i][j] == score + best[i + 1][j + 1]) {
        steps.add(new Step<>(before.get(i++), after.get(j++)));
      } else if (best[i][j] == best[i + 1][j]) {
        steps.add(new Step<>(before.get(i++), null));
      } else {
        steps.add(new Step<>(null, after.get(j++)));
      }
    }
    before.subList(i, before.size()).forEach(rest -> steps.add(new Step<>(rest, null)));
    after.subList(j, after.size()).forEach(rest -> steps.add(new Step<>(null, rest)));
    return steps;
  }

  /** Sets elements that have no partner beside those of the other list at the same place. */
  static <T> List<Step<T>> abreast(List<Step<T>> steps) {
    List<Step<T>> rows = new ArrayList<>();
    int freeBefore = 0;
    int freeAfter = 0;
    for (Step<T> step : steps) {
      if (step.before() != null && step.after() != null) {
        rows.add(step);
        freeBefore = rows.size();
        freeAfter = rows.size();
        continue;
      }
      int row = step.after() == null ? freeBefore++ : freeAfter++;
      if (row == rows.size()) {
        rows.add(step);
      } else if (step.after() == null) {
        rows.set(row, new Step<>(step.before(), rows.get(row).after()));
      } else {
        rows.set(row, new Step<>(rows.get(row).before(), step.after()));
      }
    }
    return rows;
  }

  /** Returns, at {@code [i][j]}, the best total for the lists from {@code i} and {@code j} on. */
  private static <T> char[][] bestScores(
      List<T> before, List<T> after, ToIntBiFunction<T, T> likeness) {
    char[][] best = new char[before.size() + 1][after.size() + 1];
    for (int i = before.size() - 1; i >= 0; i--) {
      for (int j = after.size() - 1; j >= 0; j--) {
        int paired = likeness.applyAsInt(before.get(i), after.get(j)) + best[i + 1][j + 1];
        best[i][j] = (char) Math.max(paired, Math.max(best[i + 1][j], best[i][j + 1]));
      }
    }
    return best;
  }
}
