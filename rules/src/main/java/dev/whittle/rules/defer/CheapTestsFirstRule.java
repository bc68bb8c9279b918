package dev.whittle.rules.defer;

import dev.whittle.rex.Expr;
import dev.whittle.rex.ExprBuilder;
import dev.whittle.rex.ExprGraph;
import dev.whittle.rex.ReusePolicy;
import dev.whittle.rex.RexWriter;
import dev.whittle.rex.TestOrder;
import dev.whittle.rules.host.Joins;
import dev.whittle.rules.host.Operators;
import dev.whittle.rules.program.RuleConfig;
import dev.whittle.rules.program.WhittleRule;
import dev.whittle.rules.reuse.Layer;
import dev.whittle.rules.reuse.MarkedCalc;
import dev.whittle.rules.walk.Plans;
import java.util.List;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.plan.RelOptRuleCall;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Calc;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/**
 * Runs the cheap operands of an AND or an OR before the costly ones.
 *
 * <pre>
 * Filter f(a) &gt; 100 AND c = 1     =&gt;     Filter c = 1 AND f(a) &gt; 100
 * </pre>
 *
 * <ul>
 *   <li>Only a test that cannot fail moves forward, so the others keep their guards. A function
 *       counts as such if the policy {@linkplain ReusePolicy#withFunctionCosts names its cost}.
 *   <li>Nothing passes a non-deterministic call, which must see the rows that it saw.
 * </ul>
 *
 * <p>Calcite's generated code runs every operand, whatever their order. So in a physical plan whose
 * engine does not say otherwise, the cheap terms of a filter get an operator of their own, and any
 * other AND or OR becomes a CASE. A logical plan keeps its terms, for the planner to push down.
 *
 * <p>It ends because it leaves operands that are in order.
 */
public final class CheapTestsFirstRule extends WhittleRule {
  private CheapTestsFirstRule(RuleConfig<CheapTestsFirstRule> config) {
    super(config);
  }

  @Override
  public boolean mayHaveWork(RelNode plan) {
    return Plans.contains(plan, rel -> Plans.calls(rel).stream().anyMatch(this::isCostly));
  }

  private static boolean hasLogic(RelNode rel) {
    return (Layer.isLayer(rel) || rel instanceof Join)
        && (Plans.calls(rel).stream()
                .anyMatch(call -> call.isA(SqlKind.AND) || call.isA(SqlKind.OR))
            || hasCondition(rel));
  }

  private static boolean hasCondition(RelNode rel) {
    return rel instanceof Filter
        || (rel instanceof Calc calc && calc.getProgram().getCondition() != null);
  }

  @Override
  protected boolean applies(RelOptRuleCall call) {
    // Volcano's costs are blind to the order of operands, and its rules put them in their own.
    return !isVolcano(call);
  }

  @Override
  public void onMatch(RelOptRuleCall call) {
    RelNode top = call.rel(0);
    ExprGraph graph = new ExprGraph();
    boolean mustSkip =
        top.getConvention() != Convention.NONE
            && !(top instanceof MarkedCalc)
            && !config.choice().operators().skipsOperands();
    TestOrder order = new TestOrder(graph, top.getCluster().getRexBuilder(), policy());
    RelNode result =
        top instanceof Join join ? join(join, graph, order) : layer(call, graph, order, mustSkip);
    if (result != null) {
      fire(
          call,
          result.deepEquals(top) ? result.accept(Reordered.MARKER) : result,
          () -> "cheap tests run first, and spare the costly ones the rows that they decide");
    } else if (order.isBlocked()) {
      decline(top, () -> "a cheap test may fail, or a non-deterministic call stands before it");
    }
  }

  /** The keys of a join are found first, wherever they stand. */
  private static @Nullable RelNode join(Join join, ExprGraph graph, TestOrder order) {
    List<Expr> row =
        join.getInputs().stream()
            .flatMap(input -> graph.columns(input.getRowType()).stream())
            .toList();
    Expr condition = graph.read(join.getCondition(), row);
    Expr sorted =
        condition.isPinned() || !Joins.isPlain(join)
            ? condition
            : order.sort(List.of(condition)).get(0);
    return sorted.equals(condition)
        ? null
        : Joins.on(join, Plans.flatten(RexWriter.over(row).write(sorted), join));
  }

  private @Nullable RelNode layer(
      RelOptRuleCall call, ExprGraph graph, TestOrder order, boolean mustSkip) {
    RelNode top = call.rel(0);
    // A filter above may have a cheap test for the costly one below.
    Layer layer =
        Layer.fuse(
            graph,
            top,
            policy(),
            rel ->
                (hasCondition(top) && Plans.calls(rel).stream().noneMatch(this::isCostly))
                    || rel instanceof Filter);
    if (layer.isPinned()) {
      return null;
    }
    List<Expr> roots = order.sort(layer.roots());
    if (roots.equals(layer.roots())) {
      layer = Layer.read(graph, top);
      roots = layer.roots();
      if (!mustSkip) {
        return null;
      }
    }
    Layer sorted =
        layer.withRoots(mustSkip ? order.asCases(layer.condition() != null, roots) : roots);
    List<Expr> cheap = mustSkip ? order.cheapStart(sorted.conjuncts()) : List.of();
    Operators operators = sorted.equals(layer) && cheap.isEmpty() ? null : Operators.of(call);
    if (operators == null) {
      return null;
    }
    ExprBuilder builder = new ExprBuilder(graph, top.getCluster().getRexBuilder());
    RelNode input =
        new Layer(
                sorted.input(),
                sorted.inputs(),
                builder.andOrNull(cheap),
                sorted.inputs(),
                sorted.input().getRowType())
            .asFilterAndProject(operators);
    Expr rest =
        cheap.isEmpty()
            ? sorted.condition()
            : builder.and(Util.skip(sorted.conjuncts(), cheap.size()));
    return new Layer(input, sorted.inputs(), rest, sorted.projects(), sorted.rowType())
        .write(top, top.getTraitSet(), operators);
  }

  private boolean isCostly(RexCall call) {
    return policy().isCostly(call);
  }

  /**
   * To Calcite {@code a AND b} equals {@code b AND a}, so Hep would keep the operator that it has.
   * A call of another class equals neither, and its copies are plain calls again.
   */
  private static final class Reordered extends RexCall {
    static final RexShuttle MARKER =
        new RexShuttle() {
          @Override
          public RexNode visitCall(RexCall call) {
            return new Reordered(call);
          }
        };

    Reordered(RexCall call) {
      super(call.getType(), call.getOperator(), call.getOperands());
    }
  }

  /** Rule configuration. */
  public interface Config {
    RuleConfig<CheapTestsFirstRule> DEFAULT =
        RuleConfig.of(CheapTestsFirstRule::new, RelNode.class, CheapTestsFirstRule::hasLogic);
  }
}
