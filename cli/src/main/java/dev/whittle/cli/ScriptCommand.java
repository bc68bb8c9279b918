package dev.whittle.cli;

import java.io.PrintWriter;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.Callable;
import org.apache.calcite.jdbc.CalciteConnection;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** A command that goes through a script. A bad statement is reported, and the rest still run. */
@SuppressWarnings("NullAway.Init") // picocli sets the fields
abstract class ScriptCommand implements Callable<Integer> {
  @Spec private CommandSpec spec;

  @Mixin private ConnectionOptions options;

  @Parameters(paramLabel = "FILE", description = "A SQL script in UTF-8, or - for standard input.")
  private Path file;

  /** Does the command's work for a query. */
  abstract void handle(Statement statement, Database database, PrintWriter out) throws SQLException;

  @Override
  public Integer call() throws SQLException {
    PrintWriter out = spec.commandLine().getOut();
    try (CalciteConnection whittle = options.connectToWhittle();
        CalciteConnection stock = options.connectToStock()) {
      List<Statement> statements = Script.read(file, stock.config().quoting());
      if (statements.isEmpty()) {
        throw new BadInput(file + ": no SQL statements");
      }
      Database database = new Database(stock, whittle);
      options.addTablesTo(database);
      int exitCode = ExitCode.OK;
      for (Statement statement : statements) {
        if (!attempt(statement, database, out)) {
          exitCode = ExitCode.SOFTWARE;
        }
      }
      return exitCode;
    }
  }

  private boolean attempt(Statement statement, Database database, PrintWriter out) {
    try {
      if (statement.isCreate()) {
        database.create(CreateTable.parse(statement.sql(), database));
      } else if (statement.isUpdate()) {
        Insert.run(statement.sql(), database);
      } else {
        handle(statement, database, out);
      }
      out.flush();
      return true;
    } catch (Exception | AssertionError | LinkageError | StackOverflowError e) {
      // Calcite throws AssertionError for some SQL that it does not support, and generated code
      // throws ExceptionInInitializerError for a constant such as 1 / 0.
      out.flush();
      spec.commandLine().getErr().println(statement.report(Problem.of(e)));
      return false;
    }
  }
}
