package dev.whittle.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests {@code snapshot} and {@code diff}, and the formats of {@code run}. */
class DiffTest {
  private static final String SHARED = "SELECT parse_ts(ts) FROM events WHERE parse_ts(ts) > ";

  @TempDir Path folder;

  private String path(String name) {
    return folder.resolve(name).toString();
  }

  private void write(String name, String text) throws IOException {
    Files.createDirectories(folder.resolve(name).getParent());
    Files.writeString(folder.resolve(name), text);
  }

  @Test
  void twoBuildsAreComparedByTheirSnapshots() throws IOException {
    write("sql/a.sql", SHARED + 1);
    write("sql/more/b.sql", SHARED + 2);
    write("sql/tables.sql", "CREATE TABLE own (x INT)");
    write("sql/same.sql", "VALUES 1");
    write("sql/gone.sql", "SELECT x FROM own");
    assertEquals(0, Outcome.of("snapshot", "--stock", path("sql"), path("old")).exitCode());
    Files.delete(folder.resolve("sql/gone.sql"));
    write("sql/bad.sql", "SELECT nothing FROM own");
    assertEquals(1, Outcome.of("snapshot", path("sql"), path("new")).exitCode());

    Outcome diff = Outcome.of("diff", path("old"), path("new"));
    assertEquals(1, diff.exitCode());
    assertTrue(
        diff.out().startsWith("1 same, 2 changed, 1 added, 1 removed, 1 failing\n"), diff.out());
    assertTrue(
        diff.out()
            .matches(
                "(?s).*2 alike: .*turns EnumerableCalc into CompiledCalc\n  a.plan, more/b.plan\n.*"),
        diff.out());
    assertEquals(0, Outcome.of("diff", path("new"), path("new")).exitCode());
    for (String format : List.of("markdown", "html", "json")) {
      assertTrue(
          Outcome.of("diff", "--format", format, path("old"), path("new"))
              .out()
              .contains("more/b.plan"),
          format);
    }
  }

  @Test
  void aSnapshotIsStableAndRemovesOnlyItsOwnFiles() throws IOException {
    write("sql/a.sql", SHARED + 1);
    write("sql/b.sql", SHARED + 2);
    write("out/notes.plan", "mine");
    Outcome.of("snapshot", path("sql"), path("out"));
    String first = Files.readString(folder.resolve("out/a.plan"));
    Files.delete(folder.resolve("sql/b.sql"));
    Outcome.of("snapshot", path("sql"), path("out"));
    assertEquals(first, Files.readString(folder.resolve("out/a.plan")));
    assertEquals(Set.of("a.plan", "notes.plan"), Set.of(folder.resolve("out").toFile().list()));
  }

  @Test
  void troubleIsExitCodeTwo() throws IOException {
    write("a.txt", "LogicalFilter(condition=[true])\nno plan");
    Outcome outcome = Outcome.of("diff", path("a.txt"), path("a.txt"));
    assertEquals(2, outcome.exitCode());
    assertTrue(outcome.err().contains("a.txt: line 2: expected an operator"), outcome.err());
    assertEquals(2, Outcome.of("diff", path("a.txt"), path("")).exitCode());
    assertEquals(2, Outcome.of("diff", path("none"), path("a.txt")).exitCode());
  }

  @Test
  void aFileThatCannotBeReadIsListedAndTheOthersAreCompared() throws IOException {
    for (String side : List.of("1", "2")) {
      write(
          side + "/pinot.txt",
          "Execution Plan\nLogicalFilter(condition=[>($0, %s)])\n  PinotLogicalTableScan(table=[[t]])\n"
              .formatted(side));
      write(
          side + "/broken.txt",
          side.equals("1") ? "LogicalValues(tuples=[[]])" : "error: no such table");
    }
    Outcome diff = Outcome.of("diff", "--width", "999", path("1"), path("2"));
    assertEquals(2, diff.exitCode());
    assertTrue(diff.out().startsWith("0 same, 1 changed, 0 added, 0 removed"), diff.out());
    assertTrue(
        diff.out()
            .matches(
                "(?s).*Cannot be read: [^\n]*broken.txt: line 1: expected an operator.*CHANGES THE CONSTANT 1 to 2.*"),
        diff.out());
  }

  @Test
  void rowsCanBePiped() {
    String sql =
        "SELECT 'a\",b' AS \"x\"\"\", '' AS e, CAST(NULL AS INT) AS n, 1.50 AS d, ARRAY[1, 2] AS l";
    assertEquals(
        "\"x\"\"\",\"e\",\"n\",\"d\",\"l\"\n\"a\"\",b\",\"\",,1.50,\"[1, 2]\"\n",
        Outcome.piping(sql, "run", "--format", "csv").out());
    assertEquals(
        "[\n{\"x\\\"\":\"a\\\",b\",\"e\":\"\",\"n\":null,\"d\":1.50,\"l\":[1,2]}\n]\n",
        Outcome.piping(sql, "run", "--format", "json").out());
  }

  @Test
  void aFailedQueryLeavesItsJsonWhole() {
    Outcome outcome =
        Outcome.piping(
            "SELECT 6 / (2 - n) AS q FROM (VALUES 1, 2) AS t (n); SELECT CAST(0 AS DECIMAL(12, 10)) AS d",
            "run",
            "--format",
            "json");
    assertEquals(1, outcome.exitCode());
    assertEquals("[\n{\"q\":6}\n]\n[\n{\"d\":0.0000000000}\n]\n", outcome.out());
  }

  @Test
  void aSmallDecimalHasNoExponent() {
    assertEquals(
        "\"d\"\n0.0000001\n",
        Outcome.piping(
                "SELECT IFNULL(0.0000001, 0) AS d", "run", "--format", "csv", "--fun", "bigquery")
            .out());
  }

  @Test
  void aWrongFolderIsNamed() throws IOException {
    write("q.sql", "VALUES 1");
    Outcome diff = Outcome.of("diff", path(""), path(""));
    assertEquals(2, diff.exitCode());
    assertTrue(diff.err().contains("neither folder has a plan"), diff.err());
    Outcome snapshot = Outcome.of("snapshot", path(""), path("q.sql"));
    assertTrue(snapshot.err().contains("q.sql: is a file"), snapshot.err());
  }
}
