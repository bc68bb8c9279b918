package dev.whittle.cli;

import dev.whittle.cli.engine.Prepared;
import dev.whittle.cli.schema.Database;
import dev.whittle.cli.script.Statement;
import java.sql.SQLException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code whittle run}. */
@Command(name = "run", description = "Runs each query through Whittle, and prints its rows.")
final class RunCommand extends ScriptCommand {
  @Option(
      names = "--format",
      paramLabel = "FORMAT",
      description = "table (the default), csv or json.")
  private Format format = Format.TABLE;

  @Override
  void handle(Statement statement, Database database) throws SQLException {
    try (Prepared query = database.whittleEngine().prepare(statement.sql())) {
      switch (format) {
        case TABLE -> RowPrinter.table(query.execute(), out());
        case CSV -> RowPrinter.csv(query.execute(), out());
        case JSON -> RowPrinter.json(query.execute(), out());
      }
    }
  }

  private enum Format {
    TABLE,
    CSV,
    JSON
  }
}
