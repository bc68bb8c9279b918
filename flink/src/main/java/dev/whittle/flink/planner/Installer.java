package dev.whittle.flink.planner;

import java.util.function.BiConsumer;
import org.apache.flink.table.api.TableConfig;
import org.apache.flink.table.planner.utils.TableConfigUtils;

/** The way into this package, whose classes are loaded beside Flink's planner. */
public final class Installer implements BiConsumer<TableConfig, Boolean> {
  @Override
  public void accept(TableConfig config, Boolean isForModule) {
    WhittlePlannerConfig extended =
        TableConfigUtils.getCalciteConfig(config) instanceof WhittlePlannerConfig present
            ? present
            : new WhittlePlannerConfig(config);
    // A program that has no place for the rules is refused now, not at the first query.
    extended.getStreamProgram();
    extended.getBatchProgram();
    if (!isForModule) {
      extended.install();
    }
    config.setPlannerConfig(extended);
  }
}
