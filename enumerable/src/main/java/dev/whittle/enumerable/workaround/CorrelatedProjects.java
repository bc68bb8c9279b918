package dev.whittle.enumerable.workaround;

import java.util.stream.Stream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlUtil;

/**
 * Finds the select lists that Calcite's converter must not merge with the one below. If one has a
 * correlated sub-query, it puts the merged columns on the unmerged input, and reads the wrong
 * fields.
 */
public final class CorrelatedProjects {
  private CorrelatedProjects() {}

  public static boolean mustNotMerge(SqlCall call) {
    return call instanceof SqlSelect select
        && Stream.of(select.getSelectList(), select.getOrderList(), select.getQualify())
            .anyMatch(
                part ->
                    part != null && SqlUtil.containsCall(part, inner -> inner.isA(SqlKind.QUERY)));
  }
}
