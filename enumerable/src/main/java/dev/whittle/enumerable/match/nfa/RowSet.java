package dev.whittle.enumerable.match.nfa;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a match that belong to one variable or subset. It walks the history only when asked,
 * from where it last stood, and all navigations and aggregates of the variable share that walk.
 */
public final class RowSet {
  private final History history;
  private final @Nullable BitSet members;
  private final History.Dependence reads;
  private final Budget budget;
  private final List<Tally> tallies = new ArrayList<>();
  private int[] rows = {};
  private int size;
  private int walked;

  RowSet(History history, @Nullable BitSet members, History.Dependence reads, Budget budget) {
    this.history = history;
    this.members = members;
    this.reads = reads;
    this.budget = budget;
  }

  /** Returns running aggregates over these rows. */
  public Tally tally(Tally.Fold fold, boolean canRewind) {
    Tally tally = new Tally(this, fold, canRewind, budget);
    tallies.add(tally);
    return tally;
  }

  /** Returns the row {@code skip} places after the first, of those up to {@code upTo}. */
  public int first(int skip, int upTo) {
    return skip < count(upTo) ? rows[skip] : History.NO_ROW;
  }

  /** Returns the row {@code skip} places before the last, of those up to {@code upTo}. */
  public int last(int skip, int upTo) {
    int count = count(upTo);
    return skip < count ? rows[count - 1 - skip] : History.NO_ROW;
  }

  int get(int index) {
    return rows[index];
  }

  /** Returns how many of the rows are not after {@code upTo}. */
  int count(int upTo) {
    history.dependOn(reads);
    if (walked <= upTo) {
      walk(upTo);
    }
    if (size == 0 || rows[size - 1] <= upTo) {
      return size;
    }
    int found = Arrays.binarySearch(rows, 0, size, upTo);
    return found < 0 ? ~found : found + 1;
  }

  private void walk(int upTo) {
    for (int row = Math.max(walked, history.start()); row <= upTo; row++) {
      if (members == null || members.get(history.variableAt(row))) {
        rows = budget.withRoom(rows, size);
        rows[size++] = row;
      }
    }
    walked = upTo + 1;
    history.seenUpTo(walked);
  }

  void forgetFrom(int row) {
    walked = Math.min(walked, row);
    int before = size;
    while (size > 0 && rows[size - 1] >= row) {
      size--;
    }
    if (size < before) {
      for (Tally tally : tallies) {
        tally.forgetFrom(size);
      }
    }
  }
}
