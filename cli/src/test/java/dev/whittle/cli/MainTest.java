package dev.whittle.cli;

import static java.nio.charset.StandardCharsets.UTF_16;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.whittle.cli.script.Problem;
import dev.whittle.rules.WhittleRules;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MainTest {
  private static final String TOUR = "../examples/tour.sql";

  @TempDir Path folder;

  @Test
  void theTourShowsThreeRewrites() {
    Outcome outcome = Outcome.of("explain", TOUR);
    assertEquals("", outcome.err());
    assertAdds(outcome, "ship_city := ship.city");
    assertAdds(outcome, "Expand");
    assertAdds(outcome, "eager #1 := parse_ts(ts)");
    assertFalse(outcome.out().contains("The plan is the same."), outcome.out());
  }

  @Test
  void theTourGivesTheSameRowsWithoutTheRules() {
    Outcome outcome = Outcome.of("run", TOUR);
    assertTrue(outcome.out().contains("NULL    | 45        | 178        | 200\n"), outcome.out());
    assertEquals(outcome, Outcome.of("run", "--disable", allRules(), TOUR));
  }

  @Test
  void thePatternExampleFindsItsShapes() {
    Outcome outcome = Outcome.of("run", "../examples/patterns.sql");
    assertEquals("", outcome.err());
    assertTrue(outcome.out().contains("ACME   | 6     | 28     | 8\n"), outcome.out());
    assertTrue(outcome.out().contains("ACME   | 5    | 31    | 23\n"), outcome.out());
  }

  @Test
  void withoutTheRulesThePlansAreTheSame() throws IOException {
    Outcome outcome =
        on(
            "SELECT parse_ts(ts) FROM events WHERE parse_ts(ts) > 0",
            "explain",
            "--disable",
            allRules());
    assertTrue(outcome.out().endsWith("The plan is the same.\n\n"), outcome.out());
  }

  @Test
  void aScriptBringsItsOwnTables() throws IOException {
    String script =
        """
        CREATE TABLE Orders (id INT NOT NULL, s ROW(g ROW(città VARCHAR, d DATE)), t INT ARRAY);
        INSERT INTO orders VALUES (1, ROW(ROW('東京;', DATE '2024-02-29')), ARRAY[1, -2]);
        INSERT INTO orders (id) VALUES (2);
        SELECT id, o.s.g.città, o.s.g.d, t FROM orders o WHERE id = 2 OR o.s.g.città = '東京;'
        """;
    Outcome expected =
        new Outcome(
            0,
            """
            id | città | d          | t
            ---+-------+------------+--------
            1  | 東京;   | 2024-02-29 | [1, -2]
            2  | NULL  | NULL       | NULL
            (2 rows)

            """,
            "");
    assertEquals(expected, on(script, "run"));
    assertEquals(expected, on("\uFEFF" + script.replace("\n", "\r\n"), "run"));
  }

  @Test
  void aTableMayHoldArraysOfRowsAndMaps() throws IOException {
    String script =
        """
        CREATE TABLE q (a ROW(x INT, y VARCHAR) ARRAY, m MAP<VARCHAR, INT>);
        INSERT INTO q VALUES (ARRAY[ROW(1, 'v')], MAP['k', 2]);
        SELECT q.a[1].y AS y, m['k'] AS k FROM q
        """;
    assertEquals(new Outcome(0, "y | k\n--+--\nv | 2\n(1 row)\n\n", ""), on(script, "run"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          SELECT nope FROM t                  | 10: Column 'nope' not found in any table
          SELECT a FROM t WHERE               | 23: the statement ends too soon
          SELECT “a”                          | 10: unexpected character '“' (U+201C)
          SELECT 한                           | 11: the last character is unexpected
          SELECT 한 FROM t                    | 10: unexpected character '한' (U+D55C); put the name
          SELECT 😀                           | 10: unexpected character, such as an emoji
          SELECT 'a                           | 10: this quote is never closed
          SELECT 1 / 0                        | 3: / by zero
          CREATE TABLE u (r ROW<a INT>)       | 21: Calcite writes ROW and ARRAY types without
          CREATE TABLE u (r STRING)           | 21: Unknown identifier 'STRING'
          CREATE TABLE u (a INT, A INT)       | 26: duplicate column 'A'
          CREATE TABLE T (a INT)              | 16: table 'T' exists
          CREATE TABLE u AS VALUES 1          | 3: a table needs a list of columns
          INSERT INTO t VALUES (1), (1.5)     | 30: '1.5' does not fit INTEGER
          INSERT INTO t VALUES (NULL)         | 25: NULL does not fit INTEGER NOT NULL
          INSERT INTO t VALUES (1, 2)         | 24: wrong number of values: 2 instead of 1
          INSERT INTO u VALUES (1)            | 15: the script has created no table 'u'
          DELETE FROM t                       | 3: the only way to change a table is INSERT
          """)
  void aBadStatementIsReportedAndTheRestRun(String sql, String message) throws IOException {
    Outcome outcome =
        on("CREATE TABLE t (a INT NOT NULL);\n  " + sql + ";\nSELECT COUNT(*) AS n FROM t", "run");
    assertTrue(outcome.err().startsWith(script() + ":2:" + message), outcome.err());
    assertEquals(1, outcome.err().lines().count());
    assertEquals("n\n-\n0\n(1 row)\n\n", outcome.out());
    assertEquals(1, outcome.exitCode());
  }

  @Test
  void namesThatOnlyLookAlikeAreExplained() throws IOException {
    String err = on("CREATE TABLE cafe\u0301 (a INT); SELECT a FROM caf\u00e9", "run").err();
    assertTrue(err.contains("not found (the script has accents as separate characters"), err);
  }

  @Test
  void theCauseOfAPlanThatCannotBeImplementedIsShown() {
    Exception error = new IllegalStateException("Unable to implement EnumerableCalc(...)");
    error.addSuppressed(new IllegalArgumentException("no such variable"));
    assertEquals("cannot implement the plan: no such variable", Problem.of(error).message());
  }

  @Test
  void aLaterLineOfAStatementKeepsItsColumn() throws IOException {
    assertEquals(
        script() + ":3:6: Object 'nope' not found\n",
        on("VALUES 1;\n    SELECT *\nFROM nope", "explain").err());
  }

  @Test
  void deepNestingIsAnErrorWithoutAStackTrace() throws IOException {
    String sql = "SELECT " + "(".repeat(24_000) + "1" + ")".repeat(24_000);
    String err = on(sql, "explain").err();
    assertTrue(err.startsWith(script() + ":1:1: ") && err.contains("nested too deeply"), err);
    assertEquals(1, err.lines().count());
  }

  @Test
  void aFileThatCannotBeReadIsNamed() throws IOException {
    assertEquals(
        new Outcome(2, "", "whittle: " + script() + ": no such file\n"),
        Outcome.of("run", script().toString()));
    Files.writeString(script(), "VALUES 1", UTF_16);
    assertEquals(
        "whittle: " + script() + ": not UTF-8 text; save the file as UTF-8\n",
        Outcome.of("run", script().toString()).err());
    assertEquals("whittle: " + script() + ": no SQL statements\n", on("-- no", "run").err());
  }

  @Test
  void aNameThatTheSystemCannotTakeIsExplained() {
    String err = Outcome.of("run", "a\0.sql").err();
    assertTrue(err.contains("a name outside ASCII needs a UTF-8 locale"), err);
  }

  @Test
  void aModelReplacesTheDemoSchema() throws IOException {
    Path model = folder.resolve("my model.json");
    Files.writeString(
        model,
        """
        {"version": "1.0", "defaultSchema": "s", "schemas": [{"name": "s", "tables": [
          {"name": "v", "type": "view", "sql": "SELECT 7 AS x"}]}]}
        """);
    Outcome outcome =
        on("SELECT * FROM v; SELECT * FROM orders", "run", "--model", model.toString());
    assertTrue(outcome.out().contains("\n7\n"), outcome.out());
    assertEquals(script() + ":1:32: Object 'orders' not found\n", outcome.err());
  }

  @Test
  void optionsSetTheLexicalPolicyAndTheFunctions() throws IOException {
    String sql = "SELECT NVL(id, 0) AS `a b` FROM orders WHERE id = 1";
    assertEquals(
        new Outcome(0, "a b\n---\n1\n(1 row)\n\n", ""),
        on(sql, "run", "--lex", "java", "--fun", "oracle"));
  }

  @Test
  void aLongResultIsPrintedWhole() throws IOException {
    assertEquals(5004, on("SELECT id FROM events", "run").out().lines().count());
  }

  private static String allRules() {
    return String.join(",", WhittleRules.all().stream().map(Object::toString).toList());
  }

  private static void assertAdds(Outcome outcome, String text) {
    assertTrue(
        outcome.out().lines().anyMatch(line -> line.startsWith("+") && line.contains(text)),
        outcome.out());
  }

  private Path script() {
    return folder.resolve("my script.sql");
  }

  private Outcome on(String sql, String... args) throws IOException {
    Files.writeString(script(), sql);
    return Outcome.of(
        Stream.concat(Stream.of(args), Stream.of(script().toString())).toArray(String[]::new));
  }
}
