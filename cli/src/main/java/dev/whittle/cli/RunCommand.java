package dev.whittle.cli;

import dev.whittle.cli.engine.Prepared;
import dev.whittle.cli.schema.Database;
import dev.whittle.cli.script.Statement;
import java.sql.SQLException;
import picocli.CommandLine.Command;

/** {@code whittle run}. */
@Command(name = "run", description = "Runs each query through Whittle, and prints its rows.")
final class RunCommand extends ScriptCommand {
  @Override
  void handle(Statement statement, Database database) throws SQLException {
    try (Prepared query = database.whittleEngine().prepare(statement.sql())) {
      RowPrinter.print(query.execute(), out());
    }
    out().println();
  }
}
