package dev.whittle.enumerable.match.nfa;

import dev.whittle.enumerable.match.nfa.Automaton.State;
import dev.whittle.enumerable.match.nfa.History.Dependence;
import java.util.Arrays;

/**
 * Finds the preferred match from a start row, by backtracking.
 *
 * <p>It remembers each choice from which no way led to a match. If no condition on those ways read
 * the history, that holds for every start row, so a failing search is linear in the partition. If
 * they read only where the match began, it holds for this start row.
 */
public final class Matcher {
  /** The conditions of the variables. They may read the history, which ends at the row. */
  public interface Conditions {
    boolean holds(int variable, int row);

    /** Returns whether a match from {@code start} may reach as far as {@code row}. */
    boolean isWithin(int start, int row);
  }

  private final State entry;
  private final State[] states;
  private final boolean toEnd;
  private final Conditions conditions;
  private final History history;
  private final Budget budget;

  private final BitTable failedFromAnyStart;
  private final BitTable failedFromThisStart;

  /** For each variable, a line of the rows for which it holds, and one for which it does not. */
  private final BitTable outcomes;

  /**
   * The open choices, each as a state and a row. A choice that is trying its second way is stored
   * as {@code ~state}.
   */
  private int[] stack = {};

  private int depth;

  /** The choices below these depths have seen a condition read the path, or the start. */
  private int pathReadBelow;

  private int startReadBelow;
  private int rowCount;

  /** Creates a matcher. With {@code toEnd}, a match must reach the end of the partition. */
  public Matcher(
      Automaton automaton, boolean toEnd, Conditions conditions, History history, Budget budget) {
    this.entry = automaton.entry();
    this.states = automaton.states();
    this.toEnd = toEnd;
    this.conditions = conditions;
    this.history = history;
    this.budget = budget;
    int variables = Arrays.stream(states).mapToInt(state -> state.variable + 1).max().orElse(0);
    this.failedFromAnyStart = new BitTable(states.length, budget);
    this.failedFromThisStart = new BitTable(states.length, budget);
    this.outcomes = new BitTable(2 * Math.max(0, variables), budget);
  }

  /** Forgets the last partition, and turns to one of so many rows. */
  public void open(int rows) {
    rowCount = rows;
    failedFromAnyStart.clear();
    outcomes.clear();
  }

  /** Returns whether a match begins at a row, and leaves it in the history. It may be empty. */
  public boolean matchFrom(int start) {
    budget.nextStart();
    history.restart(start);
    failedFromThisStart.clear();
    depth = 0;
    pathReadBelow = 0;
    startReadBelow = 0;
    State state = entry;
    int row = start;
    while (true) {
      budget.step();
      if (state.variable == State.ACCEPT) {
        if (!toEnd || row == rowCount) {
          history.rewind(row);
          return true;
        }
      } else if (state.variable == State.CHOICE ? enters(state, row) : takes(state, row)) {
        row += state.variable == State.CHOICE ? 0 : 1;
        state = state.next;
        continue;
      }
      if (!backtrack()) {
        return false;
      }
      state = states[~stack[depth - 2]].otherwise;
      row = stack[depth - 1];
    }
  }

  private boolean takes(State state, int row) {
    if (row == rowCount || outcomes.get(2 * state.variable + 1, row)) {
      return false;
    }
    if (!conditions.isWithin(history.start(), row)) {
      startReadBelow = depth;
      return false;
    }
    history.take(row, state.variable, state.isExcluded);
    if (outcomes.get(2 * state.variable, row)) {
      return true;
    }
    boolean holds = conditions.holds(state.variable, row);
    Dependence dependence = history.takeDependence();
    if (dependence == Dependence.NOTHING) {
      outcomes.set(2 * state.variable + (holds ? 0 : 1), row);
    } else if (dependence == Dependence.START) {
      startReadBelow = depth;
    } else {
      pathReadBelow = depth;
    }
    return holds;
  }

  private boolean enters(State choice, int row) {
    if (failedFromAnyStart.get(choice.number, row)) {
      return false;
    }
    if (failedFromThisStart.get(choice.number, row - history.start())) {
      startReadBelow = depth;
      return false;
    }
    if (depth + 1 >= stack.length) {
      stack = budget.withRoom(stack, depth + 1);
    }
    stack[depth++] = choice.number;
    stack[depth++] = row;
    return true;
  }

  /** Turns the latest choice that has a way left to that way. Returns false if there is none. */
  private boolean backtrack() {
    while (depth > 0 && stack[depth - 2] < 0) {
      int row = stack[--depth];
      int choice = ~stack[--depth];
      if (depth < pathReadBelow) {
        pathReadBelow = depth;
      } else if (depth < startReadBelow) {
        failedFromThisStart.set(choice, row - history.start());
      } else {
        failedFromAnyStart.set(choice, row);
      }
      startReadBelow = Math.min(startReadBelow, depth);
    }
    if (depth == 0) {
      return false;
    }
    stack[depth - 2] = ~stack[depth - 2];
    return true;
  }
}
