package dev.whittle.explain;

/**
 * The text of an expression, and how tightly it holds together.
 *
 * @param precedence that of its outermost operator, on Calcite's scale
 */
record Phrase(String text, int precedence) {
  static final int ATOM = Integer.MAX_VALUE;

  /** A name, a literal or a function call, which never needs parentheses. */
  static Phrase atom(String text) {
    return new Phrase(text, ATOM);
  }

  /** Returns the text, in parentheses unless its precedence is at least {@code needed}. */
  String atLeast(int needed) {
    return precedence >= needed ? text : "(" + text + ")";
  }
}
