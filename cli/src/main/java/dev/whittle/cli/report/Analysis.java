package dev.whittle.cli.report;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What happened when both plans ran.
 *
 * @param findings the outcome in words, a sentence to an item
 */
public record Analysis(Run stock, Run whittle, Outcome outcome, List<String> findings) {
  /** Returns the figures under a row of headings. */
  List<List<String>> table() {
    List<List<String>> table = new ArrayList<>();
    table.add(List.of("Measured", "stock Calcite", "Whittle"));
    table.add(row("rows", run -> count(run.rows())));
    table.add(row("time", run -> String.format(Locale.ROOT, "%,.1f ms", run.millis())));
    Set<String> functions = new TreeSet<>(stock.calls().keySet());
    functions.addAll(whittle.calls().keySet());
    for (String function : functions) {
      table.add(row("calls of " + function, run -> count(run.calls().getOrDefault(function, 0L))));
    }
    return table;
  }

  private List<String> row(String label, Function<Run, String> figure) {
    return List.of(
        label,
        stock.error() == null ? figure.apply(stock) : "fails",
        whittle.error() == null ? figure.apply(whittle) : "fails");
  }

  private static String count(long number) {
    return String.format(Locale.ROOT, "%,d", number);
  }

  /** The figures of one plan. They mean nothing if it has an error. */
  public record Run(long rows, double millis, Map<String, Long> calls, @Nullable String error) {}

  /** How the results of the two plans compare. */
  public enum Outcome {
    SAME,
    /** They differ, but the query has more than one right answer. */
    OPEN,
    DIFFERENT,
    STOCK_FAILS,
    WHITTLE_FAILS;

    /** Returns whether this makes the command fail. */
    public boolean isFault() {
      return this == DIFFERENT || this == WHITTLE_FAILS;
    }
  }
}
