package dev.whittle.flink.planner;

import static dev.whittle.flink.WhittleOptions.NARROW_STATE;
import static dev.whittle.flink.WhittleOptions.NESTED_FIELDS;
import static dev.whittle.flink.WhittleOptions.SHARED_CALLS;
import static dev.whittle.flink.WhittleOptions.SHARE_IN_PLACE;

import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelNode;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.api.TableConfig;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.api.config.ExecutionConfigOptions;
import org.apache.flink.table.planner.plan.optimize.program.FlinkChainedProgram;
import org.apache.flink.table.planner.plan.optimize.program.FlinkOptimizeContext;
import org.apache.flink.table.planner.plan.optimize.program.FlinkOptimizeProgram;
import org.apache.flink.table.planner.utils.ShortcutUtils;

/**
 * Says where in Flink's program each of Whittle's phases goes.
 *
 * @param isInstalled whether {@code install} was called; if not, the phases run while the module is
 *     in use
 */
record FlinkPhases(boolean isInstalled) {
  /** Returns a copy of {@code program} that has each phase once. */
  <C extends FlinkOptimizeContext> FlinkChainedProgram<C> addTo(FlinkChainedProgram<C> program) {
    FlinkChainedProgram<C> chain = new FlinkChainedProgram<>();
    program.getProgramNames().forEach(name -> chain.addLast(name, program.get(name).get()));
    // While a rank is still a column of a Project. It runs again once joins have their keys.
    chain.addBefore(
        firstOf(chain, List.of("default_rewrite", "logical")),
        "whittle_call_less_early",
        phase(BatchRules::callLess));
    chain.addBefore(
        firstOf(chain, List.of("predicate_pushdown", "logical")),
        "whittle_read_once",
        phase(BatchRules::readOnce));
    // While joins are binary, and before Flink pushes Projects into sources.
    chain.addBefore(
        firstOf(chain, List.of("multi_join", "project_rewrite", "logical")),
        "whittle_nested_fields",
        phase(NarrowRows::pruneJoins, NESTED_FIELDS, NARROW_STATE));
    chain.addBefore(
        firstOf(chain, List.of("project_rewrite", "logical")),
        "whittle_call_less",
        phase(BatchRules::callLess));
    chain.addBefore(
        firstOf(chain, List.of("logical")), "whittle_state_advice", phase(Advice::onWideState));
    // After Flink has dropped unread columns, as a source takes only one projection.
    chain.addBefore(
        firstOf(chain, List.of("logical")),
        "whittle_narrow_state",
        phase(NarrowRows::pruneAll, NARROW_STATE));
    chain.addBefore(
        firstOf(chain, List.of("logical")),
        "whittle_join_calls",
        phase(CarriedCalls::hoistFromJoins, SHARED_CALLS));
    chain.addBefore(
        firstOf(chain, List.of("physical")),
        "whittle_carried_calls",
        phase(CarriedCalls::carry, SHARED_CALLS));
    // After Flink's last phase, or Flink would merge the Calcs again.
    chain.addLast("whittle_cheap_tests", phase(SharedCalls::orderTests));
    chain.addLast("whittle_read_advice", phase(Advice::onRepeatedReads));
    chain.addLast("whittle_shared_calls", phase(FlinkPhases::share, SHARED_CALLS));
    chain.addLast("whittle_match_current_event", phase(Matches::readCurrentEventDirectly));
    chain.addLast("whittle_match_lazy_aggregates", phase(Matches::deferHistory));
    return chain;
  }

  private static RelNode share(RelNode plan) {
    TableConfig options = ShortcutUtils.unwrapTableConfig(plan);
    // In fused code a value may be nullable where the plan's is not, which no column could follow.
    boolean isFused =
        ShortcutUtils.unwrapContext(plan).isBatchMode()
            && options.get(ExecutionConfigOptions.TABLE_EXEC_OPERATOR_FUSION_CODEGEN_ENABLED);
    boolean stacks = !options.get(SHARE_IN_PLACE) && !isFused;
    return SharedCalls.inPlace(stacks ? SharedCalls.stack(plan) : plan);
  }

  private static String firstOf(FlinkChainedProgram<?> chain, List<String> names) {
    return chain.getProgramNames().stream()
        .filter(names::contains)
        .findFirst()
        .orElseThrow(
            () ->
                new ValidationException(
                    "Whittle's rules go before the phase '%s', but the planner configuration has only %s."
                        .formatted(names.get(names.size() - 1), chain.getProgramNames())));
  }

  /** Returns a phase that runs if any of its options is on, or if it has none. */
  private <C extends FlinkOptimizeContext> FlinkOptimizeProgram<C> phase(
      UnaryOperator<RelNode> rewrite, ConfigOption<?>... options) {
    return (plan, context) ->
        (isInstalled || context.getModuleManager().listModules().contains("whittle"))
                && (options.length == 0
                    || Stream.of(options)
                        .anyMatch(
                            option -> Boolean.TRUE.equals(context.getTableConfig().get(option))))
            ? Advice.traced(rewrite, plan)
            : plan;
  }
}
