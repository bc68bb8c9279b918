package dev.whittle.enumerable.match.nfa;

import java.util.Arrays;

/**
 * Running aggregates over the rows of a set. They catch up when asked. The state after each row is
 * kept, so that going back costs nothing.
 */
public final class Tally {
  /** A guess at a small array of boxed numbers. */
  private static final int STATE_BYTES = 64;

  /** The aggregate functions. */
  public interface Fold {
    Object[] start();

    /** Returns a new state. It may change what is in the old one only if it cannot rewind. */
    Object[] add(Object[] state, int row);
  }

  private final RowSet rows;
  private final Fold fold;
  private final boolean canRewind;
  private final Budget budget;

  /** The state after so many rows. A tally that cannot rewind keeps only its latest. */
  private Object[][] states = {};

  /** How many rows have been added, or -1 if there is no state. */
  private int added = -1;

  Tally(RowSet rows, Fold fold, boolean canRewind, Budget budget) {
    this.rows = rows;
    this.fold = fold;
    this.canRewind = canRewind;
    this.budget = budget;
  }

  /** Returns the state after the rows up to {@code upTo}. */
  public Object[] state(int upTo) {
    int count = rows.count(upTo);
    if (added < 0 || (count < added && !canRewind)) {
      keep(0, fold.start());
    }
    while (added < count) {
      budget.step();
      keep(added + 1, fold.add(states[slot(added)], rows.get(added)));
    }
    return states[slot(count)];
  }

  private void keep(int count, Object[] state) {
    int slot = slot(count);
    if (slot >= states.length) {
      states = Arrays.copyOf(states, budget.grow(states.length, slot, STATE_BYTES));
    }
    states[slot] = state;
    added = count;
  }

  private int slot(int count) {
    return canRewind ? count : 0;
  }

  void forgetFrom(int count) {
    if (count < added) {
      added = canRewind ? count : -1;
    }
  }
}
