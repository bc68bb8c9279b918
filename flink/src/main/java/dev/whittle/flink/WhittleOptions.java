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

  /** Switches rules off by their names. */
  public static final ConfigOption<String> DISABLED_RULES =
      ConfigOptions.key("table.optimizer.whittle.disabled-rules")
          .stringType()
          .defaultValue("")
          .withDescription("The rules that are off, such as JoinFusionRule,MatchLazyRule.");

  /** Says what functions cost, so that of two costly tests the cheaper runs first. */
  public static final ConfigOption<String> FUNCTION_COSTS =
      ConfigOptions.key("table.optimizer.whittle.function-costs")
          .stringType()
          .defaultValue("")
          .withDescription(
              "The costs of functions that never fail, such as classify=5000,lookup=200. Any other costs 100.");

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

  private WhittleOptions() {}

  private static ConfigOption<Boolean> option(String key, boolean byDefault, String description) {
    return ConfigOptions.key(key)
        .booleanType()
        .defaultValue(byDefault)
        .withDescription(description);
  }
}
