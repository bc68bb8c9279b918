package dev.whittle.flink.planner;

import java.util.function.Consumer;
import org.apache.flink.table.api.TableConfig;
import org.apiguardian.api.API;

/** The way into this package, whose classes are loaded beside Flink's planner. */
@API(status = API.Status.INTERNAL)
public final class Installer implements Consumer<TableConfig> {
  @Override
  public void accept(TableConfig config) {
    if (config.getPlannerConfig() instanceof WhittlePlannerConfig) {
      return;
    }
    WhittlePlannerConfig extended = new WhittlePlannerConfig(config);
    // A program that has no place for the rules is refused now, not at the first query.
    extended.getStreamProgram();
    extended.getBatchProgram();
    config.setPlannerConfig(extended);
  }
}
