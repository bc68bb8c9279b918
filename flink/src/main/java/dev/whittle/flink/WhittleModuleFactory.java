package dev.whittle.flink;

import java.util.Set;
import org.apache.flink.FlinkVersion;
import org.apache.flink.configuration.ConfigOption;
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
    return new WhittleModule(DeferredInstall.on(context.getConfiguration()));
  }
}
