package dev.whittle.rules.match;

import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apiguardian.api.API;

/** One value that a DEFINE or a measure takes from the rows. The rest is ordinary computation. */
@API(status = API.Status.INTERNAL)
public sealed interface Read {
  /** How far from the current row a read looks. */
  enum Reach {
    CURRENT_ROW,
    NEIGHBOURS,
    /** Depends on where the match began, or on which variables took which rows. */
    HISTORY
  }

  RelDataType type();

  default Reach reach() {
    return Reach.HISTORY;
  }

  private static Reach reachOf(Position at) {
    if (!at.isRelativeToCurrent()) {
      return Reach.HISTORY;
    }
    return at.shift() == 0 ? Reach.CURRENT_ROW : Reach.NEIGHBOURS;
  }

  /** A column of one row, or NULL if there is no such row. */
  record Column(Position at, int index, RelDataType type) implements Read {
    @Override
    public Reach reach() {
      return reachOf(at);
    }
  }

  /** Whether there is such a row. */
  record Exists(Position at, RelDataType type) implements Read {
    @Override
    public Reach reach() {
      return reachOf(at);
    }
  }

  /** The variable that took a row. */
  record Classifier(Position at, RelDataType type) implements Read {}

  /** The number of the match in its partition. */
  record MatchNumber(RelDataType type) implements Read {}

  /**
   * An aggregate over the rows of a variable.
   *
   * @param call its operands are over other reads, for which each of those rows is the current one
   */
  record Aggregation(String variable, boolean isFinal, RexCall call) implements Read {
    @Override
    public RelDataType type() {
      return call.getType();
    }
  }
}
