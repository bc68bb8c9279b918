package dev.whittle.rules.fuse;

import dev.whittle.rex.Expr;
import dev.whittle.rules.fuse.Cover.View;
import dev.whittle.rules.host.Joins;
import dev.whittle.rules.program.RuleConfig;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import org.apache.calcite.linq4j.Ord;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.logical.LogicalJoin;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.jspecify.annotations.Nullable;

/**
 * Computes aggregates of the same input in one pass, if a join pairs their groups. Scalar
 * sub-queries are such aggregates, with one group each.
 *
 * <pre>
 * Join on x.k = y.k                        Project k, s, m
 *   Aggregate s := SUM(a) by k               Filter n1 &gt; 0 AND n2 &gt; 0 AND k = k
 *     Filter p(a)                              Aggregate by k
 *       Scan t                       =&gt;          s := SUM(a if p), n1 := COUNT(if p)
 *   Aggregate m := MAX(a) by k                   m := MAX(a if q), n2 := COUNT(if q)
 *     Filter q(a)                                Filter p(a) OR q(a)
 *       Scan t                                     Scan t
 * </pre>
 *
 * <ul>
 *   <li>The aggregates have a {@link Fusion}.
 *   <li>Each key of the groups is joined on, fixed by a filter, or follows from a table's key. So a
 *       group meets at most one other.
 *   <li>A FULL join has nothing but keys that cannot be NULL. A pair that fails it would be two
 *       rows.
 * </ul>
 *
 * <p>It ends because each firing removes a scan.
 */
public final class JoinFusionRule extends FusionRule {
  private JoinFusionRule(RuleConfig<JoinFusionRule> config) {
    super(config);
  }

  @Override
  List<RelNode> parts(RelNode rel) {
    List<RelNode> leaves = JoinTree.leaves(rel);
    return leaves.size() == 1
            && rel instanceof LogicalJoin join
            && Joins.isPlain(join)
            && join.getHints().isEmpty()
        ? join.getInputs()
        : leaves;
  }

  @Override
  @Nullable RelNode fuse(Place place) {
    Fusion fusion = fusion(place);
    SameGroup groups = new SameGroup(fusion);
    List<RelNode> plans = place.parts();
    JoinTree tree =
        JoinTree.leaves(place.rel()).size() > 1 ? new JoinTree(place.rel(), fusion.writer) : null;
    BiFunction<Integer, Integer, Set<Integer>> keys =
        (first, second) ->
            groups.keys(
                plans.get(first),
                plans.get(second),
                tree != null
                    ? tree.keys(first, second)
                    : ((Join) place.rel()).analyzeCondition().pairs());
    List<Integer> twins =
        Twins.find(
            plans,
            plan -> Twins.aggregate(plan) == null ? null : Twins.outline(plan),
            (first, second) -> {
              Set<Integer> columns = keys.apply(first, second);
              Narrowing.exact(
                  groups.of(List.of(plans.get(first), plans.get(second)), columns), fusion.writer);
              return columns;
            },
            obstacle -> decline(place.rel(), obstacle));
    if (twins.isEmpty()) {
      return null;
    }
    List<RelNode> fused = twins.stream().map(plans::get).toList();
    Cover cover = groups.of(fused, keys.apply(twins.get(0), twins.get(1)));
    if (tree == null) {
      return outer(
          (Join) place.rel(),
          Narrowing.compute(cover, fusion.writer, column -> false),
          fusion.writer);
    }
    View all =
        new View(
            cover.views().stream().flatMap(view -> view.filter().stream()).toList(),
            cover.views().stream().flatMap(view -> view.columns().stream()).toList());
    return tree.replace(twins, fusion.writer.select(cover, all, JoinTree.rowOf(fused)), plans);
  }

  private static RelNode outer(Join join, Cover cover, Writer writer) {
    List<View> sides = cover.views();
    List<Expr> pair = Expr.concat(sides.get(0).columns(), sides.get(1).columns());
    List<Expr> terms = writer.graph().read(RelOptUtil.conjunctions(join.getCondition()), pair);
    Obstacle.unless(terms.stream().allMatch(Expr::isStable), "the condition is not deterministic");
    Expr matches =
        writer
            .builder()
            .isTrue(
                writer.guarded(
                    Expr.concat(Expr.concat(sides.get(0).filter(), sides.get(1).filter()), terms)));
    JoinRelType type = join.getJoinType();
    Obstacle.unless(
        type != JoinRelType.FULL || terms.stream().allMatch(JoinFusionRule::alwaysHolds),
        "a pair of groups may fail the condition of a FULL join");
    List<Expr> columns = new ArrayList<>();
    Ord.forEach(
        sides,
        (side, i) -> {
          List<Expr> shown =
              !Joins.pads(join, i)
                  ? List.of()
                  : type == JoinRelType.FULL ? side.filter() : List.of(matches);
          side.columns().forEach(column -> columns.add(writer.when(shown, column)));
        });
    List<Expr> filter =
        switch (type) {
          case LEFT -> sides.get(0).filter();
          case RIGHT -> sides.get(1).filter();
          case FULL -> List.of();
          case ANTI ->
              Expr.concat(
                  sides.get(0).filter(), List.of(writer.call(SqlStdOperatorTable.NOT, matches)));
          default -> List.of(matches);
        };
    return writer.select(cover, new View(filter, columns), join.getRowType());
  }

  private static boolean alwaysHolds(Expr term) {
    return JoinTree.isEquality(term)
        && term.operands().get(0).equals(term.operands().get(1))
        && !term.type().isNullable();
  }

  /** Rule configuration. */
  public interface Config {
    RuleConfig<JoinFusionRule> DEFAULT = config(JoinFusionRule::new);
  }
}
