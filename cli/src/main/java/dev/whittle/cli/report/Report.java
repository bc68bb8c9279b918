package dev.whittle.cli.report;

import dev.whittle.cli.report.Explanation.Source;
import dev.whittle.explain.DiffText;
import java.io.PrintWriter;
import org.apiguardian.api.API;

/** Writes the queries of a script in one format. */
@API(status = API.Status.INTERNAL)
public interface Report {
  void add(Explanation explanation);

  /** Records a statement that failed, for those who read the report but not standard error. */
  default void addFailure(Source source, String message) {}

  /** Writes whatever follows the last query. */
  default void finish() {}

  /** Starts a report. {@code text} and {@code sideBySide} shape the diffs that are plain text. */
  static Report open(Format format, DiffText text, boolean sideBySide, PrintWriter out) {
    return switch (format) {
      case TEXT -> new TextReport(text, sideBySide, out);
      case MARKDOWN -> new MarkdownReport(new DiffText(text.width(), false), sideBySide, out);
      case HTML -> new HtmlReport(out);
      case JSON -> new JsonReport(out);
    };
  }

  /** The values of {@code --format}. */
  enum Format {
    TEXT,
    MARKDOWN,
    HTML,
    JSON
  }
}
