package dev.whittle.rules.fuse;

import dev.whittle.rules.program.RuleConfig;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.jspecify.annotations.Nullable;

/**
 * Computes the total, the average or the best of some groups in a window over them, where a join
 * computes the groups a second time for it.
 *
 * <pre>
 * Join on x.k = y.k AND x.s = y.m          Filter k = k AND s = m
 *   Aggregate s := SUM(a) by k, j            Project k, j, s, m := MAX(s) OVER (PARTITION BY k)
 *   Aggregate m := MAX(s) by k       =&gt;        Aggregate s := SUM(a) by k, j
 *     Aggregate s := SUM(a) by k, j
 * </pre>
 *
 * <ul>
 *   <li>The window is over groups that the plan has held anyway, and never over raw rows.
 *   <li>The total is joined on all its keys, so each group meets at most one.
 *   <li>Its measures are plain SUM, COUNT, MIN, MAX and AVG. If it reads the raw rows, they are
 *       among those of the groups, and its sums are exact, as those are added in another order.
 *   <li>Only arithmetic is done on the total, as that now runs for each group.
 * </ul>
 *
 * <p>It ends because each firing removes a scan.
 */
public final class WindowFusionRule extends FusionRule {
  private WindowFusionRule(RuleConfig<WindowFusionRule> config) {
    super(config);
  }

  @Override
  List<RelNode> parts(RelNode rel) {
    return JoinTree.leaves(rel);
  }

  @Override
  @Nullable RelNode fuse(Place place) {
    Fusion fusion = fusion(place);
    List<RelNode> plans = place.parts();
    JoinTree tree = new JoinTree(place.rel(), fusion.writer);
    Map<List<Integer>, RelNode> results = new HashMap<>();
    List<Integer> twins =
        Twins.find(
            plans,
            plan -> Twins.aggregate(plan) == null ? null : Twins.outline(belowAggregates(plan)),
            (first, second) -> {
              Obstacle.unless(results.isEmpty(), "another total goes first");
              boolean isTotalLast = rank(plans.get(first)) <= rank(plans.get(second));
              List<Integer> pair = isTotalLast ? List.of(first, second) : List.of(second, first);
              Totals totals =
                  new Totals(fusion, plans.get(pair.get(1)), tree.keys(pair.get(0), pair.get(1)));
              results.put(pair, totals.beside(plans.get(pair.get(0))));
              return pair;
            },
            obstacle -> {
              if (results.isEmpty()) {
                decline(place.rel(), obstacle);
              }
            });
    if (twins.isEmpty()) {
      return null;
    }
    Map.Entry<List<Integer>, RelNode> result = results.entrySet().iterator().next();
    return tree.replace(result.getKey(), result.getValue(), plans);
  }

  private static RelNode belowAggregates(RelNode plan) {
    Aggregate aggregate = Twins.aggregate(plan);
    return aggregate == null ? plan : belowAggregates(aggregate.getInput());
  }

  /** Of two aggregates, the total is the one with fewer keys. */
  private static int rank(RelNode plan) {
    return -((Aggregate) Twins.core(plan)).getGroupCount();
  }

  /** Rule configuration. */
  public interface Config {
    RuleConfig<WindowFusionRule> DEFAULT = config(WindowFusionRule::new);
  }
}
