package dev.whittle.rules.reuse;

import dev.whittle.rex.Expr;
import dev.whittle.rex.ExprGraph;
import dev.whittle.rex.Mutation;
import dev.whittle.rex.ReusePolicy;
import dev.whittle.rules.decision.Attempts;
import dev.whittle.rules.decision.Decisions;
import dev.whittle.rules.host.Hints;
import dev.whittle.rules.host.Operators;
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
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.plan.RelOptRuleCall;
import org.apache.calcite.plan.RelRule;
import org.apache.calcite.plan.volcano.VolcanoPlanner;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.rules.TransformationRule;
import org.immutables.value.Value;
import org.jspecify.annotations.Nullable;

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
@Value.Enclosing
public final class CalcCarryRule extends RelRule<CalcCarryRule.Config>
    implements TransformationRule {
  private final Attempts attempts = new Attempts();

  private CalcCarryRule(Config config) {
    super(config);
  }

  @Override
  public boolean matches(RelOptRuleCall call) {
    return Operators.mayRewrite(call)
        && (!(call.getPlanner() instanceof VolcanoPlanner)
            || CallCosts.areCharged(call.rel(0).getCluster()))
        && Layer.hasCostlyCall(call.rel(0), config.policy());
  }

  @Override
  public void onMatch(RelOptRuleCall call) {
    RelNode top = call.rel(0);
    RelNode input = top.getInput(0);
    ExprGraph graph = new ExprGraph();
    List<Expr> columns = new ArrayList<>(graph.columns(input.getRowType()));
    List<Expr> roots = Layer.read(graph, top, columns).roots();
    if (roots.stream().noneMatch(this::isWorthCarrying)
        || roots.stream().anyMatch(e -> e.isPinned() || e.depth() > ExprGraph.MAX_DEPTH / 2)) {
      return;
    }
    Operators operators = Operators.of(call);
    if (operators == null) {
      return;
    }
    Source source =
        new Source.Tracer(graph, config, top, operators)
            .trace(call.rels.length > 1 ? call.rel(1) : input);
    Map<Expr, Expr> carried = carried(top, graph, roots, columns, source);
    if (carried.isEmpty()) {
      carryPadded(call, operators);
      return;
    }
    if (!attempts.allow(call, top)) {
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
    Decisions.fired(this, top, () -> savings(carried.keySet(), input));
    call.transformTo(
        Hints.keep(top, rebuild(top, wider, columns, graph.rewrite(roots, reads), operators)));
  }

  private void carryPadded(RelOptRuleCall call, Operators operators) {
    RelNode top = call.rel(0);
    ExprGraph graph = new ExprGraph();
    Layer layer = Layer.fuseToStack(graph, top, config.policy());
    if (!(Plans.stripped(layer.input()) instanceof Join join)
        || !Source.isPlain(join)
        || join.getConvention() != top.getConvention()
        || !config.carriesPadded()) {
      return;
    }
    List<Expr> carried = new ArrayList<>();
    Layer result =
        PaddedValues.carry(
            layer,
            join,
            new Source.Tracer(graph, config, top, operators),
            graph,
            config.policy(),
            carried);
    if (result != null && attempts.allow(call, top)) {
      Decisions.fired(this, top, () -> savings(carried, join));
      call.transformTo(Hints.keep(top, result.write(top, top.getTraitSet(), operators)));
    }
  }

  private boolean isWorthCarrying(Expr expr) {
    return !expr.isConstant() && config.policy().isCostly(expr, leaf -> false);
  }

  /** Maps the largest parts of {@code roots} that the source has computed to its values. */
  private Map<Expr, Expr> carried(
      RelNode top, ExprGraph graph, List<Expr> roots, List<Expr> columns, Source source) {
    Map<Expr, Expr> values = graph.replace(roots, ExprGraph.pairs(columns, source.columns()));
    Predicate<Expr> isKnown = source.offers().or(source.columns()::contains);
    Map<Expr, Expr> carried = new LinkedHashMap<>();
    Set<Expr> refused = new HashSet<>();
    Expr.postOrder(
        roots,
        use -> {
          Expr value = Objects.requireNonNull(values.get(use));
          if (use.isStable()
              && isWorthCarrying(use)
              && config.policy().canKeep(use)
              && isKnown.test(value)) {
            String obstacle = obstacle(value, source);
            if (obstacle == null) {
              carried.put(use, value);
            } else if (refused.add(use)) {
              List<String> names = top.getInput(0).getRowType().getFieldNames();
              Decisions.declined(
                  this, top, () -> "not carried: `" + use.describe(names) + "` " + obstacle);
            }
          }
          return carried.containsKey(use);
        });
    return carried;
  }

  private @Nullable String obstacle(Expr value, Source source) {
    if (Mutation.isMutable(value.type()) || config.policy().isBorrowed(value)) {
      return "gives an object that may change";
    }
    return !source.columns().contains(value)
            && source.wouldHold().test(value)
            && !config.policy().canHold(value.type())
        ? "may be large, and a join or a sort would hold it"
        : null;
  }

  private static RelNode rebuild(
      RelNode top, RelNode input, List<Expr> columns, List<Expr> roots, Operators operators) {
    int width = top.getRowType().getFieldCount();
    Expr condition = roots.size() > width ? roots.get(0) : null;
    List<Expr> projects = roots.subList(roots.size() - width, roots.size());
    return new Layer(input, columns, condition, projects, top.getRowType())
        .write(top, top.getTraitSet(), operators);
  }

  private static String savings(Collection<Expr> carried, RelNode input) {
    List<String> names = input.getRowType().getFieldNames();
    return carried.stream()
        .map(use -> "`" + use.describe(names) + "` is read from below, not computed again")
        .collect(Collectors.joining("; "));
  }

  /** Rule configuration. */
  @Value.Immutable
  public interface Config extends PolicyConfig {
    Config DEFAULT =
        ImmutableCalcCarryRule.Config.builder()
            .operandSupplier(b -> b.operand(RelNode.class).predicate(Layer::isLayer).anyInputs())
            .build();

    /** For Volcano, which shows a rule every member of a set only if it is an operand. */
    Config OVER_JOIN =
        DEFAULT
            .withDescription("CalcCarryRule(Join)")
            .withOperandSupplier(
                b ->
                    b.operand(RelNode.class)
                        .predicate(Layer::isOurs)
                        .oneInput(
                            input -> input.operand(Join.class).trait(Convention.NONE).anyInputs()))
            .as(Config.class);

    /** Sets {@link #policy()}. */
    Config withPolicy(ReusePolicy policy);

    /** Picks the operators that only drop or reorder rows, whatever columns those have. */
    @Value.Default
    default Predicate<RelNode> keepsColumns() {
      return Sort.class::isInstance;
    }

    /**
     * Whether values come from the padded side of an outer join, for which the call gets NULL
     * literals.
     */
    @Value.Default
    default boolean carriesPadded() {
      return true;
    }

    /** Sets {@link #carriesPadded()}. */
    default Config withCarriesPadded(boolean carriesPadded) {
      return ImmutableCalcCarryRule.Config.copyOf(this).withCarriesPadded(carriesPadded);
    }

    /** Sets {@link #keepsColumns()}. */
    Config withKeepsColumns(Predicate<RelNode> keepsColumns);

    /** Returns a configuration that matches only one class of operator at its top. */
    default Config withOperandFor(Class<? extends RelNode> operator) {
      return withOperandSupplier(b -> b.operand(operator).predicate(Layer::isLayer).anyInputs())
          .as(Config.class);
    }

    @Override
    default CalcCarryRule toRule() {
      return new CalcCarryRule(this);
    }
  }
}
