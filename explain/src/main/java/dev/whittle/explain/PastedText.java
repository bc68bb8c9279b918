package dev.whittle.explain;

import com.google.common.base.Ascii;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.calcite.linq4j.Ord;

/** Takes from a text what copying and pasting have added to it. */
final class PastedText {
  /** A table's rule or heading, a count of rows, or a prompt. */
  private static final Pattern FURNITURE =
      Pattern.compile(
          "\\+-+\\+|[| ]*+'?(PLAN|result)'?[| ]*|[|' ]++|(\\d+|No) rows? (selected|in set).*|\\d+: jdbc:.*>.*|Flink SQL>.*");

  /** Spaces of any kind, and the lines of Flink's trees. */
  private static final Pattern INDENTATION = Pattern.compile("^[ \t\u00a0:+-]++");

  private static final Pattern FENCE = Pattern.compile(" *```\\w*");
  private static final Pattern QUOTE_MARKS = Pattern.compile("^(> ?)+");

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

  /** Returns the lines without a byte order mark, a fence, trailing spaces, or a common margin. */
  static List<Line> lines(String text) {
    List<Line> lines = new ArrayList<>();
    Ord.forEach(
        text.replaceFirst("^\uFEFF", "").lines().toList(),
        (line, index) -> {
          String content = QUOTE_MARKS.matcher(line).replaceFirst("").stripTrailing();
          String spaced =
              INDENTATION
                  .matcher(content)
                  .replaceFirst(m -> m.group().replace('\t', ' ').replace('\u00a0', ' '));
          if (!spaced.isBlank() && !FENCE.matcher(spaced).matches()) {
            lines.add(new Line(index + 1, spaced));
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
