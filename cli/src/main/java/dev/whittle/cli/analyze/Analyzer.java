package dev.whittle.cli.analyze;

import com.google.common.collect.Sets;
import dev.whittle.cli.report.Analysis;
import dev.whittle.cli.report.Analysis.Outcome;
import dev.whittle.cli.schema.Database;
import dev.whittle.cli.script.Statement;
import java.io.PrintWriter;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Runs a query through both drivers, and compares what they give. */
public final class Analyzer {
  private static final Duration PROGRESS_INTERVAL = Duration.ofSeconds(5);
  private static final int MOST_RUNS = 10;
  private static final double MILLIS_FOR_REPEATS = 2_000;

  private final Trial stock;
  private final Trial whittle;
  private final List<String> findings = new ArrayList<>();

  private Analyzer(Trial stock, Trial whittle) {
    this.stock = stock;
    this.whittle = whittle;
  }

  public static Analysis analyze(Statement statement, Database database, PrintWriter err)
      throws SQLException {
    try (Trial stock = new Trial(database.stockEngine(), statement.sql());
        Trial whittle = new Trial(database.whittleEngine(), statement.sql())) {
      String place = statement.file() + ":" + statement.line() + ": ";
      for (Trial trial : List.of(stock, whittle)) {
        try (Progress progress =
            new Progress(PROGRESS_INTERVAL, err, () -> place + trial.state())) {
          trial.run();
        }
      }
      // The plans take turns, so that neither alone gains from a warm JVM.
      double spent = stock.millis() + whittle.millis();
      for (int run = 1; run < MOST_RUNS && spent < MILLIS_FOR_REPEATS; run++) {
        stock.repeat();
        whittle.repeat();
        spent += stock.millis() + whittle.millis();
      }
      return new Analyzer(stock, whittle).result();
    }
  }

  private Analysis result() {
    Outcome outcome = compare();
    Set<String> uncounted = Sets.union(stock.uncounted(), whittle.uncounted()).immutableCopy();
    return new Analysis(stock.figures(uncounted), whittle.figures(uncounted), outcome, findings);
  }

  private Outcome compare() {
    if (whittle.error() != null) {
      findings.add("Whittle's plan fails: " + whittle.error());
      if (stock.error() != null) {
        findings.add("So does stock Calcite's: " + stock.error());
      }
      return Outcome.WHITTLE_FAILS;
    }
    if (stock.error() != null) {
      findings.add("The rows are not checked, because stock Calcite fails: " + stock.error());
      return Outcome.STOCK_FAILS;
    }
    return compare(stock.rows(), whittle.rows(), whittle.survey());
  }

  private Outcome compare(RowDigest expected, RowDigest actual, Survey plan) {
    boolean sameRows = expected.hasSameRowsAs(actual);
    boolean sameOrder = expected.hasSameOrderAs(actual);
    if (sameRows && sameOrder) {
      findings.add("The rows agree.");
      return Outcome.SAME;
    }
    if (plan.unstableFunction() != null) {
      findings.add(
          "The rows differ, as they may: `%s` changes from run to run."
              .formatted(plan.unstableFunction()));
      return Outcome.OPEN;
    }
    boolean open = plan.hasLimit() && sameOrder && expected.count() == actual.count();
    if (open) {
      findings.add("The rows differ, as they may if ORDER BY does not settle which a limit keeps.");
    } else {
      findings.add(sameRows ? "The order of the rows differs." : "The rows differ.");
    }
    example("stock Calcite", expected, actual);
    example("Whittle", actual, expected);
    return open ? Outcome.OPEN : Outcome.DIFFERENT;
  }

  private void example(String engine, RowDigest rows, RowDigest others) {
    String row = rows.rowMissingFrom(others);
    if (row != null) {
      findings.add("One that only " + engine + " gives: `" + row + "`");
    }
  }
}
