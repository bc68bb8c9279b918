package dev.whittle.flink.planner;

import dev.whittle.flink.WhittleOptions;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.calcite.rel.RelNode;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.planner.plan.optimize.program.FlinkChainedProgram;
import org.apache.flink.table.planner.plan.optimize.program.FlinkOptimizeContext;
import org.apache.flink.table.planner.plan.optimize.program.FlinkOptimizeProgram;

/** Says where in Flink's program each of Whittle's phases goes. */
final class Phases {
  private Phases() {}

  /** Returns a copy of {@code program} that has each phase once. */
  static <C extends FlinkOptimizeContext> FlinkChainedProgram<C> addTo(
      FlinkChainedProgram<C> program) {
    FlinkChainedProgram<C> chain = new FlinkChainedProgram<>();
    program.getProgramNames().forEach(name -> chain.addLast(name, program.get(name).get()));
    // While joins are binary, and before Flink pushes Projects into sources.
    chain.addBefore(
        firstOf(chain, List.of("multi_join", "project_rewrite", "logical")),
        "whittle_nested_fields",
        phase(WhittleOptions.NESTED_FIELDS, NestedFields::prune));
    chain.addBefore(
        firstOf(chain, List.of("physical")),
        "whittle_carried_calls",
        phase(WhittleOptions.SHARED_CALLS, CarriedCalls::carry));
    // After Flink's last phase, or Flink would merge the Calcs again.
    chain.addLast("whittle_shared_calls", phase(WhittleOptions.SHARED_CALLS, SharedCalls::share));
    chain.addLast(
        "whittle_match_current_event",
        phase(WhittleOptions.MATCH_CURRENT_EVENT, Matches::readCurrentEventDirectly));
    chain.addLast(
        "whittle_match_lazy_aggregates",
        phase(WhittleOptions.MATCH_LAZY_AGGREGATES, Matches::deferHistory));
    return chain;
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

  private static <C extends FlinkOptimizeContext> FlinkOptimizeProgram<C> phase(
      ConfigOption<Boolean> option, UnaryOperator<RelNode> rewrite) {
    return (plan, context) -> context.getTableConfig().get(option) ? rewrite.apply(plan) : plan;
  }
}
