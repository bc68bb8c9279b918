package dev.whittle.cli;

import java.io.PrintWriter;
import java.sql.SQLException;
import picocli.CommandLine.Command;

/** {@code whittle run}. */
@Command(name = "run", description = "Runs each query through Whittle, and prints its rows.")
final class RunCommand extends ScriptCommand {
  @Override
  void handle(Statement statement, Database database, PrintWriter out) throws SQLException {
    try (Prepared query = Prepared.of(statement.sql(), database.whittle())) {
      RowPrinter.print(query.execute(), out);
    }
    out.println();
  }
}
