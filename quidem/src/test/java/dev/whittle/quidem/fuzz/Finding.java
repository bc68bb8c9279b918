package dev.whittle.quidem.fuzz;

/** What the fuzzer makes of one statement. */
enum Finding {
  SAME("the same as stock", false),

  FEWER_SCANS("the right rows, from fewer scans", false),
  REFUSED("refused by name, as stock ignores DISTINCT in a window", false),
  SUM_TOO_LARGE("a sum does not fit its type, in DuckDB too", false),
  BOTH_FAIL("both fail, with the same kind of error", false),
  FUNCTION_FAILS(
      "a function throws, stock has a fault of its own, and all is right without the throw", false),
  CALCITE_FAILS_TWICE("stock fails inside Calcite, and Calcite's planner fails on ours", false),
  NONE_RUNS("both fail, in different ways, and DuckDB cannot run it", false),
  STOCK_FAILS("stock fails, and DuckDB gives our rows", false),
  STOCK_WRONG("stock gives other rows, and DuckDB gives ours", false),
  SAME_AS_WRITTEN("DuckDB cannot run it, and the query as written gives our rows", false),

  UNJUDGED("stock and DuckDB fail, and no rewrite changes our rows", false),
  STOCK_SKIPS_CALL("stock's planner skips a call of the query as written", false),

  FAILS_AS_WRITTEN("stock skips a call, and cannot run the query as written", false),
  FOLDED_AGAIN("the planner folds a call on constants more often", false),
  CALCITE_MOVES_CALL("Calcite adds a call that only its simplifier spares stock", false),
  CALCITE_MOVES_OUR_CALL(
      "a call is added by Calcite's optional rules, or by sharing being off", false),

  BOTH_WRONG("AS WRONG AS STOCK", true),
  OTHER_ERROR("ANOTHER ERROR THAN STOCK'S, AND DUCKDB GIVES ROWS", true),
  WRONG_ROWS("WRONG ROWS", true),
  NEW_ERROR("NEW ERROR", true),
  EXTRA_CALL("EXTRA CALL", true),
  EXTRA_SCAN("EXTRA SCAN", true),
  WORSE_IN_A_HOST("WORSE IN A HOST WITH ONLY CALCITE'S OPERATORS", true),
  CHANGED_TYPE("CHANGED ROW TYPE", true),
  UNSETTLED("DOES NOT SETTLE", true);

  final String words;
  final boolean isFailure;

  Finding(String words, boolean isFailure) {
    this.words = words;
    this.isFailure = isFailure;
  }
}
