package dev.whittle.quidem.fuzz;

import dev.whittle.rules.WhittleRules;
import java.util.List;

/** One statement, and the rules that are off for it. */
record Trial(Sql sql, List<String> disabled) {
  private static final List<String> RULES =
      WhittleRules.all().stream().map(Object::toString).toList();

  static Trial random(Choices choose, Tables tables) {
    Sql sql = new RandomQueries(choose, tables, true).statement();
    return new Trial(
        sql, choose.oneIn(3) ? RULES.stream().filter(rule -> choose.oneIn(3)).toList() : List.of());
  }

  Finding judge(Engines engines) {
    Outcome ours = engines.whittle(sql, disabled);
    Outcome stock = engines.stock(sql);
    if (!ours.ran()) {
      return judgeError(ours, stock, engines);
    }
    if (!stock.ran()) {
      if (ours.hasRowsOf(engines.duckDb(sql))) {
        return Finding.STOCK_FAILS;
      }
      return ours.hasRowsOf(engines.whittle(sql, RULES))
          ? Finding.STOCK_FAILS_UNJUDGED
          : Finding.WRONG_ROWS;
    }
    if (!ours.columns().equals(stock.columns())) {
      return Finding.CHANGED_TYPE;
    }
    if (!ours.hasRowsOf(stock)) {
      return ours.hasRowsOf(engines.duckDb(sql)) ? Finding.STOCK_WRONG : Finding.WRONG_ROWS;
    }
    List<String> extra = extraCalls(ours, stock, engines);
    if (extra.isEmpty()) {
      return Finding.SAME;
    }
    if (beyond(ours, extra, engines.unsimplified(sql)).isEmpty()) {
      return Finding.CALCITE_MOVES_CALL;
    }
    // That plan reads its input once for each set, so it cannot excuse a repeated call.
    if (extra.stream().noneMatch(stock.calls()::contains)
        && beyond(ours, extra, engines.withTotals(sql)).isEmpty()) {
      return Finding.STOCK_LOSES_TOTAL;
    }
    return isSparedWithoutPushing(stock, engines)
        ? Finding.CALCITE_PUSHES_CALL
        : Finding.EXTRA_CALL;
  }

  private Finding judgeError(Outcome ours, Outcome stock, Engines engines) {
    if (!stock.ran()) {
      return Finding.BOTH_FAIL;
    }
    if (ours.failedWith(Engines.Unsettled.class)) {
      return Finding.UNSETTLED;
    }
    if (engines.literal(sql).hasErrorOf(ours)) {
      return Finding.STOCK_SKIPS_ERROR;
    }
    if (!ours.failedWith(ArithmeticException.class)) {
      return Finding.NEW_ERROR;
    }
    if (engines.unsimplified(sql).failedWith(ArithmeticException.class)) {
      return Finding.CALCITE_MOVES_CALL;
    }
    return isSparedWithoutPushing(stock, engines) ? Finding.CALCITE_PUSHES_CALL : Finding.NEW_ERROR;
  }

  /** Calcite can push more filters once a leaf is a column, as it does those on any column. */
  private boolean isSparedWithoutPushing(Outcome stock, Engines engines) {
    Outcome unpushed = engines.unpushed(sql, disabled);
    return unpushed.ran() && extraCalls(unpushed, stock, engines).isEmpty();
  }

  /**
   * A call is extra if it runs more often than in stock's plan and than in the query as written.
   */
  private List<String> extraCalls(Outcome ours, Outcome stock, Engines engines) {
    List<String> beyondStock = beyond(ours, List.copyOf(ours.calls().elementSet()), stock);
    if (beyondStock.isEmpty()) {
      return beyondStock;
    }
    Outcome literal = engines.literal(sql);
    return literal.ran() ? beyond(ours, beyondStock, literal) : List.of();
  }

  private static List<String> beyond(Outcome ours, List<String> calls, Outcome other) {
    return calls.stream().filter(c -> ours.calls().count(c) > other.calls().count(c)).toList();
  }

  /** Runs the statement again, and says what each engine gave. */
  String describe(Engines engines) {
    Outcome ours = engines.whittle(sql, disabled);
    Outcome stock = engines.stock(sql);
    return "%s%n  off:     %s%n  Whittle: %s%n  stock:   %s%n  DuckDB:  %s%n  extra:   %s"
        .formatted(
            sql, disabled, ours, stock, engines.duckDb(sql), extraCalls(ours, stock, engines));
  }
}
