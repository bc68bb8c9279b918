package dev.whittle.rules.reuse;

import dev.whittle.rex.Expr;
import dev.whittle.rex.ExprGraph;
import dev.whittle.rex.Verdict;
import dev.whittle.rex.Verdict.Lifetime;
import dev.whittle.rules.host.Joins;
import dev.whittle.rules.host.Operators;
import dev.whittle.rules.program.RuleConfig;
import dev.whittle.rules.program.WhittleRule;
import dev.whittle.rules.volcano.CallCosts;
import dev.whittle.rules.walk.Plans;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.plan.RelOptRuleCall;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Project;

/**
 * Reads a costly value from the operator below that has already computed it.
 *
 * <pre>
 * Project f(a)                 Project f
 *   Sort b               =&gt;      Sort b
 *     Filter f(a) &gt; 0              Project a, b, f := f(a)
 *                                    Filter f(a) &gt; 0
 * </pre>
 *
 * <p>{@link CalcMarkRule} or {@link CalcStackRule} then shares the two calls that have met.
 *
 * <ul>
 *   <li>The lower operator computes the value for every row that it emits, so nothing runs on a new
 *       row.
 *   <li>Only Projects, Filters, Calcs, Sorts, Windows, joins, UNION ALL and the keys of an
 *       Aggregate lie between, which keep each row's value.
 *   <li>On a padded row of an outer join, the call runs on NULL, which it may turn into a value.
 *   <li>The value is not an object that can change, as a join hands one value to many rows.
 *   <li>If a join or a sort lies between, the value is small, as they hold their rows.
 * </ul>
 *
 * <p>It ends because each firing moves a call down the plan. In Volcano it runs only if calls are
 * charged for.
 */
public final class CalcCarryRule extends WhittleRule {
  private CalcCarryRule(RuleConfig<CalcCarryRule> config) {
    super(config);
  }

  @Override
  protected boolean applies(RelOptRuleCall call) {
    return (!isVolcano(call) || CallCosts.areCharged(call.rel(0).getCluster()))
        && Layer.hasCostlyCall(call.rel(0), policy());
  }

  /**
   * In Volcano, a mark goes first, and values are then carried into the marked Calc. Else each form
   * that the host makes of its stack would get further columns, and be merged with each other one.
   */
  private boolean awaitsMark(RelOptRuleCall call) {
    RelNode top = call.rel(0);
    return isVolcano(call)
        && call.rels.length == 1
        && !(top instanceof MarkedCalc)
        && config.choice().isEnabled(CalcMarkRule.Config.DEFAULT.toRule())
        && !Layer.fuseToMark(new ExprGraph(), top, policy()).verdict(policy()).shared().isEmpty();
  }

  @Override
  public void onMatch(RelOptRuleCall call) {
    RelNode top = call.rel(0);
    RelNode input = top.getInput(0);
    ExprGraph graph = new ExprGraph();
    List<Expr> columns = new ArrayList<>(graph.columns(input.getRowType()));
    Layer layer = Layer.read(graph, top, List.copyOf(columns));
    List<Expr> roots = layer.roots();
    if (roots.stream().noneMatch(this::isWorthCarrying)
        || awaitsMark(call)
        || roots.stream().anyMatch(e -> e.isPinned() || e.depth() > ExprGraph.MAX_DEPTH / 2)) {
      return;
    }
    Operators operators = Operators.of(call);
    if (operators == null) {
      return;
    }
    ComputedValues source =
        new ValueTracer(graph, config.choice(), top, operators)
            .trace(call.rels.length > 1 ? call.rel(1) : input);
    Map<Expr, Expr> carried = carried(top, graph, roots, columns, source);
    if (carried.isEmpty()) {
      carryPadded(call, operators);
      return;
    }

    List<Expr> values = new ArrayList<>(source.columns());
    Map<Expr, Expr> reads = new HashMap<>();
    carried.forEach(
        (use, value) -> {
          if (!values.contains(value)) {
            values.add(value);
            columns.add(graph.column(value.type()));
          }
          reads.put(use, columns.get(values.indexOf(value)));
        });
    List<Expr> extra = values.subList(source.columns().size(), values.size());
    RelNode wider = extra.isEmpty() ? input : source.widen().apply(extra);
    Layer reading = layer.replace(graph, reads);
    // A Project that only puts the columns in order would be one operator more than stock has.
    Layer order =
        wider instanceof Project && Layer.isLayer(wider) ? Layer.read(graph, wider) : null;
    if (order == null || order.projects().stream().anyMatch(Expr::isComputed)) {
      order = new Layer(wider, columns, null, columns, wider.getRowType());
    }
    reading = reading.replace(graph, ExprGraph.pairs(columns, order.projects()));
    fire(
        call,
        new Layer(
                order.input(),
                order.inputs(),
                reading.condition(),
                reading.projects(),
                top.getRowType())
            .write(top, top.getTraitSet(), operators),
        () -> savings(carried.keySet(), input));
  }

  private void carryPadded(RelOptRuleCall call, Operators operators) {
    RelNode top = call.rel(0);
    ExprGraph graph = new ExprGraph();
    Layer layer =
        Layer.fuse(
            graph,
            top,
            policy(),
            rel ->
                Layer.read(new ExprGraph(), rel).projects().stream().noneMatch(Expr::isComputed));
    if (!(Plans.stripped(layer.input()) instanceof Join join)
        || !Joins.isPlain(join)
        || join.getConvention() != top.getConvention()) {
      return;
    }
    List<Expr> carried = new ArrayList<>();
    Layer result =
        PaddedValues.carry(
            layer, join, new ValueTracer(graph, config.choice(), top, operators), carried);
    if (result != null) {
      fire(call, result.write(top, top.getTraitSet(), operators), () -> savings(carried, join));
    }
  }

  private boolean isWorthCarrying(Expr expr) {
    return !expr.isConstant() && policy().isCostly(expr, leaf -> false);
  }

  /** Maps the largest parts of {@code roots} that the source has computed to its values. */
  private Map<Expr, Expr> carried(
      RelNode top, ExprGraph graph, List<Expr> roots, List<Expr> columns, ComputedValues source) {
    Map<Expr, Expr> values = graph.replace(roots, ExprGraph.pairs(columns, source.columns()));

    Map<Expr, Expr> carried = new LinkedHashMap<>();
    Set<Expr> refused = new HashSet<>();
    Expr.postOrder(
        roots,
        use -> {
          Expr value = Objects.requireNonNull(values.get(use));
          if (use.isStable() && isWorthCarrying(use) && source.has(value)) {
            boolean isHeld = !source.columns().contains(value) && source.wouldHold().test(value);
            String obstacle =
                Verdict.obstacleToKeeping(use, isHeld ? Lifetime.HELD : Lifetime.PASSING, policy());
            if (obstacle == null) {
              carried.put(use, value);
            } else if (refused.add(use)) {
              List<String> names = top.getInput(0).getRowType().getFieldNames();
              decline(top, () -> "not carried: `" + use.describe(names) + "` " + obstacle);
            }
          }
          return carried.containsKey(use);
        });
    return carried;
  }

  private static String savings(Collection<Expr> carried, RelNode input) {
    List<String> names = input.getRowType().getFieldNames();
    return carried.stream()
        .map(use -> "`" + use.describe(names) + "` is read from below, not computed again")
        .collect(Collectors.joining("; "));
  }

  /** Rule configuration. */
  public interface Config {
    RuleConfig<CalcCarryRule> DEFAULT =
        RuleConfig.of(CalcCarryRule::new, RelNode.class, Layer::isLayer);

    /** For Volcano, which shows a rule every member of a set only if it is an operand. */
    RuleConfig<CalcCarryRule> OVER_JOIN =
        RuleConfig.of(
                CalcCarryRule::new,
                RelNode.class,
                Layer::isOurs,
                b ->
                    b.oneInput(
                        input -> input.operand(Join.class).trait(Convention.NONE).anyInputs()))
            .withDescription("CalcCarryRule(Join)");
  }
}
