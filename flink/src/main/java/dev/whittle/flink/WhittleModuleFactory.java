package dev.whittle.flink;

import java.util.Set;
import org.apache.flink.FlinkVersion;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.TableConfig;
import org.apache.flink.table.delegation.Executor;
import org.apache.flink.table.delegation.ExecutorFactory;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.factories.ModuleFactory;
import org.apache.flink.table.module.Module;

/** What {@code LOAD MODULE whittle} finds. */
public final class WhittleModuleFactory implements ModuleFactory {
  @Override
  public String factoryIdentifier() {
    return "whittle";
  }

  @Override
  public Set<ConfigOption<?>> requiredOptions() {
    return Set.of();
  }

  @Override
  public Set<ConfigOption<?>> optionalOptions() {
    return Set.of();
  }

  @Override
  public Module createModule(Context context) {
    FactoryUtil.createModuleFactoryHelper(this, context).validate();
    Releases.check(FlinkVersion.current().toString());
    // The executor is the one object of the planner that Flink makes for anyone.
    Executor executor =
        FactoryUtil.discoverFactory(
                context.getClassLoader(), ExecutorFactory.class, ExecutorFactory.DEFAULT_IDENTIFIER)
            .create(new Configuration());
    PlannerClassLoader.installerFor(executor.getClass())
        .accept(
            context.getConfiguration() instanceof TableConfig config
                ? config
                : TableConfig.getDefault(),
            true);
    // The phases run for as long as a session has the module.
    return new Module() {};
  }
}
