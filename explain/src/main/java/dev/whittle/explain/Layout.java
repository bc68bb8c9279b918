package dev.whittle.explain;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;

/** Sets the clauses of one operator on one line if they fit, and under its name if not. */
final class Layout {
  private static final int WIDTH = 100;

  /** Tells an operator's further lines from its inputs. */
  static final String MARGIN = "  | ";

  private final List<Clause> clauses = new ArrayList<>();
  private String title;
  private boolean stacked;

  Layout(String operator) {
    this.title = operator;
  }

  /** Adds a word that stays beside the operator's name, such as a join's type. */
  void qualify(String word) {
    title += " " + word;
  }

  /** Adds a list after a keyword, which may be empty. A list without items is left out. */
  void add(String keyword, List<String> items) {
    if (!items.isEmpty()) {
      clauses.add(new Clause(keyword, items));
    }
  }

  void add(String keyword, String item) {
    add(keyword, List.of(item));
  }

  /** Gives each clause a line of its own, however short. */
  void stack() {
    stacked = true;
  }

  /** Returns the lines, with each of {@code definitions} on its own, before the clauses. */
  List<String> lines(List<String> definitions) {
    String oneLine = title + clauses.stream().map(clause -> " " + clause).collect(joining());
    if (!stacked && definitions.isEmpty() && oneLine.length() <= WIDTH) {
      return List.of(escapeControls(oneLine));
    }
    List<String> lines = new ArrayList<>(List.of(title));
    definitions.forEach(definition -> lines.add(MARGIN + definition));
    clauses.forEach(clause -> clause.lines().forEach(line -> lines.add(MARGIN + line)));
    return lines.stream().map(Layout::escapeControls).toList();
  }

  /** Keeps a line break in a name or a literal from passing for a line of the plan. */
  static String escapeControls(String line) {
    StringBuilder text = new StringBuilder();
    for (int i = 0; i < line.length(); i++) {
      char c = line.charAt(i);
      if (c == '\n') {
        text.append("\\n");
      } else if (Character.isISOControl(c)) {
        text.append(String.format("\\u%04x", (int) c));
      } else {
        text.append(c);
      }
    }
    return text.toString();
  }

  private record Clause(String keyword, List<String> items) {
    List<String> lines() {
      String oneLine = toString();
      if (oneLine.length() <= WIDTH || items.size() == 1) {
        return List.of(oneLine);
      }
      if (keyword.isEmpty()) {
        return items;
      }
      List<String> lines = new ArrayList<>(List.of(keyword));
      items.forEach(item -> lines.add("  " + item));
      return lines;
    }

    @Override
    public String toString() {
      return (keyword.isEmpty() ? "" : keyword + " ") + String.join(", ", items);
    }
  }
}
