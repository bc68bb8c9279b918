package dev.whittle.flink.planner;

import dev.whittle.flink.WhittleOptions;
import dev.whittle.flink.planner.nodes.Internals;
import java.util.function.BiConsumer;
import org.apache.flink.table.api.PlannerConfig;
import org.apache.flink.table.api.TableConfig;
import org.apache.flink.table.planner.calcite.CalciteConfig;
import org.apache.flink.table.planner.calcite.CalciteConfig$;
import org.apache.flink.table.planner.utils.TableConfigUtils;
import org.slf4j.LoggerFactory;

/** The way into this package, whose classes are loaded beside Flink's planner. */
public final class Installer implements BiConsumer<TableConfig, Boolean> {
  @Override
  public void accept(TableConfig config, Boolean isForModule) {
    if (isForModule) {
      extendDefault();
    }
    WhittlePlannerConfig extended =
        extend(TableConfigUtils.getCalciteConfig(config), config.getPlannerConfig(), !isForModule);
    // A program that has no place for the rules is refused now, not at the first query.
    extended.getStreamProgram();
    extended.getBatchProgram();
    if (!extended.equals(config.getPlannerConfig())) {
      config.setPlannerConfig(extended);
    }
  }

  private static WhittlePlannerConfig extend(
      CalciteConfig users, PlannerConfig previous, boolean isInstalled) {
    return users instanceof WhittlePlannerConfig present
        ? new WhittlePlannerConfig(
            present.users(),
            previous instanceof WhittlePlannerConfig ? present.previous() : previous,
            new FlinkPhases(isInstalled || present.phases().isInstalled()))
        : new WhittlePlannerConfig(users, previous, new FlinkPhases(isInstalled));
  }

  /**
   * The gateway, and so the SQL client, makes a configuration for each statement and shows it to no
   * module. Such a one falls back to the planner's default. There the phases do nothing for a
   * session that has not loaded the module.
   */
  private static void extendDefault() {
    // The default outlives a job's or a session's class loader.
    if (WhittleOptions.class.getClassLoader() != TableConfig.class.getClassLoader()) {
      LoggerFactory.getLogger(Installer.class)
          .warn(
              "Whittle's jar is not in Flink's lib/. The module works in this TableEnvironment, but not in the SQL client or the gateway.");
      return;
    }
    Internals.replace(
        CalciteConfig$.MODULE$,
        CalciteConfig.class,
        stock -> extend(stock, PlannerConfig.EMPTY_CONFIG, false));
  }
}
