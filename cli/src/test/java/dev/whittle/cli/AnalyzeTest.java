package dev.whittle.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.ObjectArrays;
import dev.whittle.cli.analyze.Progress;
import dev.whittle.cli.analyze.RowDigest;
import dev.whittle.cli.engine.Prepared;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.PipedReader;
import java.io.PipedWriter;
import java.io.PrintWriter;
import java.sql.Connection;
import java.sql.DriverManager;
import java.time.Duration;
import java.util.List;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.plan.RelOptRuleCall;
import org.apache.calcite.rel.core.Filter;
import org.junit.jupiter.api.Test;

class AnalyzeTest {
  private static JsonNode analysis(String sql, String... options) throws IOException {
    return Outcome.json(sql, ObjectArrays.concat(options, "--analyze")).get(0).get("analysis");
  }

  @Test
  void callsAreCountedOnceARowHoweverManyColumnsAreRead() throws IOException {
    JsonNode analysis =
        analysis("SELECT id, parse_ts(ts), UPPER(channel) FROM events WHERE parse_ts(ts) > 0");
    assertEquals("same", analysis.get("outcome").asText());
    assertEquals(5000, analysis.at("/whittle/rows").asInt());
    assertEquals("{\"UPPER\":5000,\"parse_ts\":10000}", analysis.at("/stock/calls").toString());
    assertEquals("{\"UPPER\":5000,\"parse_ts\":5000}", analysis.at("/whittle/calls").toString());
  }

  @Test
  void functionsOfEveryResultTypeAreCounted() throws IOException {
    String options = "--function=%s=" + Own.class.getName() + "#%1$s";
    JsonNode analysis =
        analysis(
            "SELECT third(id), odd(id), tiny(id), risky(id) FROM orders",
            options.formatted("third"),
            options.formatted("odd"),
            options.formatted("tiny"),
            options.formatted("risky"));
    assertEquals("same", analysis.get("outcome").asText(), analysis::toString);
    assertEquals(
        "{\"odd\":1000,\"risky\":1000,\"third\":1000,\"tiny\":1000}",
        analysis.at("/whittle/calls").toString());
    assertEquals(analysis.at("/whittle/calls"), analysis.at("/stock/calls"));
  }

  @Test
  void whittleIsMeasuredWhereStockFails() throws IOException {
    JsonNode analysis =
        analysis(
            "SELECT * FROM events MATCH_RECOGNIZE (ORDER BY id MEASURES COUNT(*) AS n"
                + " AFTER MATCH SKIP PAST LAST ROW PATTERN (a+) DEFINE a AS parse_ts(ts) > 0)");
    assertEquals("stock_fails", analysis.get("outcome").asText());
    assertEquals(1, analysis.at("/whittle/rows").asInt());
    assertEquals(5000, analysis.at("/whittle/calls/parse_ts").asInt());
  }

  @Test
  void aWrongRuleFailsTheCommandAndShowsARow() {
    Outcome outcome =
        Outcome.piping(
            "SELECT id, o.ship.city FROM orders o WHERE id <> 20",
            "explain",
            "--analyze",
            "--enable=" + DropFilter.class.getName());
    assertEquals(new Outcome(1, outcome.out(), "<stdin>:1:1: The rows differ.\n"), outcome);
    assertTrue(outcome.out().contains("only Whittle gives: `(20, NULL)`"), outcome.out());
  }

  @Test
  void chanceIsNoFault() throws IOException {
    assertEquals("open", analysis("SELECT RAND() FROM orders").get("outcome").asText());
  }

  @Test
  void aFailingRunFailsTheCommand() {
    Outcome outcome = Outcome.piping("SELECT 1 / (id - 7) FROM orders", "explain", "--analyze");
    assertEquals("<stdin>:1:1: Whittle's plan fails: / by zero\n", outcome.err());
    assertEquals(1, outcome.exitCode());
    assertTrue(outcome.out().contains("So does stock Calcite's"), outcome.out());
  }

  @Test
  void rowsAreComparedInTheOrderOfTheirKeysAndToTenDigits() throws Exception {
    try (Connection connection = DriverManager.getConnection("jdbc:calcite:");
        Prepared query =
            Prepared.of(
                "SELECT * FROM (VALUES (1, 1e0), (2, 2e0)) t(k, v) ORDER BY k", connection)) {
      RowDigest rows = digest(query, "1 0.3", "1 0.5", "2 0.7");
      RowDigest tiesSwapped = digest(query, "1 0.5", "1 0.30000000000000004", "2 0.7");
      RowDigest unsorted = digest(query, "2 0.7", "1 0.3", "1 0.5");
      assertTrue(rows.hasSameRowsAs(tiesSwapped) && rows.hasSameOrderAs(tiesSwapped));
      assertTrue(rows.hasSameRowsAs(unsorted) && !rows.hasSameOrderAs(unsorted));
      assertEquals("(2, 0.7)", rows.rowMissingFrom(digest(query, "1 0.3", "1 0.5", "2 0.70001")));
    }
  }

  private static RowDigest digest(Prepared query, String... rows) {
    RowDigest digest = new RowDigest(query.plan());
    for (String row : rows) {
      digest.add(List.of(row.split(" ")));
    }
    return digest;
  }

  @Test
  void aLongRunSaysHowFarItHasCome() throws IOException {
    PipedWriter err = new PipedWriter();
    try (BufferedReader lines = new BufferedReader(new PipedReader(err));
        Progress progress =
            new Progress(Duration.ofMillis(1), new PrintWriter(err, true), () -> "7 rows")) {
      assertTrue(lines.readLine().matches("7 rows after \\d+ s"));
    }
  }

  /** Functions for {@code --function}. */
  public static final class Own {
    private Own() {}

    public static float third(int n) {
      return n / 3f;
    }

    public static boolean odd(int n) {
      return n % 2 == 1;
    }

    public static short tiny(int n) {
      return (short) n;
    }

    public static String risky(int n) throws IOException {
      return "n" + n;
    }
  }

  /** A wrong rule. */
  public static final class DropFilter extends RelOptRule {
    @SuppressWarnings("deprecation")
    public DropFilter() {
      super(operand(Filter.class, any()));
    }

    @Override
    public void onMatch(RelOptRuleCall call) {
      call.transformTo(call.rel(0).getInput(0));
    }
  }
}
