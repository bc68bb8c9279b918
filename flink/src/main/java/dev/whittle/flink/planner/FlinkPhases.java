package dev.whittle.flink.planner;

import static dev.whittle.flink.WhittleOptions.MATCH_CURRENT_EVENT;
import static dev.whittle.flink.WhittleOptions.MATCH_LAZY_AGGREGATES;
import static dev.whittle.flink.WhittleOptions.NARROW_STATE;
import static dev.whittle.flink.WhittleOptions.NESTED_FIELDS;
import static dev.whittle.flink.WhittleOptions.SHARED_CALLS;
import static dev.whittle.flink.WhittleOptions.SHARE_IN_PLACE;

import dev.whittle.flink.WhittleOptions;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelNode;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.api.TableConfig;
import org.apache.flink.table.api.ValidationException;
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
    // While joins are binary, and before Flink pushes Projects into sources.
    chain.addBefore(
        firstOf(chain, List.of("multi_join", "project_rewrite", "logical")),
        "whittle_nested_fields",
        phase(NarrowRows::pruneJoins, NESTED_FIELDS, NARROW_STATE));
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
    chain.addLast("whittle_shared_calls", phase(this::share, SHARED_CALLS));
    chain.addLast(
        "whittle_match_current_event",
        phase(Matches::readCurrentEventDirectly, MATCH_CURRENT_EVENT));
    chain.addLast(
        "whittle_match_lazy_aggregates", phase(Matches::deferHistory, MATCH_LAZY_AGGREGATES));
    return chain;
  }

  private RelNode share(RelNode plan) {
    TableConfig options = ShortcutUtils.unwrapTableConfig(plan);
    boolean inPlace = options.get(SHARE_IN_PLACE);
    RelNode stacked = inPlace ? plan : SharedCalls.stack(plan);
    return inPlace || options.get(WhittleOptions.SIBLING_CALLS)
        ? SharedCalls.inPlace(stacked)
        : stacked;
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

  /** Returns a phase that runs if any of some options is on. */
  private <C extends FlinkOptimizeContext> FlinkOptimizeProgram<C> phase(
      UnaryOperator<RelNode> rewrite, ConfigOption<?>... options) {
    return (plan, context) ->
        (isInstalled || context.getModuleManager().listModules().contains("whittle"))
                && Stream.of(options)
                    .anyMatch(option -> Boolean.TRUE.equals(context.getTableConfig().get(option)))
            ? rewrite.apply(plan)
            : plan;
  }
}
