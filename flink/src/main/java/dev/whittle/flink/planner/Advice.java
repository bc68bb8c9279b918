package dev.whittle.flink.planner;

import dev.whittle.flink.WhittleOptions;
import dev.whittle.rex.Expr;
import dev.whittle.rex.ExprGraph;
import dev.whittle.rex.ReusePolicy;
import dev.whittle.rex.Siblings;
import dev.whittle.rules.decision.Decisions;
import dev.whittle.rules.reuse.Layer;
import dev.whittle.rules.walk.Plans;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Calc;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.runtime.Hook;
import org.apache.flink.table.api.TableConfig;
import org.apache.flink.table.api.config.OptimizerConfigOptions;
import org.apache.flink.table.planner.plan.nodes.calcite.WatermarkAssigner;
import org.apache.flink.table.planner.plan.schema.TableSourceTable;
import org.apache.flink.table.planner.utils.InternalConfigOptions;
import org.apache.flink.table.planner.utils.ShortcutUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs the savings that take an option, because they change a job's shape or its state. */
final class Advice {
  private static final Logger LOG = LoggerFactory.getLogger(Advice.class);

  /** Flink plans the sinks of a statement set one after another, on one thread. */
  private static final ThreadLocal<Statement> STATEMENT = new ThreadLocal<>();

  /** For each costly call on a table, the Calcs that make it. */
  private record Statement(@Nullable Long startTime, Map<String, Set<String>> readers) {}

  private Advice() {}

  /** Runs a phase, and logs at DEBUG what its rules save and why they decline. */
  static RelNode traced(UnaryOperator<RelNode> phase, RelNode plan) {
    try (Hook.Closeable listening =
        LOG.isDebugEnabled()
            ? Decisions.listen(decision -> LOG.debug("{}: {}", decision.rule(), decision.words()))
            : Hook.Closeable.EMPTY) {
      return phase.apply(plan);
    }
  }

  static void debug(String message, Object subject) {
    LOG.debug(message, subject);
  }

  /** Names each costly call that several sinks or arms make on the same table. */
  static RelNode onRepeatedReads(RelNode plan) {
    Long start =
        ShortcutUtils.unwrapTableConfig(plan)
            .get(InternalConfigOptions.TABLE_QUERY_START_EPOCH_TIME);
    if (STATEMENT.get() == null || !Objects.equals(STATEMENT.get().startTime, start)) {
      STATEMENT.set(new Statement(start, new HashMap<>()));
    }
    for (RelNode rel : Plans.all(plan)) {
      if (rel instanceof Calc calc && table(calc.getInput()) != null) {
        costlyCalls(calc).forEach((work, call) -> note(work + table(calc.getInput()), call, calc));
      }
    }
    return plan;
  }

  private static void note(String work, String call, Calc calc) {
    Set<String> readers = STATEMENT.get().readers.computeIfAbsent(work, unused -> new HashSet<>());
    // Flink itself reuses equal Calcs.
    if (readers.add(calc.getProgram().toString()) && readers.size() == 2) {
      LOG.warn(
          "`{}` runs on each record of {} for several sinks or arms. To run it once, put it in a view, read that view"
              + " from the INSERTs of one statement set, and set '{}' to true. That changes the job's shape, so its"
              + " savepoints will not restore.",
          call,
          table(calc.getInput()),
          OptimizerConfigOptions.TABLE_OPTIMIZER_REUSE_OPTIMIZE_BLOCK_WITH_DIGEST_ENABLED.key());
    }
  }

  private static @Nullable String table(RelNode rel) {
    return rel instanceof WatermarkAssigner
        ? table(rel.getInput(0))
        : rel instanceof TableScan && rel.getTable() instanceof TableSourceTable table
            ? table.contextResolvedTable().getIdentifier().asSummaryString()
            : null;
  }

  /**
   * Returns each costly function that a Calc calls, by the work that it does. Siblings do the same.
   */
  private static Map<String, String> costlyCalls(Calc calc) {
    ReusePolicy policy = FlinkPolicy.inPlace(calc);
    Layer layer = Layer.read(new ExprGraph(), calc);
    Map<String, String> calls = new LinkedHashMap<>();
    for (Expr node : Expr.postOrder(layer.roots())) {
      boolean isSibling = Siblings.hasMember(List.of(node), policy) && Siblings.hasSubject(node);
      if (node.template() instanceof RexCall call
          && node.isStable()
          && !node.isConstant()
          && (isSibling || UserFunctions.isCalledBy(call))) {
        String work =
            isSibling
                ? call.getOperator().getName() + layer.describe(node.operands().get(0))
                : layer.describe(node);
        calls.putIfAbsent(work, layer.describe(node));
      }
    }
    return calls;
  }

  /**
   * Names the nested values that a streaming job holds whole, though it reads only their leaves.
   */
  static RelNode onWideState(RelNode plan) {
    TableConfig options = ShortcutUtils.unwrapTableConfig(plan);
    if (!ShortcutUtils.unwrapContext(plan).isBatchMode()
        && !options.get(WhittleOptions.NARROW_STATE)) {
      NarrowRows.savingsInState(plan)
          .forEach(
              saving ->
                  LOG.warn(
                      "With '{}' set to true, an operator's state {}. That changes its layout, so the job's savepoints will not restore.",
                      WhittleOptions.NARROW_STATE.key(),
                      saving));
    }
    return plan;
  }
}
