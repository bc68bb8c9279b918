package dev.whittle.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.RandomAccessFile;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Tests the command on output that cannot be written, and on input that cannot be used. */
class LimitsTest {
  private static final String ENDLESS = "SELECT a.id FROM events a, events b, events c; VALUES 2";

  @TempDir Path folder;

  private Outcome runWithFailingOutput(String cause) throws IOException {
    OutputStream failing =
        new OutputStream() {
          @Override
          public void write(int b) throws IOException {
            throw new IOException(cause);
          }
        };
    StringWriter err = new StringWriter();
    Path script = Files.writeString(folder.resolve("a.sql"), ENDLESS);
    int exitCode =
        Main.execute(
            new PrintWriter(new Output(failing), false, UTF_8),
            new PrintWriter(err),
            "run",
            script.toString());
    return new Outcome(exitCode, "", Outcome.unix(err.toString()));
  }

  @Test
  void aFullDiskStopsTheQueryAndIsAnError() throws IOException {
    assertEquals(
        new Outcome(2, "", "whittle: cannot write the output: No space left on device\n"),
        runWithFailingOutput("No space left on device"));
  }

  @Test
  void aClosedPipeStopsTheQueryQuietly() throws IOException {
    assertEquals(new Outcome(141, "", ""), runWithFailingOutput("Broken pipe"));
  }

  static Stream<Arguments> tooLarge() {
    return Stream.of(
        Arguments.of(
            "CREATE TABLE x (a " + "ROW(a ".repeat(30) + "INT" + ")".repeat(31),
            "a ROW may be nested 16 deep"),
        Arguments.of(
            "SELECT (".repeat(3_000) + "SELECT 1" + ")".repeat(3_000),
            "sub-queries may be nested 100 deep"),
        Arguments.of(
            "SELECT id" + ", id".repeat(100_000) + " FROM events", "50000 words and signs"));
  }

  @ParameterizedTest(name = "{1}")
  @MethodSource("tooLarge")
  void aStatementPastALimitIsRefusedAndTheNextRuns(String sql, String limit) {
    Outcome outcome = Outcome.piping(sql + "; VALUES 42", "run");
    assertTrue(outcome.err().contains(limit), outcome.err());
    assertTrue(outcome.out().contains("42"), outcome.out());
  }

  @Test
  void plansTooLargeToCompareAreNoChange() throws IOException {
    String plan = "LogicalUnion(all=[true])\n" + "  LogicalTableScan(table=[[T]])\n".repeat(20_000);
    Outcome outcome =
        Outcome.of(
            "diff",
            Files.writeString(folder.resolve("a.txt"), plan).toString(),
            Files.writeString(folder.resolve("b.txt"), plan.replace("[T]", "[U]")).toString());
    assertTrue(
        outcome.err().contains("b.txt: plans that differ may have 10000 operators"), outcome.err());
    assertEquals(2, outcome.exitCode());
  }

  @Test
  void aHugeScriptIsRefused() throws IOException {
    Path script = folder.resolve("huge.sql");
    try (RandomAccessFile file = new RandomAccessFile(script.toFile(), "rw")) {
      file.setLength(600L << 20);
    }
    assertTrue(
        Outcome.of("run", script.toString()).err().contains("a script may have 32 MB at most"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      "type": "custom", "factory": "no.Such"              | no class 'no.Such'; add its jar or folder with --classpath
      "functions": [{"name": "f", "className": "no.Such"}] | no class 'no.Such'; add its jar or folder with --classpath
      "type" "map"                                         | line 2: Unexpected character
      """)
  void aBadModelNamesItsCause(String schema, String message) throws IOException {
    Path model =
        Files.writeString(
            folder.resolve("m.json"),
            "{\"version\": \"1.0\", \"schemas\": [\n{\"name\": \"s\", " + schema + "}]}");
    Outcome outcome = Outcome.piping("VALUES 2", "run", "--model", model.toString());
    assertTrue(outcome.err().contains("m.json: " + message), outcome.err());
    assertEquals(2, outcome.exitCode());
  }

  @Test
  void anUnreadStructKeepsNoDivisionBelowTheLimit() {
    Outcome outcome =
        Outcome.piping(
            "SELECT 1000 / (id - 500) AS q FROM orders WHERE customer_id > 0 ORDER BY id LIMIT 3",
            "run");
    assertEquals(new Outcome(0, "q\n--\n-2\n-2\n-2\n(3 rows)\n\n", ""), outcome);
  }
}
