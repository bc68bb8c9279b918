package dev.whittle.explain;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.calcite.linq4j.Ord;

/** Takes from a text what copying and pasting have added to it. */
final class PastedText {
  /** A table's rule or heading, a count of rows, or SQLLine's prompt. */
  private static final Pattern FURNITURE =
      Pattern.compile(
          "\\+-+\\+|[| ]*+'?(PLAN|result)'?[| ]*|[|' ]++|(\\d+|No) rows? (selected|in set).*|\\d+: jdbc:.*>.*|Flink SQL>.*");

  private PastedText() {}

  /** A line that is not blank, and its number from 1. */
  record Line(int number, String text) {
    int indent() {
      return text.length() - text.stripLeading().length();
    }

    IllegalArgumentException fail(String message) {
      return new IllegalArgumentException(
          "line "
              + number
              + ": "
              + message
              + ": "
              + Layout.escapeControls(Ascii.truncate(text.strip(), 60, "...")));
    }
  }

  /** Returns the lines without a byte order mark, trailing spaces, or a margin that all have. */
  static List<Line> lines(String text) {
    List<Line> lines = new ArrayList<>();
    Ord.forEach(
        text.replaceFirst("^\uFEFF", "").lines().toList(),
        (line, index) -> {
          String content = line.replaceFirst("^(> ?)+", "").stripTrailing();
          int start = CharMatcher.anyOf(" \t\u00a0").negate().indexIn(content);
          if (start >= 0) {
            lines.add(new Line(index + 1, " ".repeat(start) + content.substring(start)));
          }
        });
    int margin = lines.stream().mapToInt(Line::indent).min().orElse(0);
    return lines.stream().map(line -> new Line(line.number, line.text.substring(margin))).toList();
  }

  static List<Line> withoutBorders(List<Line> lines) {
    return lines.stream()
        .filter(line -> !FURNITURE.matcher(line.text).matches())
        .map(line -> new Line(line.number, withoutBorders(line.text)))
        .toList();
  }

  private static String withoutBorders(String line) {
    int start = line.startsWith("| ") ? 2 : 0;
    return line.substring(start, line.length() - (line.endsWith("|") ? 1 : 0)).stripTrailing();
  }
}
