package dev.whittle.cli.report;

import static java.util.stream.Collectors.joining;

import dev.whittle.cli.report.Explanation.Source;
import dev.whittle.explain.DiffText;
import java.io.PrintWriter;
import java.util.List;
import java.util.Map;

/** Writes the queries of a script in one format. */
public interface Report {
  void add(Explanation explanation);

  /** Adds how many plans are the same, changed and so on. */
  default void addSummary(Map<String, Integer> counts) {
    addGroup(
        counts.entrySet().stream()
            .map(count -> count.getValue() + " " + count.getKey())
            .collect(joining(", ")),
        List.of());
  }

  /** Adds a heading, and the names of the queries that it counts. */
  void addGroup(String heading, List<String> names);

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
