package dev.whittle.explain;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import com.google.common.collect.Sets;
import dev.whittle.explain.Alignment.Step;
import dev.whittle.explain.PlanDiff.Line;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/**
 * Sets a diff as text for a terminal. Each line of the result ends with a line break.
 *
 * @param width the columns to fit in; longer lines are wrapped
 * @param colour whether removed lines are red and added lines green, with their changed words
 *     marked, by ANSI codes
 */
public record DiffText(int width, boolean colour) {
  private static final String RED = "\u001b[31m";
  private static final String GREEN = "\u001b[32m";
  private static final String MARK = "\u001b[7m";
  private static final String UNMARK = "\u001b[27m";
  private static final String PLAIN = "\u001b[0m";
  private static final String GUTTER = " │ ";

  /** Returns both plans in one column, as {@link PlanDiff#toString} does. */
  public String unified(PlanDiff diff) {
    StringBuilder text = new StringBuilder();
    List<Line> lines = diff.lines();
    Set<String> common = Set.of();
    for (int i = 0; i < lines.size(); i++) {
      if (i == 0 || lines.get(i - 1).change() == PlanDiff.Change.KEPT) {
        common =
            commonWords(
                Util.skip(lines, i).stream()
                    .takeWhile(line -> line.change() != PlanDiff.Change.KEPT)
                    .toList());
      }
      for (Line part : wrap(lines.get(i), width)) {
        text.append(paint(part, common)).append('\n');
      }
    }
    return text.toString();
  }

  /** Returns the first plan on the left and the second on the right, each under its title. */
  public String sideBySide(PlanDiff diff, String beforeTitle, String afterTitle) {
    List<Step<Line>> rows = new ArrayList<>();
    int half = (width - GUTTER.length()) / 2;
    rows.add(new Step<>(title(beforeTitle), title(afterTitle)));
    for (List<Step<Line>> node : diff.rows()) {
      rows.addAll(
          Alignment.abreast(node.stream().flatMap(row -> wrap(row, half).stream()).toList()));
    }
    int leftWidth = rows.stream().mapToInt(row -> columns(row.before())).max().orElseThrow();
    StringBuilder text = new StringBuilder();
    for (Step<Line> row : rows) {
      Set<String> common =
          commonWords(Stream.of(row.before(), row.after()).filter(Objects::nonNull).toList());
      text.append(paint(row.before(), common))
          .append(" ".repeat(leftWidth - columns(row.before())))
          .append((GUTTER + paint(row.after(), common)).stripTrailing())
          .append('\n');
    }
    return text.toString();
  }

  private static Line title(String text) {
    return new Line(PlanDiff.Change.KEPT, 0, text);
  }

  private static int columns(@Nullable Line line) {
    return line == null ? 0 : Wrapping.columns(line.toString());
  }

  /** Wraps both sides. Only the first part of a kept line is bound to stay level with its twin. */
  private static List<Step<Line>> wrap(Step<Line> row, int room) {
    List<Line> left = wrap(row.before(), room);
    List<Line> right = wrap(row.after(), room);
    int level = left.isEmpty() || right.isEmpty() ? 0 : 1;
    List<Step<Line>> parts = new ArrayList<>();
    if (level > 0) {
      parts.add(new Step<>(left.get(0), right.get(0)));
    }
    left.stream().skip(level).forEach(part -> parts.add(new Step<>(part, null)));
    right.stream().skip(level).forEach(part -> parts.add(new Step<>(null, part)));
    return parts;
  }

  private static List<Line> wrap(@Nullable Line line, int room) {
    if (line == null) {
      return List.of();
    }
    int indent = line.toString().length() - line.text().length();
    return Wrapping.wrap(line.text(), room - indent).stream()
        .map(part -> new Line(line.change(), line.depth(), part))
        .toList();
  }

  /** Returns the words that both the removed and the added ones of some lines have. */
  private static Set<String> commonWords(List<Line> lines) {
    SetMultimap<PlanDiff.Change, String> words = HashMultimap.create();
    lines.forEach(line -> words.putAll(line.change(), Words.of(line.text())));
    return Sets.intersection(words.get(PlanDiff.Change.REMOVED), words.get(PlanDiff.Change.ADDED));
  }

  /** In a line that has words in common with the other plan, the others are marked. */
  private String paint(@Nullable Line line, Set<String> common) {
    if (line == null) {
      return "";
    }
    if (!colour || line.change() == PlanDiff.Change.KEPT) {
      return line.toString();
    }
    List<String> words = Words.of(line.text());
    boolean isEdited = words.stream().anyMatch(word -> Words.isWord(word) && common.contains(word));
    String marked =
        words.stream()
            .map(
                word ->
                    isEdited && Words.isWord(word) && !common.contains(word)
                        ? MARK + word + UNMARK
                        : word)
            .collect(joining());
    return (line.change() == PlanDiff.Change.ADDED ? GREEN : RED)
        + new Line(line.change(), line.depth(), marked)
        + PLAIN;
  }
}
