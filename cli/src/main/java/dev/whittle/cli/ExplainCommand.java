package dev.whittle.cli;

import dev.whittle.explain.PlanDiff;
import java.io.PrintWriter;
import java.sql.SQLException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help.Ansi;

/** {@code whittle explain}. */
@Command(
    name = "explain",
    description = "Shows each query's plan as a diff: stock Calcite (-) against Whittle (+).")
final class ExplainCommand extends ScriptCommand {
  private static final String RED = "\u001b[31m";
  private static final String GREEN = "\u001b[32m";
  private static final String PLAIN = "\u001b[0m";

  private final boolean colour = Ansi.AUTO.enabled();

  @Override
  void handle(Statement statement, Database database, PrintWriter out) throws SQLException {
    Comparison comparison = Comparison.of(statement, database);
    out.println("-- " + statement.file() + ":" + statement.line());
    out.println(statement.sql());
    out.println();
    comparison.diff().lines().forEach(line -> out.println(paint(line)));
    out.println();
    if (!comparison.notes().isEmpty()) {
      comparison.notes().forEach(out::println);
      out.println();
    }
  }

  private String paint(PlanDiff.Line line) {
    if (!colour || line.change() == PlanDiff.Change.KEPT) {
      return line.toString();
    }
    return (line.change() == PlanDiff.Change.ADDED ? GREEN : RED) + line + PLAIN;
  }
}
