package dev.whittle.plantests;

/**
 * Hears what Calcite's listeners cannot: why a rule declined, and which rules fired inside a {@code
 * Program} that makes its own planners. A rule's name is its {@code toString()}.
 *
 * @see Goldens#trace
 */
public interface RuleLog {
  void fired(String rule);

  void declined(String rule, String reason);
}
