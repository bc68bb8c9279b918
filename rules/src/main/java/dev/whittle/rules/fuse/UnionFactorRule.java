package dev.whittle.rules.fuse;

import dev.whittle.rex.Expr;
import dev.whittle.rules.fuse.Cover.View;
import dev.whittle.rules.host.Joins;
import dev.whittle.rules.program.RuleConfig;
import dev.whittle.rules.walk.Plans;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.linq4j.Ord;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.logical.LogicalJoin;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/**
 * Joins a computed table once with a whole union, where each arm joins it in the same way.
 *
 * <pre>
 * Union all                        Join on k = z.k
 *   Join on a.k = z.k                Union all
 *     Scan a                           Scan a
 *     Aggregate z              =&gt;      Scan b
 *   Join on b.k = z.k                Aggregate z
 *     Scan b
 *     Aggregate z
 * </pre>
 *
 * <p>It also looks through an Aggregate that each arm has, which then groups by the arm too.
 *
 * <ul>
 *   <li>The table is the same in each arm, and is made of aggregates. A plain scan stays where it
 *       is, as an engine may prune each arm's partitions by it.
 *   <li>It is the right input of each arm's last join, which is an inner one, so no join moves.
 *   <li>The arms compute the same of what they join, literals aside.
 *   <li>No LIMIT above may stop early, as the first arm alone might fill it.
 * </ul>
 *
 * <p>It ends because each firing removes a scan.
 */
public final class UnionFactorRule extends ArmsRule {
  private UnionFactorRule(RuleConfig<UnionFactorRule> config) {
    super(config);
  }

  @Override
  RelNode merge(Place place, Fusion fusion, List<RelNode> arms) {
    return factor(arms, place.rel().getRowType(), fusion);
  }

  @Override
  @Nullable Object outline(RelNode arm) {
    Aggregate aggregate = Twins.aggregate(arm);
    if (aggregate != null) {
      Object below = aggregate.getGroupCount() == 0 ? null : outline(aggregate.getInput());
      return below == null ? null : List.of(below);
    }
    return Twins.core(arm) instanceof LogicalJoin join
            && join.getJoinType() == JoinRelType.INNER
            && Joins.isPlain(join)
            && JoinTree.leaves(join.getRight()).stream()
                .allMatch(leaf -> Twins.aggregate(leaf) != null)
            && !Plans.scans(join.getRight()).isEmpty()
        ? Twins.outline(join.getRight())
        : null;
  }

  /** Returns the rows of all arms. */
  private static RelNode factor(List<RelNode> arms, RelDataType row, Fusion fusion) {
    arms.forEach(Fusion::checkMovable);
    return Twins.core(arms.get(0)) instanceof Join
        ? joinOnce(arms, row, fusion)
        : groupOnce(arms, row, fusion);
  }

  private static RelNode joinOnce(List<RelNode> arms, RelDataType row, Fusion fusion) {
    Cover right = fusion.writer.whole(Twins.core(arms.get(0)).getInput(1));
    Template template = new Template(fusion, right.inputs());
    int terms = 0;
    for (RelNode arm : arms) {
      Join join = (Join) Twins.core(arm);
      Obstacle.unless(join.getRight().deepEquals(right.rel()), "the arms join different tables");
      Cover left = fusion.writer.whole(join.getLeft());
      List<Expr> pair = Expr.concat(left.inputs(), right.inputs());
      List<Expr> condition = fusion.graph.read(RelOptUtil.conjunctions(join.getCondition()), pair);
      terms = condition.size();
      template.add(left, new View(condition, pair).under(arm, fusion.graph), row);
    }
    Cover left = template.union();
    List<Expr> pair = Expr.concat(left.inputs(), right.inputs());
    View view = left.views().get(0);
    RexNode condition = fusion.writer.condition(pair, view.filter().subList(0, terms));
    return fusion.writer.select(
        new Cover(Joins.inner(left.rel(), right.rel(), condition), pair),
        new View(Util.skip(view.filter(), terms), view.columns()),
        row);
  }

  private static RelNode groupOnce(List<RelNode> arms, RelDataType row, Fusion fusion) {
    Writer writer = fusion.writer;
    Aggregate first = (Aggregate) Twins.core(arms.get(0));
    Cover groups = fusion.writer.whole(first);
    List<View> views = new ArrayList<>();
    List<RelNode> inputs = new ArrayList<>();
    for (RelNode arm : arms) {
      Aggregate own = (Aggregate) Twins.core(arm);
      Obstacle.unless(
          own.getGroupSet().equals(first.getGroupSet())
              && own.getAggCallList().equals(first.getAggCallList())
              && RelOptUtil.areRowTypesEqual(
                  own.getInput().getRowType(), first.getInput().getRowType(), false),
          "the arms have different aggregates");
      views.add(new View(List.of(), groups.inputs()).under(arm, fusion.graph));
      Cover input = fusion.writer.whole(own.getInput());
      inputs.add(
          writer.select(
              input.rel(),
              input.inputs(),
              List.of(),
              Expr.concat(input.inputs(), List.of(writer.literal(inputs.size())))));
    }
    RelNode all = factor(inputs, inputs.get(0).getRowType(), fusion);
    ImmutableBitSet keys = first.getGroupSet().set(all.getRowType().getFieldCount() - 1);
    Expr number = fusion.graph.column(writer.literal(0).type());
    List<Expr> columns = new ArrayList<>(groups.inputs());
    columns.add(first.getGroupCount(), number);
    List<View> numbered = new ArrayList<>();
    Ord.forEach(
        views,
        (view, i) ->
            numbered.add(
                new View(
                    Expr.concat(List.of(writer.isNumber(number, i)), view.filter()),
                    view.columns())));

    RelNode grouped = first.copy(first.getTraitSet(), all, keys, null, first.getAggCallList());
    return Arms.pick(
        Narrowing.exact(writer.partitioned(new Cover(grouped, columns), numbered), writer),
        row,
        writer);
  }

  /** Rule configuration. */
  public interface Config {
    RuleConfig<UnionFactorRule> DEFAULT = config(UnionFactorRule::new);
  }
}
