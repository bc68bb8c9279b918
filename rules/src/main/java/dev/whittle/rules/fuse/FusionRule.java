package dev.whittle.rules.fuse;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;
import com.google.common.collect.Sets;
import dev.whittle.rex.Expr;
import dev.whittle.rex.ExprGraph;
import dev.whittle.rules.decision.Decisions;
import dev.whittle.rules.program.RuleConfig;
import dev.whittle.rules.program.WhittleRule;
import dev.whittle.rules.reuse.Layer;
import dev.whittle.rules.walk.Plans;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.plan.RelOptRuleCall;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.core.Union;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.util.Util;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;

/**
 * A rule that fuses sub-plans. It looks at a whole logical plan at once, from the root of a {@code
 * HepPlanner}, as it must know what stands above them. It ends because each firing removes a scan.
 */
@API(status = API.Status.INTERNAL)
public abstract class FusionRule extends WhittleRule {
  FusionRule(RuleConfig<?> config) {
    super(config);
  }

  static <R extends FusionRule> RuleConfig<R> config(Function<RuleConfig<R>, R> factory) {
    return RuleConfig.of(factory, RelNode.class, rel -> rel.getConvention() == Convention.NONE);
  }

  @Override
  public boolean mayHaveWork(RelNode plan) {
    Multiset<List<String>> scans = Plans.scans(plan);
    return scans.size() > scans.elementSet().size();
  }

  @Override
  protected boolean applies(RelOptRuleCall call) {
    return isAtRoot(call);
  }

  @Override
  public void onMatch(RelOptRuleCall call) {
    RelNode plan = Plans.outOfPlanner(call.rel(0));
    if (!mayHaveWork(plan)) {
      return;
    }
    RelNode bare = Plans.bottomUp(plan, FusionRule::withoutIdleCheck);
    RelNode fused = rewrite(call, bare, Limit.NONE);
    if (!fused.equals(bare)) {
      replace(call, Plans.withNames(fused, plan.getRowType()));
    }
  }

  /** A host that expands {@code (SELECT 2 * AVG(a) FROM t)} checks that it has but one row. */
  private static RelNode withoutIdleCheck(RelNode rel) {
    if (rel instanceof Aggregate check
        && Fusion.hasOneRow(check)
        && Fusion.hasOneRow(check.getInput())
        && check.getAggCallList().size() == 1) {
      AggregateCall call = check.getAggCallList().get(0);
      if (call.getAggregation().getKind() == SqlKind.SINGLE_VALUE && !call.hasFilter()) {
        RexBuilder rex = rel.getCluster().getRexBuilder();
        RexNode value = rex.makeInputRef(check.getInput(), call.getArgList().get(0));
        return Plans.project(
            check.getInput(), List.of(rex.ensureType(call.type, value, false)), rel.getRowType());
      }
    }
    return rel;
  }

  private RelNode rewrite(RelOptRuleCall call, RelNode rel, Limit limit) {
    List<RelNode> parts = parts(rel);
    boolean mayStop =
        limit == Limit.FIRST_ROWS
            || (limit == Limit.TOP_N && parts.stream().anyMatch(FusionRule::endsInCall));
    try {
      RelNode fused = parts.size() < 2 ? null : reduce(new Place(call, rel, parts, mayStop));
      if (fused != null) {
        Decisions.fired(this, rel, () -> saving(rel, fused));
        return fused;
      }
    } catch (Obstacle obstacle) {
      decline(rel, obstacle);
    }
    return rewriteParts(call, rel, Sets.newIdentityHashSet(), parts, limit);
  }

  /** Goes on below the operators that have been looked at together. */
  private RelNode rewriteParts(
      RelOptRuleCall call, RelNode rel, Set<RelNode> ends, List<RelNode> parts, Limit limit) {
    if (isGuardedByOrder(rel) && mayHaveWork(rel)) {
      decline(rel, () -> "not fused: at other costs, a host may run this join before its guard");
      return rel;
    }
    ends.addAll(parts);
    return Plans.mapInputs(
        rel,
        input ->
            ends.size() < 2 || ends.contains(input)
                ? rewrite(call, input, limit.below(rel))
                : rewriteParts(call, input, ends, List.of(), limit.below(rel)));
  }

  /** Returns whether a join has a risk, from which only the order of joins keeps some rows. */
  private static boolean isGuardedByOrder(RelNode rel) {
    return rel instanceof Join join
        && join.getJoinType() == JoinRelType.INNER
        && join.getInputs().stream().anyMatch(input -> Twins.core(input) instanceof Join)
        && Risks.needsGuard(join);
  }

  /** Calcite takes a Top-N into each arm of a union, and below the arm's last Project. */
  private static boolean endsInCall(RelNode arm) {
    return arm instanceof Project
        && !Layer.read(new ExprGraph(), arm).projects().stream().allMatch(Expr::cannotFail);
  }

  /** How an operator above cuts the rows short. */
  private enum Limit {
    NONE,
    TOP_N,
    FIRST_ROWS;

    Limit below(RelNode rel) {
      if (rel instanceof Sort sort) {
        boolean isSorted = !sort.getCollation().getKeys().isEmpty();
        return sort.fetch == null ? (isSorted ? NONE : this) : isSorted ? TOP_N : FIRST_ROWS;
      }
      boolean reachesInput =
          this == TOP_N
              ? rel instanceof Project || rel instanceof Union
              : !(rel instanceof Aggregate);
      return reachesInput ? this : NONE;
    }
  }

  /**
   * An operator whose parts may be twins.
   *
   * @param mayStop whether a LIMIT above may leave some of its rows unread, or their columns
   *     uncomputed
   */
  record Place(RelOptRuleCall call, RelNode rel, List<RelNode> parts, boolean mayStop) {}

  /** Returns the sub-plans that an operator puts together, if it is of this rule's kind. */
  abstract List<RelNode> parts(RelNode rel);

  /** Returns the operator with fewer scans, or null. */
  @Nullable RelNode reduce(Place place) {
    RelNode fused = fuse(place);
    Obstacle.unless(
        fused == null || !Contradictions.areIn(place.rel),
        "a sub-plan has no rows, so the host may drop it with all that it is joined to");
    return fused;
  }

  /** Returns the operator with some of its parts fused, or null if none are twins. */
  abstract @Nullable RelNode fuse(Place place);

  final Fusion fusion(Place place) {
    return new Fusion(place.rel, config.choice());
  }

  final void decline(RelNode rel, Obstacle obstacle) {
    decline(rel, () -> "not fused: " + obstacle.getMessage());
  }

  private static String saving(RelNode before, RelNode after) {
    Multiset<List<String>> was = Plans.scans(before);
    Multiset<List<String>> is = Plans.scans(after);
    return Multisets.difference(was, is).elementSet().stream()
        .map(
            table ->
                "%s is scanned at %d of %d places"
                    .formatted(Util.last(table), is.count(table), was.count(table)))
        .collect(joining("; "));
  }
}
