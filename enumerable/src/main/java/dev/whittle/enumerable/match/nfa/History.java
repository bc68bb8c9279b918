package dev.whittle.enumerable.match.nfa;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Which variable has taken each row of the match so far. All alternatives share it: one that goes
 * back writes over the rows of the one before. It notes when it is read, as only what was found
 * without reading it holds for other alternatives too.
 */
public final class History {
  /** Stands for a row that does not exist. */
  public static final int NO_ROW = -1;

  /** What an answer has depended on, beside the rows of the partition. */
  enum Dependence {
    NOTHING,
    START,
    PATH
  }

  private final BitSet chosen;
  private final Budget budget;
  private final List<RowSet> sets = new ArrayList<>();

  /** From the start row on; an excluded row holds {@code ~variable}. */
  private int[] variables = {};

  private int start;
  private int end;

  /** No set has looked at this row or a later one. */
  private int unseen;

  private Dependence dependence = Dependence.NOTHING;

  public History(Automaton automaton, Budget budget) {
    this.chosen = automaton.chosenVariables();
    this.budget = budget;
  }

  /** Returns a view of the rows that some variables have taken. */
  public RowSet rowsOf(BitSet members) {
    return view(members, members.intersects(chosen) ? Dependence.PATH : Dependence.START);
  }

  /** Returns a view of all rows of the match. */
  public RowSet allRows() {
    return view(null, Dependence.START);
  }

  private RowSet view(@Nullable BitSet members, Dependence reads) {
    RowSet set = new RowSet(this, members, reads, budget);
    sets.add(set);
    return set;
  }

  public int start() {
    return start;
  }

  /** Returns the row after the last one of the match. */
  public int end() {
    return end;
  }

  /** Returns the variable that took a row, or -1 if the row is not in the match. */
  public int classify(int row) {
    if (row != end - 1 && row != NO_ROW) {
      dependOn(Dependence.PATH);
    }
    return row < start || row >= end ? -1 : variableAt(row);
  }

  public boolean isExcluded(int row) {
    return variables[row - start] < 0;
  }

  /** Notes that the condition being tested would not be the same from another start row. */
  public void dependOnStart() {
    dependOn(Dependence.START);
  }

  void dependOn(Dependence other) {
    if (other.compareTo(dependence) > 0) {
      dependence = other;
    }
  }

  /** Returns what has been read since the last call. */
  Dependence takeDependence() {
    Dependence taken = dependence;
    if (taken != Dependence.NOTHING) {
      dependence = Dependence.NOTHING;
    }
    return taken;
  }

  int variableAt(int row) {
    int variable = variables[row - start];
    return variable < 0 ? ~variable : variable;
  }

  /** Notes that a set has looked at the rows before {@code row}. */
  void seenUpTo(int row) {
    unseen = Math.max(unseen, row);
  }

  void restart(int row) {
    rewind(0);
    takeDependence();
    start = row;
    end = row;
  }

  /** Gives {@code row} to a variable, and makes it the last of the match. */
  void take(int row, int variable, boolean isExcluded) {
    rewind(row);
    if (row - start >= variables.length) {
      variables = budget.withRoom(variables, row - start);
    }
    variables[row - start] = isExcluded ? ~variable : variable;
    end = row + 1;
  }

  /** Gives back {@code row} and all after it. */
  void rewind(int row) {
    end = row;
    if (row < unseen) {
      unseen = row;
      for (RowSet set : sets) {
        set.forgetFrom(row);
      }
    }
  }
}
