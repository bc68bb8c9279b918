package dev.whittle.rules.fuse;

import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import dev.whittle.rex.Expr;
import dev.whittle.rules.expand.Expand;
import dev.whittle.rules.expand.Measure;
import dev.whittle.rules.fuse.Cover.View;
import dev.whittle.rules.fuse.Grouping.Call;
import dev.whittle.rules.program.Capability;
import dev.whittle.rules.program.RuleConfig;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/**
 * Turns a rollup that is written as a union into grouping sets.
 *
 * <pre>
 * Union all                            Project k, j, s
 *   Aggregate s := SUM(a) by k, j        Aggregate s := SUM(a) by (k, j), (k)
 *     Scan t                       =&gt;      Scan t
 *   Aggregate s := SUM(a) by k
 *     Scan t
 * </pre>
 *
 * <ul>
 *   <li>The arms have the same measures of the same rows, and each has other keys.
 *   <li>An arm without keys is taken only if the engine has an {@link Expand}, which keeps its row
 *       for no input. Calcite's own grouping sets lose it.
 *   <li>No LIMIT above may stop early, as the first arm alone might fill it.
 * </ul>
 *
 * <p>It ends because each firing removes a scan.
 */
public final class RollupFusionRule extends ArmsRule {
  /** GROUPING numbers the sets in the bits of an integer. */
  private static final int MAX_KEYS = 30;

  private RollupFusionRule(RuleConfig<RollupFusionRule> config) {
    super(config);
  }

  @Override
  @Nullable Object outline(RelNode arm) {
    return Twins.aggregate(arm) == null ? null : Twins.outline(arm);
  }

  @Override
  RelNode merge(Place place, Fusion fusion, List<RelNode> arms) {
    arms.forEach(Fusion::checkMovable);
    Writer writer = fusion.writer;
    List<Aggregate> aggregates =
        Util.cast(arms.stream().map(Twins::core).toList(), Aggregate.class);
    Cover rows =
        Narrowing.exact(fusion.of(aggregates.stream().map(Aggregate::getInput).toList()), writer);
    Obstacle.unless(rows.isUnfiltered(), "the arms aggregate different rows");
    List<List<Expr>> keysOfArms =
        Streams.zip(aggregates.stream(), rows.views().stream(), Grouping::keys).toList();
    List<List<Call>> callsOfArms =
        Streams.zip(aggregates.stream(), rows.views().stream(), Call::of).toList();
    List<Expr> keys = keysOfArms.stream().flatMap(List::stream).distinct().toList();
    List<ImmutableBitSet> sets =
        keysOfArms.stream()
            .map(own -> ImmutableBitSet.of(Lists.transform(own, keys::indexOf)))
            .toList();
    List<Call> calls =
        new ArrayList<>(Grouping.distinct(callsOfArms.stream().flatMap(List::stream)));
    Obstacle.unless(
        Set.copyOf(sets).size() == sets.size() && keys.size() <= MAX_KEYS,
        "two arms have the same keys, or there are too many");
    Obstacle.unless(
        callsOfArms.stream()
            .allMatch(own -> Grouping.distinct(own.stream()).size() == calls.size()),
        "the arms have different measures");
    Obstacle.unless(
        !sets.contains(ImmutableBitSet.of())
            || (can(place.call(), Capability.EXPAND)
                && calls.stream().allMatch(call -> Measure.isKnown(call.call().getAggregation()))),
        "without an Expand, the total of no rows would be lost");
    List<List<Object>> identities = calls.stream().map(Call::identity).toList();
    calls.add(Call.of(SqlStdOperatorTable.GROUPING, keys, keys.get(0).type()));

    Cover groups =
        writer.whole(
            fusion.grouping.write(rows, keys, ImmutableBitSet.ORDERING.sortedCopy(sets), calls));
    List<View> views = new ArrayList<>();
    for (int i = 0; i < arms.size(); i++) {
      int absent = 0;
      for (int key = 0; key < keys.size(); key++) {
        absent = 2 * absent + (sets.get(i).get(key) ? 0 : 1);
      }
      List<Expr> row =
          Stream.concat(
                  keysOfArms.get(i).stream().map(keys::indexOf),
                  callsOfArms.get(i).stream()
                      .map(call -> keys.size() + identities.indexOf(call.identity())))
              .map(groups.inputs()::get)
              .toList();
      Expr isOwn = writer.isNumber(Util.last(groups.inputs()), absent);
      views.add(
          new View(List.of(isOwn), writer.cast(row, aggregates.get(i).getRowType()))
              .under(arms.get(i), fusion.graph));
    }
    return Arms.pick(
        Narrowing.exact(writer.partitioned(groups, views), writer),
        place.rel().getRowType(),
        writer);
  }

  /** Rule configuration. */
  public interface Config {
    RuleConfig<RollupFusionRule> DEFAULT = config(RollupFusionRule::new);
  }
}
