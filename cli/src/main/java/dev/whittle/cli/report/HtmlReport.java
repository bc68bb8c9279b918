package dev.whittle.cli.report;

import com.google.common.html.HtmlEscapers;
import dev.whittle.cli.report.Explanation.Note;
import dev.whittle.cli.report.Explanation.Plans;
import dev.whittle.cli.report.Explanation.Source;
import dev.whittle.cli.report.Explanation.Step;
import dev.whittle.explain.DiffHtml;
import java.io.PrintWriter;
import java.util.List;

/** One page that loads nothing and runs nothing. */
final class HtmlReport implements Report {
  private static final String HEAD =
      """
      <!DOCTYPE html>
      <html lang="en">
      <head>
      <meta charset="utf-8">
      <meta name="viewport" content="width=device-width, initial-scale=1">
      <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
      <title>whittle explain</title>
      <style>
      :root { color-scheme: light dark; }
      body { max-width: 1400px; margin: 0 auto; padding: 0 24px 24px; font: 14px/1.5 system-ui, sans-serif; }
      section + section { margin-top: 28px; border-top: 1px solid #8886; }
      h2 { margin: 16px 0 8px; font-size: 16px; }
      h3 { margin: 14px 0 2px; font-size: 14px; }
      pre, code { font: 13px/1.5 ui-monospace, Menlo, Consolas, "DejaVu Sans Mono", monospace; }
      pre { margin: 0 0 12px; padding: 8px 12px; border-radius: 5px; background: #8882; white-space: pre-wrap; }
      ul { margin: 0; padding-left: 20px; }
      li, p, pre { overflow-wrap: anywhere; }
      table { margin-top: 14px; border-collapse: collapse; font-variant-numeric: tabular-nums; }
      th, td { padding: 2px 0 2px 32px; border-bottom: 1px solid #8884; text-align: right; }
      th:first-child, td:first-child { padding-left: 0; text-align: left; }
      details { margin-top: 10px; }
      summary { font-weight: 600; cursor: pointer; }
      .fault { color: #d1242f; font-weight: 600; }
      """;

  private final PrintWriter out;

  HtmlReport(PrintWriter out) {
    this.out = out;
    out.println(HEAD + DiffHtml.style() + "</style>\n</head>\n<body>");
  }

  @Override
  public void add(Explanation explanation) {
    start(explanation.source());
    trees(explanation.plans());
    explanation.remarks().forEach(remark -> element("p", prose(remark)));
    notes("Fired", explanation.notes(true));
    notes("Declined", explanation.notes(false));
    Analysis analysis = explanation.analysis();
    if (analysis != null) {
      table(analysis.table());
      String start = analysis.outcome().isFault() ? "<p class=\"fault\">" : "<p>";
      analysis.findings().forEach(finding -> out.println(start + prose(finding) + "</p>"));
    }
    int number = 1;
    for (Step step : explanation.steps()) {
      out.println("<details open>");
      element("summary", "Step " + number++ + ": " + escape(step.rule()));
      step.words().forEach(words -> element("p", prose(words)));
      trees(step.plans());
      out.println("</details>");
    }
    out.println("</section>");
  }

  @Override
  public void addFailure(Source source, String message) {
    start(source);
    out.println("<p class=\"fault\">" + escape(message) + "</p>\n</section>");
  }

  @Override
  public void finish() {
    out.println("</body>\n</html>");
  }

  private void start(Source source) {
    out.println("<section>");
    element("h2", escape(source.place()));
    if (!source.sql().isEmpty()) {
      element("pre", escape(source.sql()));
    }
  }

  private void trees(Plans plans) {
    out.print(DiffHtml.trees(plans.diff(), plans.beforeTitle(), plans.afterTitle()));
  }

  private void notes(String heading, List<Note> notes) {
    if (!notes.isEmpty()) {
      element("h3", heading);
      out.println("<ul>");
      notes.forEach(note -> element("li", escape(note.subject()) + ": " + prose(note.words())));
      out.println("</ul>");
    }
  }

  private void table(List<List<String>> rows) {
    out.println("<table>");
    for (int i = 0; i < rows.size(); i++) {
      out.print("<tr>");
      for (String cell : rows.get(i)) {
        element(i == 0 ? "th" : "td", escape(cell));
      }
      out.println("</tr>");
    }
    out.println("</table>");
  }

  private void element(String tag, String html) {
    out.println("<" + tag + ">" + html + "</" + tag + ">");
  }

  private static String prose(String words) {
    return Prose.markUp(words, HtmlReport::escape, code -> "<code>" + escape(code) + "</code>");
  }

  static String escape(String text) {
    return HtmlEscapers.htmlEscaper().escape(text);
  }

  @Override
  public void addGroup(String heading, List<String> names) {
    element("h2", escape(heading));
    names.forEach(name -> element("div", escape(name)));
  }
}
