package dev.whittle.flink;

import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;

/**
 * Switches for the rules that {@code LOAD MODULE whittle} and {@link WhittleFlink#install} add.
 * Each query reads them anew.
 */
public final class WhittleOptions {
  /** Computes a repeated call once a row. On by default. */
  public static final ConfigOption<Boolean> SHARED_CALLS =
      option(
          "table.optimizer.shared-calls-enabled",
          true,
          "Computes a repeated deterministic call once a row.");

  /** Shares inside one Calc, so that a job keeps stock's shape. On by default. */
  public static final ConfigOption<Boolean> SHARE_IN_PLACE =
      option(
          "table.optimizer.shared-calls-in-place-enabled",
          true,
          "Keeps a shared call inside its Calc, so that the job has stock's operators. Otherwise it goes into a Calc below.");

  /**
   * Reads a JSON text once for all its paths. Off by default, as the TaskManagers then need the
   * jar.
   */
  public static final ConfigOption<Boolean> SIBLING_CALLS =
      option(
          "table.optimizer.sibling-calls-enabled",
          false,
          "Reads a JSON text once for all its paths, and matches a pattern once for all its groups. The TaskManagers then need Whittle's jar.");

  /** Trusts user functions not to change objects. Off by default. */
  public static final ConfigOption<Boolean> PURE_FUNCTIONS =
      option(
          "table.optimizer.shared-calls-pure-functions",
          false,
          "Promises that no user function changes an argument, or an object that it has returned. Arrays, maps and RAW"
              + " values that such functions take are then shared too.");

  /**
   * Takes leaves below every operator that holds or shuffles rows. Off by default, as it changes
   * their state.
   */
  public static final ConfigOption<Boolean> NARROW_STATE =
      option(
          "table.optimizer.narrow-state-enabled",
          false,
          "Makes joins, Top-N, deduplication, OVER, sorts, MATCH_RECOGNIZE and sources carry only the nested fields that are"
              + " read. A savepoint can be restored only under the setting that it was taken with.");

  /** Takes nested field accesses below joins. Off by default, as it changes the joins' state. */
  public static final ConfigOption<Boolean> NESTED_FIELDS =
      option(
          "table.optimizer.nested-projection-join-transpose-enabled",
          false,
          "Makes a join carry the nested fields that are read, and not the rows around them. A"
              + " savepoint can be restored only under the setting that it was taken with.");

  /** Reads the current event in a DEFINE without fetching the match so far. On by default. */
  public static final ConfigOption<Boolean> MATCH_CURRENT_EVENT =
      option(
          "table.optimizer.match-current-event-enabled",
          true,
          "Reads the current event in a DEFINE without fetching the events matched so far.");

  /** Computes an aggregate in a DEFINE only when evaluation reaches it. On by default. */
  public static final ConfigOption<Boolean> MATCH_LAZY_AGGREGATES =
      option(
          "table.optimizer.match-lazy-aggregates-enabled",
          true,
          "Computes an aggregate in a DEFINE only when evaluation reaches it. A compiled plan falls"
              + " back to computing it for every event.");

  private WhittleOptions() {}

  private static ConfigOption<Boolean> option(String key, boolean byDefault, String description) {
    return ConfigOptions.key(key)
        .booleanType()
        .defaultValue(byDefault)
        .withDescription(description);
  }
}
