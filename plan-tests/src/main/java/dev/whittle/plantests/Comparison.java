package dev.whittle.plantests;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import dev.whittle.plantests.Runner.Outcome;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelFieldCollation;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Sort;
import org.jspecify.annotations.Nullable;

/** The plans before and after the rules, over the same tables and with the same values pinned. */
final class Comparison {
  final Callable<Outcome> before;
  final Callable<Outcome> after;

  /** The plan before, with its ties broken one way and the other. */
  private final List<Callable<Outcome>> extremes;

  /** The Sort that orders or limits the result, if there is one. */
  private final @Nullable Sort last;

  private final boolean showsKeys;

  boolean hasSeenRows;

  /** A difference, in words. */
  record Finding(String what, String results, @Nullable Throwable error) {}

  Comparison(RelNode written, Callable<RelNode> before, Callable<RelNode> after, Runner runner) {
    this.before = runner.of(before);
    this.after = runner.of(after);
    this.extremes =
        Stream.of(RelFieldCollation.Direction.ASCENDING, RelFieldCollation.Direction.DESCENDING)
            .map(direction -> runner.of(() -> Rewrites.breakTies(before.call(), direction)))
            .toList();
    this.last = lastSort(written);
    this.showsKeys = written instanceof Sort;
  }

  private static @Nullable Sort lastSort(RelNode rel) {
    return rel instanceof Project project && !project.containsOver()
        ? lastSort(rel.getInput(0))
        : rel instanceof Sort sort ? sort : null;
  }

  /**
   * Runs both plans. Returns null unless the second gives what the first could not have.
   *
   * @param again runs the first once more, in a way that must not change a result that SQL fixes
   */
  @Nullable Finding difference(Callable<Outcome> again) throws Exception {
    Outcome old = before.call();
    if (old.error() != null) {
      return null;
    }
    Rows expected = old.rows();
    hasSeenRows |= !expected.rows().isEmpty();
    Outcome now = after.call();
    if (now.error() != null) {
      return new Finding(
          "the plan runs before the rules and fails after", "before: " + expected, now.error());
    }
    Rows actual = now.rows();
    boolean isOrdered = last != null && !last.getCollation().getKeys().isEmpty();
    boolean areSame = expected.sorted().equals(actual.sorted());
    if (expected.equals(actual) || (areSame && !isOrdered)) {
      return null;
    }
    List<Rows> others = new ArrayList<>(List.of(again.call().rows()));
    for (Callable<Outcome> extreme : extremes) {
      Outcome outcome = extreme.call();
      if (outcome.error() != null
          && Throwables.getRootCause(outcome.error()).toString().contains("more than one value")) {
        return null;
      }
      others.add(outcome.error() == null ? outcome.rows() : expected);
    }
    // Only what all those runs agree on is fixed. Under a tie, that may be just the number of rows.
    List<Function<Rows, Object>> views = new ArrayList<>(List.of(Rows::sorted));
    if (last != null) {
      views.add(rows -> rows.rows().size());
    }
    if (isOrdered) {
      views.add(rows -> rows);
      views.add(
          rows ->
              rows.project(showsKeys ? requireNonNull(last).getCollation().getKeys() : List.of()));
    }
    boolean differs =
        views.stream()
            .anyMatch(
                view ->
                    !view.apply(expected).equals(view.apply(actual))
                        && others.stream().map(view).allMatch(view.apply(expected)::equals));
    return differs
        ? new Finding(
            areSame ? "the order of the rows changed" : "the rows changed",
            "before: %s\n after: %s"
                .formatted(
                    isOrdered ? expected : expected.sorted(), isOrdered ? actual : actual.sorted()),
            null)
        : null;
  }
}
