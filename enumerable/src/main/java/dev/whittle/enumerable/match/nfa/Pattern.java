package dev.whittle.enumerable.match.nfa;

import java.util.List;

/**
 * A row pattern. Variables are numbers. Where a pattern has a choice, its order is a preference.
 */
public sealed interface Pattern {
  /** One row for which a variable's condition holds. */
  record Variable(int number) implements Pattern {}

  /** Each part in turn. */
  record Sequence(List<Pattern> parts) implements Pattern {}

  /** Any one of the options. */
  record Alternation(List<Pattern> options) implements Pattern {}

  /** Each part once, in any order. */
  record Permutation(List<Pattern> parts) implements Pattern {}

  /** Rows that count as matched, and are not put out. */
  record Exclusion(Pattern body) implements Pattern {}

  /** From {@code min} to {@code max} rounds of the body; a negative {@code max} sets no bound. */
  record Repeat(Pattern body, int min, int max, boolean greedy) implements Pattern {}
}
