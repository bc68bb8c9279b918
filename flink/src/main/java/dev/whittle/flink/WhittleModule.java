package dev.whittle.flink;

import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.factories.DynamicTableSourceFactory;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.module.Module;
import org.slf4j.LoggerFactory;

/**
 * Gets the rules into the planner of each statement.
 *
 * <p>A {@code TableEnvironment} keeps the configuration that it had at {@code LOAD MODULE}. The
 * gateway, and so the SQL client, makes one for each statement, and shows it to a module only when
 * it asks for the factory of a table.
 */
final class WhittleModule implements Module {
  private final DeferredInstall atLoad;

  WhittleModule(DeferredInstall atLoad) {
    this.atLoad = atLoad;
  }

  @Override
  public Optional<DynamicTableSourceFactory> getTableSourceFactory() {
    return atLoad.isInUse() ? Optional.empty() : Optional.of(new Connector().warnIfUnused());
  }

  @Override
  public Optional<DynamicTableSinkFactory> getTableSinkFactory() {
    return atLoad.isInUse() ? Optional.empty() : Optional.of(new Connector().warnIfUnused());
  }

  /** Installs the rules, and leaves the table to its own connector. */
  private static final class Connector
      implements DynamicTableSourceFactory, DynamicTableSinkFactory {
    private volatile boolean isUsed;

    /**
     * Flink uses a module's factory at once, unless the table's catalog has one. Then no further
     * call comes.
     */
    Connector warnIfUnused() {
      CompletableFuture.delayedExecutor(1, TimeUnit.SECONDS)
          .execute(
              () -> {
                if (!isUsed) {
                  LoggerFactory.getLogger(WhittleModule.class)
                      .warn(
                          "A table's catalog has its own factory. The statement was planned WITHOUT Whittle, unless it"
                              + " also reads or writes a temporary table, or a table of a catalog without a factory.");
                }
              });
      return this;
    }

    private void install(Context context) {
      isUsed = true;
      DeferredInstall.on(context.getConfiguration());
    }

    @Override
    public DynamicTableSource createDynamicTableSource(Context context) {
      install(context);
      return FactoryUtil.createDynamicTableSource(
          null,
          context.getObjectIdentifier(),
          context.getCatalogTable(),
          context.getEnrichmentOptions(),
          context.getConfiguration(),
          context.getClassLoader(),
          context.isTemporary());
    }

    @Override
    public DynamicTableSink createDynamicTableSink(Context context) {
      install(context);
      return FactoryUtil.createDynamicTableSink(
          null,
          context.getObjectIdentifier(),
          context.getCatalogTable(),
          context.getEnrichmentOptions(),
          context.getConfiguration(),
          context.getClassLoader(),
          context.isTemporary());
    }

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
  }
}
