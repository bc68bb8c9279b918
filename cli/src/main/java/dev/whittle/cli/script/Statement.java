package dev.whittle.cli.script;

import dev.whittle.cli.report.Explanation.Source;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One statement of a script, from its first word up to its semicolon.
 *
 * @param line where it starts in its file, counted from 1, as is {@code column}
 * @param excess the limit that it is past, or null
 */
public record Statement(String file, int line, int column, String sql, @Nullable String excess) {
  private static final Pattern CREATE = Pattern.compile("(?i)CREATE\\b");
  private static final Pattern EXPLAIN = Pattern.compile("(?i)(EXPLAIN|DESCRIBE)\\b");
  private static final Pattern UPDATE =
      Pattern.compile("(?i)(INSERT|UPSERT|UPDATE|DELETE|MERGE)\\b");

  public Source source() {
    return new Source(file, line, sql);
  }

  public boolean isExplain() {
    return EXPLAIN.matcher(sql).lookingAt();
  }

  public boolean isCreate() {
    return CREATE.matcher(sql).lookingAt();
  }

  public boolean isUpdate() {
    return UPDATE.matcher(sql).lookingAt();
  }

  /** Returns {@code FILE:LINE:COLUMN: MESSAGE}, the form that editors can jump to. */
  public String report(Problem problem) {
    int linesIn = Math.max(problem.line() - 1, 0);
    int columnsIn = Math.max(problem.column() - 1, 0);
    int fileColumn = (linesIn == 0 ? column : 1) + columnsIn;
    return file + ":" + (line + linesIn) + ":" + fileColumn + ": " + problem.message();
  }
}
