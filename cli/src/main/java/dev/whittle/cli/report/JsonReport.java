package dev.whittle.cli.report;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.whittle.cli.report.Analysis.Run;
import dev.whittle.cli.report.Explanation.Note;
import dev.whittle.cli.report.Explanation.Plans;
import dev.whittle.cli.report.Explanation.Source;
import dev.whittle.cli.report.Explanation.Step;
import dev.whittle.explain.PlanDiff;
import dev.whittle.explain.PlanNode;
import java.io.PrintWriter;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** One JSON document, for programs. Its keys are spelled out here because they are promised. */
final class JsonReport implements Report {
  private final ObjectNode document = JsonNodeFactory.instance.objectNode();
  private final ArrayNode statements = document.putArray("statements");
  private final PrintWriter out;

  JsonReport(PrintWriter out) {
    this.out = out;
  }

  @Override
  public void add(Explanation explanation) {
    ObjectNode json = start(explanation.source());
    plans(json, explanation.plans());
    if (explanation.stockError() != null) {
      json.put("stockError", explanation.stockError());
    }
    ArrayNode decisions = json.putArray("decisions");
    for (Note note : explanation.notes()) {
      decisions
          .addObject()
          .put("rule", note.rule())
          .put("where", note.where())
          .put("fired", note.fired())
          .put("words", note.words());
    }
    ArrayNode steps = json.putArray("steps");
    for (Step step : explanation.steps()) {
      ObjectNode item = steps.addObject().put("rule", step.rule());
      strings(item, "words", step.words());
      plans(item, step.plans());
    }
    Analysis analysis = explanation.analysis();
    if (analysis != null) {
      ObjectNode item = json.putObject("analysis").put("outcome", word(analysis.outcome()));
      strings(item, "findings", analysis.findings());
      run(item.putObject("stock"), analysis.stock());
      run(item.putObject("whittle"), analysis.whittle());
    }
  }

  @Override
  public void addFailure(Source source, String message) {
    start(source).put("error", message);
  }

  @Override
  public void finish() {
    out.println(document.toPrettyString());
  }

  private ObjectNode start(Source source) {
    return statements
        .addObject()
        .put("file", source.file())
        .put("line", source.line())
        .put("sql", source.sql());
  }

  private static void plans(ObjectNode json, Plans plans) {
    PlanDiff diff = plans.diff();
    json.put("changed", diff.hasChanges());
    node(json.putObject("before"), plans.before());
    node(json.putObject("after"), plans.after());
    ArrayNode lines = json.putArray("diff");
    for (PlanDiff.Line line : diff.lines()) {
      lines
          .addObject()
          .put("change", word(line.change()))
          .put("depth", line.depth())
          .put("text", line.text());
    }
  }

  private static void node(ObjectNode json, PlanNode node) {
    json.put("operator", node.operator());
    strings(json, "lines", node.lines());
    ArrayNode inputs = json.putArray("inputs");
    node.inputs().forEach(input -> node(inputs.addObject(), input));
  }

  private static void run(ObjectNode json, Run run) {
    if (run.error() != null) {
      json.put("error", run.error());
      return;
    }
    json.put("rows", run.rows()).put("millis", run.millis());
    run.calls().forEach(json.putObject("calls")::put);
  }

  private static void strings(ObjectNode json, String key, List<String> values) {
    values.forEach(json.putArray(key)::add);
  }

  private static String word(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT);
  }

  @Override
  public void addSummary(Map<String, Integer> counts) {
    counts.forEach(document.putObject("summary")::put);
  }

  @Override
  public void addGroup(String heading, List<String> names) {
    strings(document.withArray("groups").addObject().put("heading", heading), "files", names);
  }
}
