package dev.whittle.cli;

import com.google.common.base.Splitter;
import dev.whittle.cli.engine.Rules;
import dev.whittle.cli.schema.CreateTable;
import dev.whittle.cli.schema.Database;
import dev.whittle.cli.schema.Insert;
import dev.whittle.cli.script.BadInput;
import dev.whittle.cli.script.Problem;
import dev.whittle.cli.script.Script;
import dev.whittle.cli.script.Statement;
import java.io.File;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import org.apache.calcite.jdbc.CalciteConnection;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** A command that goes through a script. A bad statement is reported, and the rest still run. */
@SuppressWarnings("NullAway.Init") // picocli sets the fields
abstract class ScriptCommand implements Callable<Integer> {
  @Spec private CommandSpec spec;

  @Mixin private ConnectionOptions options;

  @Mixin private RuleOptions ruleOptions;

  @Option(
      names = {"--classpath", "-cp"},
      paramLabel = "PATH",
      description = "Jars and folders with your own functions, schemas and rules, as for java.")
  private List<String> classPath = new ArrayList<>();

  @Parameters(
      index = "0",
      paramLabel = "FILE",
      description = "A SQL script in UTF-8, or - for standard input.")
  private Path file;

  private int exitCode = ExitCode.OK;

  /** Does the command's work for a query. */
  abstract void handle(Statement statement, Database database) throws SQLException;

  /** Returns whether the command needs plans that the driver can run. */
  boolean runsPlans() {
    return true;
  }

  /** Called before the first statement, once the options and the files have proved usable. */
  void begin() {}

  void failed(Statement statement, Problem problem) {}

  void end() {}

  final List<String> classPath() {
    Splitter entries = Splitter.on(File.pathSeparatorChar).omitEmptyStrings();
    return classPath.stream().flatMap(entries::splitToStream).toList();
  }

  final PrintWriter out() {
    return spec.commandLine().getOut();
  }

  final PrintWriter err() {
    return spec.commandLine().getErr();
  }

  /** Reports a problem on standard error, and makes the command fail. */
  final void complain(Statement statement, Problem problem) {
    out().flush();
    err().println(statement.report(problem));
    exitCode = ExitCode.SOFTWARE;
  }

  @Override
  public final Integer call() throws SQLException {
    Rules rules = ruleOptions.resolve();
    if (runsPlans() && rules.isForOtherEngine()) {
      throw new BadInput(
          "CalcStackRule is for other engines; see its plan with explain --plan logical, without --analyze");
    }
    run(file, rules);
    out().flush();
    return exitCode;
  }

  /** Does the command's work for what the user has named. */
  void run(Path script, Rules rules) throws SQLException {
    withDatabase(
        rules,
        database -> {
          List<Statement> statements = Script.read(script, database.stock().config().quoting());
          if (statements.isEmpty()) {
            throw new BadInput(script + ": no SQL statements");
          }
          begin();
          runAll(statements, database);
          end();
        });
  }

  final void withDatabase(Rules rules, Consumer<Database> work) throws SQLException {
    try (CalciteConnection whittle = options.connect("jdbc:whittle:");
        CalciteConnection stock = options.connect("jdbc:calcite:")) {
      Database database = new Database(stock, whittle, rules);
      options.addTablesTo(database);
      options.addFunctionsTo(database);
      work.accept(database);
    }
  }

  final void runAll(List<Statement> script, Database database) {
    script.forEach(statement -> attempt(statement, database, script));
  }

  private void attempt(Statement statement, Database database, List<Statement> script) {
    try {
      if (statement.excess() != null) {
        throw new BadInput(statement.excess());
      }
      if (statement.isCreate()) {
        database.create(CreateTable.parse(statement.sql(), database));
      } else if (statement.isUpdate()) {
        Insert.run(statement.sql(), database);
      } else {
        handle(statement, database);
      }
      out().flush();
    } catch (Output.Failure e) {
      throw e;
    } catch (Exception | AssertionError | LinkageError | StackOverflowError e) {
      // Calcite throws AssertionError for some SQL that it does not support, and generated code
      // throws ExceptionInInitializerError for a constant such as 1 / 0.
      Problem problem = Problem.of(e).withAccentsOf(script);
      failed(statement, problem);
      complain(statement, problem);
    }
  }
}
