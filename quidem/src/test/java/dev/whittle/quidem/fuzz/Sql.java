package dev.whittle.quidem.fuzz;

import java.util.List;
import java.util.regex.Pattern;

/** A generated statement, with marks where Calcite and DuckDB need different text. */
record Sql(String marked) {
  /** Begins a statement that has no text for DuckDB. */
  static final String CALCITE_ONLY = "/* Calcite only */ ";

  private static final Pattern EITHER = Pattern.compile("«([^¦]*)¦([^»]*)»");
  private static final Pattern PARAMETER = Pattern.compile("\\?(\\d|NULL)");

  /** Returns a mark. Neither text may hold another. */
  static String either(String calcite, String duckDb) {
    return "«" + calcite + "¦" + duckDb + "»";
  }

  /** Returns a dynamic parameter that is bound to a digit or to NULL. */
  static String parameter(String value) {
    return "CAST(?" + value + " AS INTEGER)";
  }

  String forCalcite() {
    return PARAMETER.matcher(EITHER.matcher(marked).replaceAll("$1")).replaceAll("?");
  }

  String forDuckDb() {
    return PARAMETER.matcher(EITHER.matcher(marked).replaceAll("$2")).replaceAll("$1");
  }

  /** Returns the value of each parameter in {@link #forCalcite}. */
  List<Integer> parameters() {
    return PARAMETER
        .matcher(marked)
        .results()
        .map(match -> match.group(1).equals("NULL") ? null : Integer.valueOf(match.group(1)))
        .toList();
  }

  /** Returns whether the rows have one right order. Each ORDER BY that is generated is total. */
  boolean isOrdered() {
    String outer = forCalcite();
    for (String inner = ""; !inner.equals(outer); outer = outer.replaceAll("\\([^()]*\\)", "")) {
      inner = outer;
    }
    return isQuery() && outer.contains("ORDER BY");
  }

  boolean isQuery() {
    return !marked.matches("(INSERT|DELETE) .*");
  }

  @Override
  public String toString() {
    return forCalcite() + (parameters().isEmpty() ? "" : " -- with " + parameters());
  }
}
