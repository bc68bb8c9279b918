package dev.whittle.enumerable.workaround;

import java.util.Set;
import org.apache.calcite.adapter.enumerable.EnumerableWindow;
import org.apache.calcite.rel.core.Window;
import org.apache.calcite.runtime.CalciteException;
import org.apache.calcite.sql.SqlKind;

/** Refuses DISTINCT in a window function. Calcite's operator ignores it, and counts every row. */
public final class DistinctWindows {
  private static final Set<SqlKind> SAME_WITH_DUPLICATES =
      Set.of(SqlKind.MIN, SqlKind.MAX, SqlKind.ANY_VALUE, SqlKind.BIT_AND, SqlKind.BIT_OR);

  private DistinctWindows() {}

  public static void refuse(EnumerableWindow window) {
    for (Window.Group group : window.groups) {
      if (group.aggCalls.stream()
          .anyMatch(call -> call.distinct && !call.isA(SAME_WITH_DUPLICATES))) {
        throw new CalciteException(
            "DISTINCT in a window function, as in COUNT(DISTINCT x) OVER (...), is not supported."
                + " Compute it with GROUP BY, and join the result",
            null);
      }
    }
  }
}
