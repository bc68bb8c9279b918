package dev.whittle.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.whittle.cli.script.BadInput;
import dev.whittle.cli.script.Problem;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import org.apache.calcite.sql.fun.SqlLibrary;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;

/** The {@code whittle} command. */
@Command(
    name = "whittle",
    description = "Takes wasted work out of Calcite query plans.",
    subcommands = {
      ExplainCommand.class,
      RunCommand.class,
      SnapshotCommand.class,
      DiffCommand.class,
      RulesCommand.class
    },
    mixinStandardHelpOptions = true,
    versionProvider = Main.Version.class,
    abbreviateSynopsis = true,
    scope = ScopeType.INHERIT)
public final class Main {
  /** Calcite recurses once for each level of an expression, so long ones need a deep stack. */
  private static final long STACK_BYTES = 16 << 20;

  /** What a shell reports of a command that SIGPIPE has ended. */
  private static final int CLOSED_PIPE = 141;

  static {
    // Calcite reads these once. Its default, ISO-8859-1, rejects most of the world's literals.
    System.getProperties().putIfAbsent("calcite.default.charset", "UTF-8");
    System.getProperties().putIfAbsent("calcite.default.nationalcharset", "UTF-8");
    System.getProperties().putIfAbsent("calcite.default.collation.name", "UTF-8$en_US");
  }

  private Main() {}

  public static void main(String[] args) {
    CommandLine command =
        commandLine(
            new PrintWriter(new Output(new FileOutputStream(FileDescriptor.out)), false, UTF_8),
            new PrintWriter(System.err, true, UTF_8));
    command.setExecutionStrategy(Main::runInFitJvm);
    Thread thread = new Thread(null, () -> System.exit(command.execute(args)), "main", STACK_BYTES);
    thread.setUncaughtExceptionHandler(
        (unused, error) -> {
          command.getErr().println("whittle: " + error);
          System.exit(CommandLine.ExitCode.USAGE);
        });
    thread.start();
  }

  /** Runs a command in this JVM, and returns its exit code. */
  static int execute(PrintWriter out, PrintWriter err, String... args) {
    return commandLine(out, err).execute(args);
  }

  private static CommandLine commandLine(PrintWriter out, PrintWriter err) {
    return new CommandLine(new Main())
        .setOut(out)
        .setErr(err)
        .setExpandAtFiles(false)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .registerConverter(Path.class, Main::path)
        .registerConverter(SqlLibrary.class, Main::library)
        .setUsageHelpWidth(100)
        .setExecutionExceptionHandler(
            (error, command, parsed) -> {
              if (error instanceof Output.Failure failure && failure.isClosedPipe()) {
                return CLOSED_PIPE;
              }
              err.println(
                  "whittle: "
                      + (error instanceof Output.Failure
                          ? error.getMessage()
                          : Problem.of(error).message()));
              return CommandLine.ExitCode.USAGE;
            });
  }

  private static Path path(String name) {
    try {
      return Path.of(name);
    } catch (InvalidPathException e) {
      throw new CommandLine.TypeConversionException(
          e.getReason() + "; a name outside ASCII needs a UTF-8 locale, such as LC_ALL=C.UTF-8");
    }
  }

  private static int runInFitJvm(ParseResult parsed) {
    List<CommandLine> commands = parsed.asCommandLineList();
    CommandLine last = commands.get(commands.size() - 1);
    if (last.getCommand() instanceof ScriptCommand script
        && Relaunch.isNeeded(script.classPath())) {
      try {
        return Relaunch.run(script.classPath(), parsed.originalArgs());
      } catch (BadInput | IOException | InterruptedException e) {
        throw new CommandLine.ExecutionException(last, "cannot start Java", e);
      }
    }
    return new CommandLine.RunLast().execute(parsed);
  }

  static final class Version implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {"whittle " + Main.class.getPackage().getImplementationVersion()};
    }
  }

  /** Takes the name that Calcite's {@code fun} property does, such as {@code bigquery}, too. */
  private static SqlLibrary library(String name) {
    List<SqlLibrary> all = List.of(SqlLibrary.values());
    return all.stream()
        .filter(
            library -> name.equalsIgnoreCase(library.fun) || name.equalsIgnoreCase(library.name()))
        .findFirst()
        .orElseThrow(
            () ->
                new CommandLine.TypeConversionException(
                    "expected one of %s but was '%s'"
                        .formatted(all.stream().map(library -> library.fun).toList(), name)));
  }
}
