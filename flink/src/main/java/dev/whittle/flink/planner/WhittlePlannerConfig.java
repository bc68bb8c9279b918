package dev.whittle.flink.planner;

import java.util.Optional;
import org.apache.calcite.sql.SqlOperatorTable;
import org.apache.calcite.sql.parser.SqlParser;
import org.apache.calcite.sql2rel.SqlToRelConverter;
import org.apache.flink.table.api.PlannerConfig;
import org.apache.flink.table.api.TableConfig;
import org.apache.flink.table.planner.calcite.CalciteConfig;
import org.apache.flink.table.planner.plan.optimize.program.BatchOptimizeContext;
import org.apache.flink.table.planner.plan.optimize.program.FlinkBatchProgram;
import org.apache.flink.table.planner.plan.optimize.program.FlinkChainedProgram;
import org.apache.flink.table.planner.plan.optimize.program.FlinkStreamProgram;
import org.apache.flink.table.planner.plan.optimize.program.StreamOptimizeContext;
import org.apache.flink.table.planner.utils.TableConfigUtils;
import scala.Option;

/**
 * The user's planner configuration, with Whittle's phases in its programs. They are built for each
 * query, because Flink's own depend on options that may change in between.
 */
final class WhittlePlannerConfig implements CalciteConfig {
  private final TableConfig options;
  private final PlannerConfig previous;
  private final CalciteConfig users;
  private FlinkPhases phases = new FlinkPhases(/* isInstalled= */ false);

  WhittlePlannerConfig(TableConfig options) {
    this.options = options;
    this.previous = options.getPlannerConfig();
    this.users = TableConfigUtils.getCalciteConfig(options);
  }

  @Override
  public Option<FlinkChainedProgram<StreamOptimizeContext>> getStreamProgram() {
    return Option.apply(
        phases.addTo(
            users.getStreamProgram().getOrElse(() -> FlinkStreamProgram.buildProgram(options))));
  }

  @Override
  public Option<FlinkChainedProgram<BatchOptimizeContext>> getBatchProgram() {
    return Option.apply(
        phases.addTo(
            users.getBatchProgram().getOrElse(() -> FlinkBatchProgram.buildProgram(options))));
  }

  @Override
  public boolean replacesSqlOperatorTable() {
    return users.replacesSqlOperatorTable();
  }

  @Override
  public Option<SqlOperatorTable> getSqlOperatorTable() {
    return users.getSqlOperatorTable();
  }

  @Override
  public Option<SqlParser.Config> getSqlParserConfig() {
    return users.getSqlParserConfig();
  }

  @Override
  public Option<SqlToRelConverter.Config> getSqlToRelConverterConfig() {
    return users.getSqlToRelConverterConfig();
  }

  @Override
  public <T extends PlannerConfig> Optional<T> unwrap(Class<T> type) {
    return type.isInstance(this) ? Optional.of(type.cast(this)) : previous.unwrap(type);
  }

  /** Makes the phases run whether or not the module is loaded. */
  void install() {
    phases = new FlinkPhases(/* isInstalled= */ true);
  }
}
