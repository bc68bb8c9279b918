package dev.whittle.enumerable.match.runtime;

import com.google.common.primitives.Ints;
import dev.whittle.enumerable.match.nfa.Automaton;
import dev.whittle.enumerable.match.nfa.Budget;
import java.util.BitSet;
import java.util.List;
import org.apache.calcite.avatica.util.DateTimeUtils;
import org.jspecify.annotations.Nullable;

/**
 * What a compiled Match needs at run time beside its expressions.
 *
 * @param sets the variables of each set of rows that is read; an empty set stands for all rows
 */
public record MatchSpec(
    Automaton automaton,
    List<String> variables,
    List<BitSet> sets,
    List<Running> tallies,
    boolean fromStart,
    boolean toEnd,
    boolean allRows,
    Skip skip,
    @Nullable Within within,
    Budget.Limits limits) {

  /** Aggregates that run together over one of the sets. */
  public record Running(int set, boolean canRewind) {}

  /** Where the search goes on after a match. */
  public enum Target {
    NEXT_ROW,
    PAST_LAST_ROW,
    FIRST,
    LAST
  }

  /** An AFTER MATCH clause. Only FIRST and LAST have a variable and its set. */
  public record Skip(Target target, String variable, int set) {}

  /** How far from its first row a match may reach, both ends included. */
  public record Within(long amount, boolean inMonths) {
    boolean allows(long first, long time) {
      if (!inMonths) {
        return Math.abs(time - first) <= amount;
      }
      int months = Ints.saturatedCast(amount);
      return time >= first
          ? time <= DateTimeUtils.addMonths(first, months)
          : time >= DateTimeUtils.addMonths(first, -months);
    }
  }
}
