package dev.whittle.cli;

import dev.whittle.cli.analyze.Analyzer;
import dev.whittle.cli.analyze.Explainer;
import dev.whittle.cli.report.Analysis;
import dev.whittle.cli.report.Explanation;
import dev.whittle.cli.report.Report;
import dev.whittle.cli.schema.Database;
import dev.whittle.cli.script.BadInput;
import dev.whittle.cli.script.Problem;
import dev.whittle.cli.script.Statement;
import dev.whittle.explain.Notation;
import java.sql.SQLException;
import java.util.Set;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code whittle explain}. */
@Command(
    name = "explain",
    description = "Shows each query's plan as a diff: stock Calcite (-) against Whittle (+).")
@SuppressWarnings("NullAway.Init") // the report is opened in begin
final class ExplainCommand extends ScriptCommand {

  /**
   * Whittle's operators are of other classes than stock's, and claim fewer orders, in every plan.
   */
  private static final Set<String> IMPLIED = Set.of("class", "traits");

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
      description =
          "qualified (the default), names without their tables, or calcite for the text of Calcite's own EXPLAIN.")
  private Notation notation = Notation.QUALIFIED;

  @Mixin private ReportOptions reportOptions;

  private Report report;

  @Override
  boolean runsPlans() {
    return analyze || kind == Kind.PHYSICAL;
  }

  @Override
  void begin() {
    report = reportOptions.open(out());
  }

  @Override
  void handle(Statement statement, Database database) throws SQLException {
    if (statement.isExplain()) {
      throw new BadInput("this statement has no plan; write the query without EXPLAIN");
    }
    Explainer explainer =
        new Explainer(database, plan -> notation.describe(plan).without(IMPLIED::contains), steps);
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
}
