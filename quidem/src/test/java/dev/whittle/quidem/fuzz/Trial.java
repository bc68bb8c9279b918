package dev.whittle.quidem.fuzz;

import dev.whittle.rules.WhittleRules;
import java.util.List;
import java.util.stream.Stream;
import org.apache.calcite.plan.RelOptRule;

/** One statement, and the rules that are off for it. */
record Trial(Sql sql, List<String> disabled) {
  private static final List<String> RULES =
      WhittleRules.all().stream().map(Object::toString).toList();

  static Trial random(Choices choose, Tables tables) {
    Sql sql = new RandomQueries(choose, tables, true).statement();
    return new Trial(
        sql, choose.oneIn(3) ? RULES.stream().filter(rule -> choose.oneIn(3)).toList() : List.of());
  }

  static List<String> but(List<String> names, RelOptRule... rules) {
    List<String> dropped = Stream.of(rules).map(Object::toString).toList();
    return names.stream().filter(name -> !dropped.contains(name)).toList();
  }

  Finding judge(Engines engines) {
    Outcome ours = engines.whittle(sql, disabled);
    Outcome stock = engines.stock(sql);
    if (!ours.ran()) {
      return judgeError(ours, stock, engines);
    }
    if (stock.ran() && !ours.columns().equals(stock.columns())) {
      return Finding.CHANGED_TYPE;
    }
    if (!ours.hasRowsOf(stock)) {
      return judgeRows(ours, stock, engines);
    }
    Outcome oracle = oracle(engines);
    return oracle.ran() && !ours.hasRowsOf(oracle)
        ? Finding.BOTH_WRONG
        : new CallJudge(this, engines, stock).judgeCalls(ours);
  }

  /** In a lateral set operation, DuckDB loses the row that an aggregate gives for no input. */
  private Outcome oracle(Engines engines) {
    return sql.marked()
            .matches("(?s).* LATERAL \\(SELECT CAST.* (EXCEPT|UNION|UNION ALL) SELECT .*")
        ? engines.whittleAlone(sql, List.of())
        : engines.duckDb(sql);
  }

  /** Judges rows that stock does not give. */
  private Finding judgeRows(Outcome ours, Outcome stock, Engines engines) {
    Outcome duckDb = oracle(engines);
    if (ours.hasRowsOf(duckDb)) {
      return stock.ran() ? Finding.STOCK_WRONG : Finding.STOCK_FAILS;
    }
    if (stock.hasRowsOf(duckDb)) {
      return Finding.WRONG_ROWS;
    }
    if (!duckDb.ran() && ours.hasRowsOf(engines.literal(sql))) {
      return Finding.SAME_AS_WRITTEN;
    }
    if (stock.ran()) {
      return Finding.WRONG_ROWS;
    }
    if (duckDb.ran()) {
      return Finding.WRONG_ROWS;
    }
    // With marks off too, Calcite compiles the expressions, and may fail as stock does.
    Outcome plain = engines.whittle(sql, but(RULES, WhittleRules.CALC_MARK));
    return ours.hasRowsOf(plain)
            || (!plain.ran() && plain.kindOfError().equals(stock.kindOfError()))
        ? Finding.UNJUDGED
        : Finding.WRONG_ROWS;
  }

  private Finding judgeError(Outcome ours, Outcome stock, Engines engines) {
    if (ours.failedWith(Engines.Unsettled.class) && !stock.failedWith(Engines.Unsettled.class)) {
      return Finding.UNSETTLED;
    }
    if (ours.toString().contains("DISTINCT in a window function")) {
      return Finding.REFUSED;
    }
    if (ours.toString().contains("Cast the argument to BIGINT")
        && engines.duckDb(sql).toString().contains("out of range")) {
      return Finding.SUM_TOO_LARGE;
    }
    if (!stock.ran() && ours.kindOfError().equals(stock.kindOfError())) {
      return Finding.BOTH_FAIL;
    }
    if (ours.failedInFunction()) {
      // Where ours throws, DuckDB's gives NULL. So the same statement must be right with one that
      // does not.
      Trial safe = new Trial(new Sql(sql.marked().replace("RISKY(", "SEEN(")), disabled);
      Finding finding = safe.judge(engines);
      boolean isStockAtFault =
          !stock.ran()
              || finding == Finding.STOCK_WRONG
              || finding == Finding.STOCK_FAILS
              || (engines.duckDb(sql).ran() && !stock.hasRowsOf(engines.duckDb(sql)))
              || failsWhereStockMisplans(stock, engines);
      return finding.isFailure
          ? finding
          : isStockAtFault ? Finding.FUNCTION_FAILS : Finding.NEW_ERROR;
    }
    if (stock.ran()) {
      return Finding.NEW_ERROR;
    }
    if (ours.failedInPlanner() && stock.failedInCalcite()) {
      return Finding.CALCITE_FAILS_TWICE;
    }
    return engines.duckDb(sql).ran() ? Finding.OTHER_ERROR : Finding.NONE_RUNS;
  }

  /**
   * Stock gives a total of no input no row, and takes an ASOF join with VALUES for a filter. Either
   * fault may skip a call, and yet give the right rows by chance.
   */
  private boolean failsWhereStockMisplans(Outcome stock, Engines engines) {
    return sql.marked()
            .matches("(?s).*(ROLLUP|CUBE|\\(\\), |LATERAL \\(SELECT CAST|ASOF JOIN \\(VALUES).*")
        && (stock.calls().isEmpty() || engines.literalWithOurTypes(sql).failedInFunction());
  }

  /** Runs the statement again, and says what each engine gave. */
  String describe(Engines engines) {
    Outcome ours = engines.whittle(sql, disabled);
    Outcome stock = engines.stock(sql);
    return "%s%n  off:     %s%n  Whittle: %s%n  stock:   %s%n  DuckDB:  %s%n  extra:   %s"
        .formatted(sql, disabled, ours, stock, engines.duckDb(sql), ours.callsBeyond(stock));
  }
}
