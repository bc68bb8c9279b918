package dev.whittle.quidem.fuzz;

/** What the fuzzer makes of one statement. */
enum Finding {
  SAME("the same as stock", false),
  STOCK_WRONG("stock gives other rows, and DuckDB gives ours", false),
  STOCK_FAILS("stock fails, and DuckDB gives our rows", false),
  STOCK_FAILS_UNJUDGED("stock fails, DuckDB fails or differs, and no rule changes our rows", false),
  BOTH_FAIL("both fail", false),
  STOCK_SKIPS_ERROR("stock's planner skips an error of the query as written", false),
  CALCITE_MOVES_CALL("Calcite adds a call that only its simplifier spares stock", false),
  CALCITE_PUSHES_CALL("Calcite pushes a call into a join, in our plan only", false),
  STOCK_LOSES_TOTAL("a call runs for a total row that stock loses", false),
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
