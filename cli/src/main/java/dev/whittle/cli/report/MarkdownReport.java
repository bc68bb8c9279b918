package dev.whittle.cli.report;

import static java.util.stream.Collectors.joining;

import dev.whittle.cli.report.Explanation.Note;
import dev.whittle.cli.report.Explanation.Plans;
import dev.whittle.cli.report.Explanation.Source;
import dev.whittle.cli.report.Explanation.Step;
import dev.whittle.explain.DiffText;
import java.io.PrintWriter;
import java.util.List;
import java.util.regex.Pattern;

/** GitHub's Markdown, for a pull request. */
record MarkdownReport(DiffText text, boolean sideBySide, PrintWriter out) implements Report {
  /** An underscore inside a word is not markup. */
  private static final Pattern MARKUP =
      Pattern.compile("[\\\\`*\\[\\]<>&|~$#]|(?<![\\p{L}\\p{N}])_|_(?![\\p{L}\\p{N}])");

  @Override
  public void add(Explanation explanation) {
    heading(explanation.source());
    diff(explanation.plans());
    explanation.remarks().forEach(remark -> paragraph(prose(remark)));
    notes("Fired", explanation.notes(true));
    notes("Declined", explanation.notes(false));
    Analysis analysis = explanation.analysis();
    if (analysis != null) {
      table(analysis.table());
      analysis.findings().forEach(finding -> paragraph(prose(finding)));
    }
    int number = 1;
    for (Step step : explanation.steps()) {
      String rule = HtmlReport.escape(step.rule());
      paragraph("<details><summary>Step " + number++ + ": " + rule + "</summary>");
      list(step.words().stream().map(MarkdownReport::prose).toList());
      diff(step.plans());
      paragraph("</details>");
    }
  }

  @Override
  public void addFailure(Source source, String message) {
    heading(source);
    paragraph("**Fails:** " + escape(message));
  }

  private void heading(Source source) {
    paragraph("### " + escape(source.place()));
    if (!source.sql().isEmpty()) {
      block("sql", source.sql());
    }
  }

  private void diff(Plans plans) {
    block(sideBySide ? "text" : "diff", TextReport.render(plans, text, sideBySide));
  }

  private void block(String language, String content) {
    String fence = "```";
    while (content.contains(fence)) {
      fence += "`";
    }
    out.println(fence + language);
    content.lines().forEach(out::println);
    paragraph(fence);
  }

  private void notes(String heading, List<Note> notes) {
    if (!notes.isEmpty()) {
      paragraph("**" + heading + "**");
      list(
          notes.stream().map(note -> escape(note.subject()) + ": " + prose(note.words())).toList());
    }
  }

  private void list(List<String> items) {
    if (!items.isEmpty()) {
      items.forEach(item -> out.println("- " + item));
      out.println();
    }
  }

  private void table(List<List<String>> rows) {
    for (int i = 0; i < rows.size(); i++) {
      out.println(
          rows.get(i).stream().map(MarkdownReport::escape).collect(joining(" | ", "| ", " |")));
      if (i == 0) {
        out.println("|---|--:|--:|");
      }
    }
    out.println();
  }

  private void paragraph(String markdown) {
    out.println(markdown);
    out.println();
  }

  private static String prose(String words) {
    return Prose.markUp(words, MarkdownReport::escape, code -> "`" + code + "`");
  }

  private static String escape(String plain) {
    return MARKUP.matcher(Prose.oneLine(plain)).replaceAll("\\\\$0");
  }

  @Override
  public void addGroup(String heading, List<String> names) {
    paragraph("## " + escape(heading));
    list(names.isEmpty() ? names : List.of(escape(String.join(", ", names))));
  }
}
