package dev.whittle.quidem.fuzz;

/** What the fuzzer makes of one statement. */
enum Finding {
  SAME("the same as stock", false),
  BOTH_WRONG("the same as stock, and DuckDB gives other rows", false),
  REFUSED("refused by name, as stock ignores DISTINCT in a window", false),
  BOTH_FAIL("both fail", false),
  STOCK_FAILS("stock fails, and DuckDB gives our rows", false),
  STOCK_WRONG("stock gives other rows, and DuckDB gives ours", false),
  SAME_AS_WRITTEN("DuckDB backs neither, and the query as written gives our rows", false),
  TOTAL_LOST_WITHOUT_RULE("stock fails, and a total is lost with AggregateExpandRule off", false),
  UNJUDGED("stock fails, DuckDB fails or differs, and no rewrite changes our rows", false),
  STOCK_SKIPS_CALL("stock's planner skips a call of the query as written", false),

  FAILS_AS_WRITTEN("stock skips a call, and cannot run the query as written", false),
  FOLDED_AGAIN("the planner folds a call on constants more often", false),
  CALCITE_MOVES_CALL("Calcite adds a call that only its simplifier spares stock", false),
  CALCITE_MOVES_OUR_CALL(
      "a call is added by Calcite's optional rules, or by sharing being off", false),

  STOCK_SKIPS_INPUT("the query as written fails, on rows that stock's joins happen to skip", false),
  WRONG_ROWS("WRONG ROWS", true),
  NEW_ERROR("NEW ERROR", true),
  EXTRA_CALL("EXTRA CALL", true),
  CHANGED_TYPE("CHANGED ROW TYPE", true),
  UNSETTLED("DOES NOT SETTLE", true);

  final String words;
  final boolean isFailure;

  Finding(String words, boolean isFailure) {
    this.words = words;
    this.isFailure = isFailure;
  }
}
