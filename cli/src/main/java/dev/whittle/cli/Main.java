package dev.whittle.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.PrintWriter;
import org.apiguardian.api.API;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ScopeType;

/** The {@code whittle} command. */
@API(status = API.Status.INTERNAL)
@Command(
    name = "whittle",
    description = "Takes wasted work out of Calcite query plans.",
    subcommands = {ExplainCommand.class, RunCommand.class},
    mixinStandardHelpOptions = true,
    versionProvider = Main.Version.class,
    scope = ScopeType.INHERIT)
public final class Main {
  static {
    // Calcite reads these once. Its default, ISO-8859-1, rejects most of the world's literals.
    System.getProperties().putIfAbsent("calcite.default.charset", "UTF-8");
    System.getProperties().putIfAbsent("calcite.default.nationalcharset", "UTF-8");
    System.getProperties().putIfAbsent("calcite.default.collation.name", "UTF-8$en_US");
  }

  private Main() {}

  public static void main(String[] args) {
    System.exit(
        execute(
            new PrintWriter(System.out, false, UTF_8),
            new PrintWriter(System.err, true, UTF_8),
            args));
  }

  /** Runs a command, and returns its exit code. */
  static int execute(PrintWriter out, PrintWriter err, String... args) {
    return new CommandLine(new Main())
        .setOut(out)
        .setErr(err)
        .setExpandAtFiles(false)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setExecutionExceptionHandler(
            (error, command, parsed) -> {
              err.println("whittle: " + Problem.of(error).message());
              return CommandLine.ExitCode.USAGE;
            })
        .execute(args);
  }

  static final class Version implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {"whittle " + Main.class.getPackage().getImplementationVersion()};
    }
  }
}
