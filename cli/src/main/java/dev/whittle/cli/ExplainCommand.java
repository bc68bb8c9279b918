package dev.whittle.cli;

import com.google.common.primitives.Ints;
import dev.whittle.cli.analyze.Analyzer;
import dev.whittle.cli.analyze.Explainer;
import dev.whittle.cli.report.Analysis;
import dev.whittle.cli.report.Explanation;
import dev.whittle.cli.report.Report;
import dev.whittle.cli.schema.Database;
import dev.whittle.cli.script.BadInput;
import dev.whittle.cli.script.Problem;
import dev.whittle.cli.script.Statement;
import dev.whittle.explain.DiffText;
import dev.whittle.explain.PlanNode;
import java.sql.SQLException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help.Ansi;
import picocli.CommandLine.Option;

/** {@code whittle explain}. */
@Command(
    name = "explain",
    description = "Shows each query's plan as a diff: stock Calcite (-) against Whittle (+).")
@SuppressWarnings("NullAway.Init") // the report is opened in begin
final class ExplainCommand extends ScriptCommand {
  private static final int LEAST_WIDTH = 40;
  private static final int USUAL_WIDTH = 120;
  private static final int USUAL_WIDTH_SIDE_BY_SIDE = 160;

  @Option(names = "--steps", description = "Shows a diff for each firing of a rule.")
  private boolean steps;

  @Option(
      names = "--analyze",
      description = "Runs both plans, compares their rows, and shows calls and time.")
  private boolean analyze;

  @Option(
      names = "--plan",
      paramLabel = "KIND",
      description =
          "physical (the default): the plans that would run."
              + " logical: the query as written, and after the logical rules.")
  private Kind kind = Kind.PHYSICAL;

  @Option(
      names = "--notation",
      paramLabel = "NOTATION",
      description = "names (the default), or calcite for the text of Calcite's own EXPLAIN.")
  private Notation notation = Notation.NAMES;

  @Option(
      names = "--format",
      paramLabel = "FORMAT",
      description = "text (the default), markdown, html or json.")
  private Report.Format format = Report.Format.TEXT;

  @Option(names = "--side-by-side", description = "Sets the two plans in two columns.")
  private boolean sideBySide;

  @Option(names = "--width", paramLabel = "COLUMNS", description = "Where long lines are wrapped.")
  private @Nullable Integer width;

  @Option(
      names = "--color",
      paramLabel = "WHEN",
      description = "auto (the default): on a terminal, unless NO_COLOR is set. always or never.")
  private Colour colour = Colour.AUTO;

  private Report report;

  @Override
  boolean runsPlans() {
    return analyze || kind == Kind.PHYSICAL;
  }

  @Override
  void begin() {
    if (width != null && width < LEAST_WIDTH) {
      throw new BadInput("--width must be at least " + LEAST_WIDTH);
    }
    boolean coloured = colour == Colour.AUTO ? Ansi.AUTO.enabled() : colour == Colour.ALWAYS;
    DiffText text = new DiffText(width != null ? width : usualWidth(), coloured);
    report = Report.open(format, text, sideBySide, out());
  }

  private int usualWidth() {
    Integer terminal = Ints.tryParse(Objects.requireNonNullElse(System.getenv("COLUMNS"), ""));
    if (terminal != null && format == Report.Format.TEXT) {
      return Math.max(terminal, LEAST_WIDTH);
    }
    return sideBySide ? USUAL_WIDTH_SIDE_BY_SIDE : USUAL_WIDTH;
  }

  @Override
  void handle(Statement statement, Database database) throws SQLException {
    if (statement.isExplain()) {
      throw new BadInput("this statement has no plan; write the query without EXPLAIN");
    }
    Explainer explainer =
        new Explainer(
            database,
            notation == Notation.NAMES ? PlanNode::of : PlanNode::inCalciteNotation,
            steps);
    Explanation explanation =
        kind == Kind.PHYSICAL ? explainer.physical(statement) : explainer.logical(statement);
    if (!analyze) {
      report.add(explanation);
      return;
    }
    Analysis analysis = Analyzer.analyze(statement, database, err());
    report.add(explanation.with(analysis));
    if (analysis.outcome().isFault()) {
      complain(statement, new Problem(0, 0, analysis.findings().get(0)));
    }
  }

  @Override
  void failed(Statement statement, Problem problem) {
    report.addFailure(statement.source(), problem.message());
  }

  @Override
  void end() {
    report.finish();
  }

  private enum Kind {
    PHYSICAL,
    LOGICAL
  }

  private enum Notation {
    NAMES,
    CALCITE
  }

  private enum Colour {
    AUTO,
    ALWAYS,
    NEVER
  }
}
