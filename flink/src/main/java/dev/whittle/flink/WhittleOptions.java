package dev.whittle.flink;

import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;

/** Switches for the rules that {@link WhittleFlink#install} adds. Each query reads them anew. */
public final class WhittleOptions {
  /** Computes a repeated call once a row. On by default. */
  public static final ConfigOption<Boolean> SHARED_CALLS =
      option(
          "table.optimizer.shared-calls-enabled",
          true,
          "Computes a repeated deterministic call once a row, in a Calc below its uses.");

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
