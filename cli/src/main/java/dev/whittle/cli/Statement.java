package dev.whittle.cli;

import dev.whittle.cli.report.Explanation.Source;
import java.util.regex.Pattern;

/**
 * One statement of a script, from its first word up to its semicolon.
 *
 * @param line where it starts in its file, counted from 1, as is {@code column}
 */
record Statement(String file, int line, int column, String sql) {
  private static final Pattern CREATE = Pattern.compile("(?i)CREATE\\b");
  private static final Pattern EXPLAIN = Pattern.compile("(?i)(EXPLAIN|DESCRIBE)\\b");
  private static final Pattern UPDATE =
      Pattern.compile("(?i)(INSERT|UPSERT|UPDATE|DELETE|MERGE)\\b");

  Source source() {
    return new Source(file, line, sql);
  }

  boolean isExplain() {
    return EXPLAIN.matcher(sql).lookingAt();
  }

  boolean isCreate() {
    return CREATE.matcher(sql).lookingAt();
  }

  boolean isUpdate() {
    return UPDATE.matcher(sql).lookingAt();
  }

  /** Returns {@code FILE:LINE:COLUMN: MESSAGE}, the form that editors can jump to. */
  String report(Problem problem) {
    int linesIn = Math.max(problem.line() - 1, 0);
    int columnsIn = Math.max(problem.column() - 1, 0);
    int fileColumn = (linesIn == 0 ? column : 1) + columnsIn;
    return file + ":" + (line + linesIn) + ":" + fileColumn + ": " + problem.message();
  }
}
