package dev.whittle.flink.planner;

import java.util.Optional;
import java.util.function.Function;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.sql.SqlOperatorTable;
import org.apache.calcite.sql.parser.SqlParser;
import org.apache.calcite.sql2rel.SqlToRelConverter;
import org.apache.flink.table.api.PlannerConfig;
import org.apache.flink.table.api.TableConfig;
import org.apache.flink.table.planner.calcite.CalciteConfig;
import org.apache.flink.table.planner.plan.optimize.program.BatchOptimizeContext;
import org.apache.flink.table.planner.plan.optimize.program.FlinkBatchProgram;
import org.apache.flink.table.planner.plan.optimize.program.FlinkChainedProgram;
import org.apache.flink.table.planner.plan.optimize.program.FlinkOptimizeContext;
import org.apache.flink.table.planner.plan.optimize.program.FlinkStreamProgram;
import org.apache.flink.table.planner.plan.optimize.program.StreamOptimizeContext;
import scala.Option;

/**
 * The user's planner configuration, with Whittle's phases in its programs.
 *
 * @param previous gives whatever else the user has configured
 */
record WhittlePlannerConfig(CalciteConfig users, PlannerConfig previous, FlinkPhases phases)
    implements CalciteConfig {
  @Override
  public Option<FlinkChainedProgram<StreamOptimizeContext>> getStreamProgram() {
    return withPhases(users.getStreamProgram(), FlinkStreamProgram::buildProgram);
  }

  @Override
  public Option<FlinkChainedProgram<BatchOptimizeContext>> getBatchProgram() {
    return withPhases(users.getBatchProgram(), FlinkBatchProgram::buildProgram);
  }

  /** Flink's own program depends on options, so it is built for each plan. */
  private <C extends FlinkOptimizeContext> Option<FlinkChainedProgram<C>> withPhases(
      Option<FlinkChainedProgram<C>> own, Function<TableConfig, FlinkChainedProgram<C>> stock) {
    return Option.apply(
        own.isDefined()
            ? phases.addTo(own.get())
            : new FlinkChainedProgram<C>() {
              @Override
              public RelNode optimize(RelNode plan, C context) {
                return phases.addTo(stock.apply(context.getTableConfig())).optimize(plan, context);
              }
            });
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
}
