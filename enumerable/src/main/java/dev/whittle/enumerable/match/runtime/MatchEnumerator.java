package dev.whittle.enumerable.match.runtime;

import static dev.whittle.enumerable.match.nfa.History.NO_ROW;

import dev.whittle.enumerable.match.nfa.Budget;
import dev.whittle.enumerable.match.nfa.History;
import dev.whittle.enumerable.match.nfa.Matcher;
import dev.whittle.enumerable.match.nfa.RowSet;
import dev.whittle.enumerable.match.nfa.Tally;
import dev.whittle.enumerable.runtime.Interruptions;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.calcite.DataContext;
import org.apache.calcite.linq4j.Enumerator;
import org.jspecify.annotations.Nullable;

/**
 * The base of a compiled Match. It goes from match to match; the generated subclass has the
 * conditions, the measures and the aggregates, and reads rows by their place in the partition.
 */
public abstract class MatchEnumerator implements Enumerator<@Nullable Object>, Matcher.Conditions {
  private final MatchSpec spec;
  private final Partitions partitions;
  private final Interruptions interruptions;
  private final History history;
  private final Matcher matcher;
  private final RowSet[] sets;
  private final Tally[] tallies;

  private @Nullable Object[] rows = {};
  private long matchNumber;
  private long matchesSoFar;

  /** The row of the present match that was put out last, or {@link History#NO_ROW} before one. */
  private int shown = NO_ROW;

  private @Nullable Object output;

  protected MatchEnumerator(MatchSpec spec, Partitions partitions, DataContext context) {
    this.spec = spec;
    this.partitions = partitions;
    this.interruptions = new Interruptions(context);
    Budget budget = new Budget(spec.limits(), interruptions);
    this.history = new History(spec.automaton(), budget);
    this.matcher = new Matcher(spec.automaton(), spec.toEnd(), this, history, budget);
    this.sets =
        spec.sets().stream()
            .map(set -> set.isEmpty() ? history.allRows() : history.rowsOf(set))
            .toArray(RowSet[]::new);
    this.tallies = new Tally[spec.tallies().size()];
    for (int i = 0; i < tallies.length; i++) {
      MatchSpec.Running running = spec.tallies().get(i);
      tallies[i] = sets[running.set()].tally(new Fold(i), running.canRewind());
    }
  }

  /** Makes the output row. In an empty match, the current row is {@link History#NO_ROW}. */
  public abstract Object project(int currentRow);

  /** Returns the first ORDER BY key, if there is a WITHIN. */
  public abstract @Nullable Long time(int row);

  /** Makes room for what is kept of each row of a new partition. */
  public abstract void open(int rows);

  public final long matchesSoFar() {
    return matchesSoFar;
  }

  public abstract Object[] startTally(int tally);

  public abstract Object[] addToTally(int tally, Object[] state, int row);

  public final @Nullable Object row(int row) {
    return rows[row];
  }

  /** Returns the row whose columns the output shows. */
  public final int shown() {
    return shown;
  }

  public final int shift(int row, int by) {
    long shifted = (long) row + by;
    return row == NO_ROW || shifted < 0 || shifted >= rows.length ? NO_ROW : (int) shifted;
  }

  public final int lastOfMatch() {
    return history.end() == history.start() ? NO_ROW : history.end() - 1;
  }

  public final RowSet set(int set) {
    return sets[set];
  }

  public final Tally tally(int tally) {
    return tallies[tally];
  }

  public final @Nullable String classifier(int row) {
    int variable = history.classify(row);
    return variable < 0 ? null : spec.variables().get(variable);
  }

  public final long matchNumber() {
    history.dependOnStart();
    return matchNumber + (shown == NO_ROW ? 1 : 0);
  }

  /** Returns a result that stays as it is when its aggregate takes more rows. */
  public static @Nullable Object detach(@Nullable Object result) {
    if (result instanceof List<?> list) {
      return new ArrayList<>(list);
    }
    return result instanceof Map<?, ?> map ? new LinkedHashMap<>(map) : result;
  }

  @Override
  public final boolean isWithin(int start, int row) {
    MatchSpec.Within within = spec.within();
    if (within == null) {
      return true;
    }
    Long first = time(start);
    Long time = time(row);
    return first != null && time != null && within.allows(first, time);
  }

  @Override
  public final boolean moveNext() {
    try {
      do {
        if (shown != NO_ROW && shown + 1 < history.end()) {
          shown++;
        } else if (!nextMatch()) {
          return false;
        }
      } while (spec.allRows() && lastOfMatch() != NO_ROW && history.isExcluded(shown));
      output = project(lastOfMatch() == NO_ROW ? NO_ROW : shown);
      return true;
    } catch (Budget.Exceeded e) {
      throw Interruptions.raise(new SQLException(e.getMessage(), "54000"));
    }
  }

  private boolean nextMatch() {
    int start = shown == NO_ROW ? rows.length : resume();
    shown = NO_ROW;
    while (true) {
      for (int limit = spec.fromStart() ? Math.min(1, rows.length) : rows.length;
          start < limit;
          start++) {
        if (matcher.matchFrom(start)) {
          matchNumber++;
          matchesSoFar++;
          shown = spec.allRows() ? start : Math.max(start, lastOfMatch());
          return true;
        }
      }
      @Nullable Object[] next = partitions.next(interruptions);
      if (next == null) {
        return false;
      }
      rows = next;
      start = 0;
      matchNumber = 0;
      open(rows.length);
      matcher.open(rows.length);
    }
  }

  /** Returns the row at which the search goes on after the present match. */
  private int resume() {
    MatchSpec.Skip skip = spec.skip();
    if (skip.target() == MatchSpec.Target.NEXT_ROW || lastOfMatch() == NO_ROW) {
      return history.start() + 1;
    }
    if (skip.target() == MatchSpec.Target.PAST_LAST_ROW) {
      return history.end();
    }
    RowSet set = sets[skip.set()];
    int row =
        skip.target() == MatchSpec.Target.FIRST
            ? set.first(0, lastOfMatch())
            : set.last(0, lastOfMatch());
    if (row == NO_ROW || row == history.start()) {
      String why = row == NO_ROW ? "has no row in the match" : "would start the same match again";
      throw Interruptions.raise(
          new SQLException(
              "AFTER MATCH SKIP TO %s %s %s".formatted(skip.target(), skip.variable(), why),
              "22000"));
    }
    return row;
  }

  @Override
  public final @Nullable Object current() {
    return output;
  }

  @Override
  public final void reset() {
    partitions.reset();
    shown = NO_ROW;
  }

  /** The input is closed as soon as it has been read. */
  @Override
  public final void close() {}

  /** The generated code of one tally. */
  private final class Fold implements Tally.Fold {
    private final int tally;

    Fold(int tally) {
      this.tally = tally;
    }

    @Override
    public Object[] start() {
      return startTally(tally);
    }

    @Override
    public Object[] add(Object[] state, int row) {
      return addToTally(tally, state, row);
    }
  }
}
