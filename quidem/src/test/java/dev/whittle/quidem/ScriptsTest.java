package dev.whittle.quidem;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.whittle.fixture.Fixtures;
import dev.whittle.fixture.Functions;
import dev.whittle.fixture.MemoryTable;
import java.io.IOException;
import java.io.StringReader;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import net.hydromatic.quidem.AbstractCommand;
import net.hydromatic.quidem.Command;
import net.hydromatic.quidem.Quidem;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Runs each script in {@code sql/} through the driver. Beside Quidem's own commands, {@code !calls
 * N} checks how often the query calls the counting functions, {@code !scans N} how often it reads
 * the table T, and {@code !verify} compares its rows with stock Calcite's.
 */
class ScriptsTest {
  static List<Path> scripts() throws IOException {
    try (Stream<Path> files = Files.list(Path.of("src/test/resources/sql"))) {
      return files.sorted().toList();
    }
  }

  @ParameterizedTest
  @MethodSource("scripts")
  void printsItself(Path script) throws IOException {
    String expected = Files.readString(script);
    StringWriter actual = new StringWriter();
    new Quidem(
            Quidem.configBuilder()
                .withReader(new StringReader(expected))
                .withWriter(actual)
                .withConnectionFactory(
                    (name, reference) -> reference ? Fixtures.stock("") : Fixtures.whittle(""))
                .withCommandHandler(
                    (lines, content, line) ->
                        line.matches("(calls|scans) .*")
                            ? new Count(line.startsWith("calls"))
                            : null)
                .build())
        .execute();
    Path output = Path.of("target").resolve(script.getFileName());
    Files.writeString(output, actual.toString());
    assertEquals(-1, Files.mismatch(script, output), "diff " + script + " " + output);
  }

  /** Runs the query again, and prints the command with the count that it found. */
  private static final class Count extends AbstractCommand {
    private static final int ROWS_OF_T = 100;

    private final boolean ofCalls;

    Count(boolean ofCalls) {
      this.ofCalls = ofCalls;
    }

    @Override
    public void execute(Command.Context context, boolean execute) throws SQLException {
      Functions.reset();
      MemoryTable.takeScans();
      try (Statement statement = context.connection().createStatement();
          ResultSet rows = statement.executeQuery(context.previousSqlCommand().sql)) {
        while (rows.next()) {
          rows.getObject(1);
        }
      }
      int scans = Collections.frequency(MemoryTable.takeScans(), ROWS_OF_T);
      context.echo(List.of(ofCalls ? "!calls " + Functions.calls() : "!scans " + scans));
      Functions.reset();
    }
  }
}
