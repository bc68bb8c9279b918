package dev.whittle.rules.fuse;

import dev.whittle.rex.Expr;
import dev.whittle.rex.RexWriter;
import dev.whittle.rules.expand.Expand;
import dev.whittle.rules.expand.LogicalExpand;
import dev.whittle.rules.fuse.Cover.View;
import dev.whittle.rules.program.Capability;
import dev.whittle.rules.program.RuleConfig;
import dev.whittle.rules.walk.Plans;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Union;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/**
 * Computes the arms of a union that read the same input in one pass.
 *
 * <pre>
 * Union all                        Expand [a] if p(a), [b] if q(a)
 *   Project a                        Filter p(a) OR q(a)
 *     Filter p(a)            =&gt;        Scan t
 *       Scan t
 *   Project b
 *     Filter q(a)
 *       Scan t
 * </pre>
 *
 * <p>It takes an {@link Expand} only if a row may come out twice. An arm whose filter cannot pass,
 * as in one slice of a WITH table, is dropped.
 *
 * <ul>
 *   <li>The arms have a {@link Fusion}.
 *   <li>No LIMIT above may stop early, as the first arm alone might fill it.
 * </ul>
 *
 * <p>It ends because each firing removes a scan.
 */
public final class UnionFusionRule extends ArmsRule {

  private UnionFusionRule(RuleConfig<UnionFusionRule> config) {
    super(config);
  }

  @Override
  Object outline(RelNode arm) {
    return Twins.outline(arm);
  }

  @Override
  @Nullable RelNode reduce(Place place) {
    Fusion fusion = fusion(place);
    List<RelNode> arms = place.parts();
    List<Integer> empty =
        IntStream.range(0, arms.size())
            .filter(
                arm -> {
                  Cover alone = fusion.opened(arms.get(arm));
                  return fusion.writer.isFalse(alone, alone.views().get(0).filter())
                      && !Plans.scans(alone.rel()).isEmpty();
                })
            .boxed()
            .toList();
    return !empty.isEmpty() && empty.size() < arms.size()
        ? Arms.replace(place, empty, null)
        : super.reduce(place);
  }

  @Override
  RelNode merge(Place place, Fusion fusion, List<RelNode> arms) {
    Writer writer = fusion.writer;
    Cover cover = Narrowing.exact(fusion.of(arms), writer);
    RelDataType row = place.rel().getRowType();
    boolean isOneRow =
        !((Union) place.rel()).all
            && cover.views().stream().map(View::columns).distinct().count() == 1;
    if (isOneRow || writer.areDisjoint(cover, cover.views().stream().map(View::filter).toList())) {
      return Arms.pick(cover, row, writer);
    }
    Obstacle.unless(
        can(place.call(), Capability.EXPAND),
        "a row of two arms takes an Expand, which the engine has not");
    RexWriter trees = RexWriter.over(cover.inputs());
    List<Expand.Branch> branches = new ArrayList<>();
    for (View view : cover.views()) {
      List<Expr> columns =
          Expr.concat(writer.cast(view.columns(), row), List.of(writer.guarded(view.filter())));
      branches.add(
          new Expand.Branch(
              trees.write(columns),
              view.filter().isEmpty()
                  ? ImmutableBitSet.of()
                  : ImmutableBitSet.of(List.of(row.getFieldCount()))));
    }
    List<String> names = new ArrayList<>(row.getFieldNames());
    names.add("$if");
    Cover expand = fusion.writer.whole(LogicalExpand.create(cover.rel(), branches, names));
    return writer.select(expand, new View(List.of(), expand.inputs()), row);
  }

  /** Rule configuration. */
  public interface Config {
    RuleConfig<UnionFusionRule> DEFAULT = config(UnionFusionRule::new);
  }
}
