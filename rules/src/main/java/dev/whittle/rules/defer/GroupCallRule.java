package dev.whittle.rules.defer;

import static java.util.stream.Collectors.joining;

import dev.whittle.rex.Expr;
import dev.whittle.rex.ExprBuilder;
import dev.whittle.rex.ExprGraph;
import dev.whittle.rex.Mutation;
import dev.whittle.rules.expand.Measure;
import dev.whittle.rules.host.Operators;
import dev.whittle.rules.program.ReplacingRule;
import dev.whittle.rules.program.RuleConfig;
import dev.whittle.rules.reuse.Layer;
import dev.whittle.rules.walk.Plans;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.calcite.linq4j.Ord;
import org.apache.calcite.plan.RelOptRuleCall;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.logical.LogicalAggregate;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.util.ImmutableBitSet;

/**
 * Computes a costly function of the group keys once a group, above the Aggregate.
 *
 * <pre>
 * Aggregate MAX(g) by c, f                  Project c, f(c), g(c)
 *   Project c, f := f(c), g := g(c)   =&gt;      Aggregate by c
 *     Scan t                                    Project c
 *                                                 Scan t
 * </pre>
 *
 * <ul>
 *   <li>It is a further key, or the argument of a MIN, a MAX or an ANY_VALUE without a FILTER.
 *   <li>It is deterministic, and its calls run nowhere below.
 *   <li>The keys that it reads are of types whose equal values are the same, unlike 1.0 and 1.00.
 *   <li>There is one grouping set, so no key is NULL for having been rolled up.
 * </ul>
 *
 * <p>It ends because each firing takes a key or a measure out of the Aggregate.
 */
public final class GroupCallRule extends ReplacingRule {
  private static final Set<SqlKind> PICKS_ONE = Set.of(SqlKind.MIN, SqlKind.MAX, SqlKind.ANY_VALUE);

  private GroupCallRule(RuleConfig<GroupCallRule> config) {
    super(config);
  }

  @Override
  public boolean mayHaveWork(RelNode plan) {
    return CostlyColumns.areIn(plan, policy());
  }

  @Override
  public void onMatch(RelOptRuleCall call) {
    Aggregate aggregate = call.rel(0);
    ExprGraph graph = new ExprGraph();
    Layer layer = Layer.fuse(graph, call.rel(1), policy(), Project.class::isInstance);
    List<Expr> keys = aggregate.getGroupSet().asList().stream().map(layer.projects()::get).toList();
    List<Expr> plainKeys =
        keys.stream().filter(key -> CostlyColumns.functions(key, policy()).isEmpty()).toList();
    List<Expr> row = new ArrayList<>(keys);
    List<Expr> staying = new ArrayList<>(Expr.concat(layer.conjuncts(), plainKeys));
    for (AggregateCall measure : aggregate.getAggCallList()) {
      boolean picksOne =
          PICKS_ONE.contains(measure.getAggregation().getKind()) && !measure.hasFilter();
      row.add(
          picksOne
              ? layer.projects().get(measure.getArgList().get(0))
              : graph.column(measure.getType()));
      if (!picksOne) {
        measure.getArgList().forEach(argument -> staying.add(layer.projects().get(argument)));
      }
    }
    List<Expr> candidates =
        row.stream()
            .filter(
                value ->
                    !CostlyColumns.functions(value, policy()).isEmpty()
                        && value.readsOnly(plainKeys))
            .toList();
    row.stream().filter(value -> !candidates.contains(value)).forEach(staying::add);
    List<Expr> moving =
        candidates.stream()
            .filter(value -> moves(aggregate, value, layer, staying, plainKeys))
            .toList();
    if (!moving.isEmpty() && !layer.isPinned()) {
      fire(
          call,
          rebuild(aggregate, layer, graph, row, moving),
          () ->
              moving.stream()
                  .distinct()
                  .map(value -> "`" + value.describe(layer.inputNames()) + "` runs once a group")
                  .collect(joining("; ")));
    }
  }

  private boolean moves(
      Aggregate aggregate, Expr value, Layer layer, List<Expr> staying, List<Expr> keys) {
    String obstacle =
        !Aggregate.isSimple(aggregate)
                || aggregate.getAggCallList().stream().anyMatch(Measure::isGrouping)
            ? "is under grouping sets"
            : !value.readsOnly(keys.stream().filter(key -> Mutation.isExact(key.type())).toList())
                ? "reads a key whose equal values may differ"
                : CostlyColumns.obstacle(value, layer, staying, policy());
    if (obstacle != null) {
      decline(
          aggregate,
          () -> "runs for each row: `" + value.describe(layer.inputNames()) + "` " + obstacle);
    }
    return obstacle == null;
  }

  /**
   * Takes the value of each column of the Aggregate, or a new leaf for one that is a true measure.
   */
  private static RelNode rebuild(
      Aggregate aggregate, Layer layer, ExprGraph graph, List<Expr> row, List<Expr> moving) {
    RexBuilder rex = aggregate.getCluster().getRexBuilder();
    int keyCount = aggregate.getGroupCount();
    List<Integer> kept =
        IntStream.range(0, row.size()).filter(i -> !moving.contains(row.get(i))).boxed().toList();
    Aggregate lean =
        aggregate.copy(
            aggregate.getTraitSet(),
            aggregate.getInput(),
            ImmutableBitSet.of(
                kept.stream().filter(i -> i < keyCount).map(aggregate.getGroupSet()::nth).toList()),
            null,
            kept.stream()
                .filter(i -> i >= keyCount)
                .map(i -> aggregate.getAggCallList().get(i - keyCount))
                .toList());
    List<Integer> read = RelOptUtil.getAllFields(lean).stream().sorted().toList();
    RelNode input =
        Layer.of(
                layer.input(),
                layer.inputs(),
                layer.condition(),
                read.stream().map(layer.projects()::get).toList())
            .asFilterAndProject(Operators.logical());
    RelNode groups = Plans.over(lean, input, read::indexOf);
    List<Expr> results = graph.columns(groups.getRowType());
    List<Expr> columns =
        new ArrayList<>(
            graph.rewrite(
                row,
                ExprGraph.pairs(
                    kept.stream().filter(i -> i < keyCount).map(row::get).toList(), results)));
    Ord.forEach(kept, (old, i) -> columns.set(old, results.get(i)));
    ExprBuilder builder = new ExprBuilder(graph, rex);
    return new Layer(
            groups,
            results,
            null,
            builder.cast(columns, aggregate.getRowType()),
            aggregate.getRowType())
        .asFilterAndProject(Operators.logical());
  }

  /** Rule configuration. */
  public interface Config {
    RuleConfig<GroupCallRule> DEFAULT =
        RuleConfig.of(
            GroupCallRule::new,
            LogicalAggregate.class,
            aggregate ->
                aggregate.getGroupCount() > 0
                    && aggregate.getAggCallList().stream()
                        .allMatch(call -> call.distinctKeys == null),
            b ->
                b.oneInput(
                    input -> input.operand(RelNode.class).predicate(Layer::isOurs).anyInputs()));
  }
}
