package dev.whittle.rules.match;

import com.google.common.primitives.Ints;
import org.apiguardian.api.API;

/**
 * The row that a navigation leads to: one row of a variable, then some steps through the partition.
 *
 * @param variable a variable or a subset, or {@link #ANY} for all rows of the match
 * @param first whether to count from the variable's first row, rather than from its last
 * @param skip how many of the variable's rows to pass over
 * @param shift how many rows to go on from there; negative for PREV
 * @param isFinal whether the rows after the current one count too
 */
@API(status = API.Status.INTERNAL)
public record Position(String variable, boolean first, int skip, int shift, boolean isFinal) {
  /** The variable of a column that names none. */
  public static final String ANY = "*";

  /** The row being tested, put out or aggregated. */
  public static final Position CURRENT = new Position(ANY, false, 0, 0, false);

  /** Returns whether the row can be found without knowing which rows the match has taken. */
  boolean isRelativeToCurrent() {
    return shifted(-shift).equals(CURRENT);
  }

  Position of(String other) {
    return new Position(other, first, skip, shift, isFinal);
  }

  Position counted(boolean fromFirst, int rows) {
    return new Position(variable, fromFirst, rows, shift, isFinal);
  }

  Position shifted(int rows) {
    return new Position(variable, first, skip, Ints.saturatedCast((long) shift + rows), isFinal);
  }

  Position withFinal(boolean wholeMatch) {
    return new Position(variable, first, skip, shift, wholeMatch);
  }
}
