package dev.whittle.flink;

import java.util.Optional;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.api.PlannerConfig;
import org.apache.flink.table.api.TableConfig;
import org.jspecify.annotations.Nullable;

/**
 * Installs the rules when the planner first asks for its configuration, as only then is its class
 * loader known.
 */
final class DeferredInstall implements PlannerConfig {
  private final TableConfig config;
  private final PlannerConfig previous;
  private volatile @Nullable PlannerConfig installed;

  private DeferredInstall(TableConfig config) {
    this.config = config;
    this.previous = config.getPlannerConfig();
  }

  /** Takes the configuration that Flink hands to a factory. */
  static DeferredInstall on(ReadableConfig configuration) {
    // A Table that is only checked, as by a catalog, may come with a plain one.
    DeferredInstall install =
        new DeferredInstall(
            configuration instanceof TableConfig config ? config : TableConfig.getDefault());
    if (!(install.previous instanceof DeferredInstall)) {
      install.config.setPlannerConfig(install);
    }
    return install;
  }

  /** Returns whether a planner has used this configuration, and still has the rules in it. */
  boolean isInUse() {
    return config.getPlannerConfig().equals(installed);
  }

  @Override
  public <T extends PlannerConfig> Optional<T> unwrap(Class<T> type) {
    if (!type.getName().equals("org.apache.flink.table.planner.calcite.CalciteConfig")) {
      return previous.unwrap(type);
    }
    config.setPlannerConfig(previous);
    PlannerClassLoader.installerFor(type).accept(config, true);
    installed = config.getPlannerConfig();
    return config.getPlannerConfig().unwrap(type);
  }
}
