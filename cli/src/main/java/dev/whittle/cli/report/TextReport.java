package dev.whittle.cli.report;

import dev.whittle.cli.report.Explanation.Note;
import dev.whittle.cli.report.Explanation.Plans;
import dev.whittle.cli.report.Explanation.Step;
import dev.whittle.explain.DiffText;
import java.io.PrintWriter;
import java.util.List;
import java.util.stream.IntStream;

/** Paragraphs of plain text, for a terminal. */
record TextReport(DiffText text, boolean sideBySide, PrintWriter out) implements Report {
  @Override
  public void add(Explanation explanation) {
    out.println("-- " + explanation.source().place());
    explanation
        .source()
        .sql()
        .replace("\t", "    ")
        .lines()
        .map(Prose::oneLine)
        .forEach(out::println);
    out.println();
    List<Step> steps = explanation.steps();
    for (int i = 0; i < steps.size(); i++) {
      Step step = steps.get(i);
      list("Step %s of %s: %s".formatted(i + 1, steps.size(), step.rule()), step.words());
      diff(step.plans());
    }
    if (steps.isEmpty()) {
      diff(explanation.plans());
    } else if (!explanation.isOneStep()) {
      list("In all", List.of());
      diff(explanation.plans());
    }
    explanation.remarks().forEach(remark -> list(remark, List.of()));
    notes("Fired", explanation.notes(true));
    notes("Declined", explanation.notes(false));
    Analysis analysis = explanation.analysis();
    if (analysis != null) {
      table(analysis.table());
      analysis.findings().forEach(finding -> wrap("", finding));
      out.println();
    }
  }

  static String render(Plans plans, DiffText text, boolean sideBySide) {
    return sideBySide
        ? text.sideBySide(plans.diff(), plans.beforeTitle(), plans.afterTitle())
        : text.unified(plans.diff());
  }

  private void diff(Plans plans) {
    render(plans, text, sideBySide).lines().forEach(out::println);
    out.println();
  }

  private void notes(String heading, List<Note> notes) {
    if (!notes.isEmpty()) {
      list(heading, notes.stream().map(note -> note.subject() + ": " + note.words()).toList());
    }
  }

  private void list(String heading, List<String> items) {
    wrap("", heading);
    items.forEach(item -> wrap("  ", item));
    out.println();
  }

  private void wrap(String indent, String sentence) {
    String rest = Prose.oneLine(sentence);
    String margin = indent;
    while (margin.length() + rest.length() > text.width()) {
      int space = rest.lastIndexOf(' ', text.width() - margin.length());
      if (space <= 0) {
        break;
      }
      out.println(margin + rest.substring(0, space));
      rest = rest.substring(space + 1);
      margin = indent + "    ";
    }
    out.println(margin + rest);
  }

  private void table(List<List<String>> rows) {
    int[] widths =
        IntStream.range(0, rows.get(0).size())
            .map(i -> rows.stream().mapToInt(row -> row.get(i).length()).max().orElseThrow())
            .toArray();
    String format = "%-" + (widths[0] + 2) + "s  %" + widths[1] + "s  %" + widths[2] + "s";
    String indent = "";
    for (List<String> row : rows) {
      out.println(Prose.oneLine(format.formatted(indent + row.get(0), row.get(1), row.get(2))));
      indent = "  ";
    }
    out.println();
  }

  @Override
  public void addGroup(String heading, List<String> names) {
    list(heading, names.isEmpty() ? names : List.of(String.join(", ", names)));
  }
}
