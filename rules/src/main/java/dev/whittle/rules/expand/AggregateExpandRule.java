package dev.whittle.rules.expand;

import static java.util.Objects.requireNonNull;

import dev.whittle.rules.decision.Decisions;
import dev.whittle.rules.program.Capability;
import dev.whittle.rules.program.RuleConfig;
import dev.whittle.rules.program.WhittleRule;
import dev.whittle.rules.walk.Plans;
import java.util.List;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.plan.RelOptPlanner;
import org.apache.calcite.plan.RelOptRuleCall;
import org.apache.calcite.rel.RelDistribution;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.logical.LogicalAggregate;
import org.apache.calcite.rel.rules.SubstitutionRule;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;

/**
 * Turns DISTINCT aggregates and grouping sets into an {@link Expand} under plain aggregates.
 *
 * <pre>
 * Aggregate COUNT(DISTINCT CASE WHEN p THEN u END),      Aggregate COUNT(u) FILTER p,
 *           COUNT(DISTINCT CASE WHEN q THEN u END),                COUNT(u) FILTER q, MIN(s)
 *           SUM(v)                                  =&gt;     Aggregate by u, $e: p := MAX(p),
 *                                                                  q := MAX(q), s := SUM(v)
 *                                                            Expand [u, p, q, NULL] if p or q,
 *                                                                   [NULL, FALSE, FALSE, v]
 * </pre>
 *
 * <ul>
 *   <li>Beside a DISTINCT call, each function is a standard one that skips NULLs, since NULL is
 *       what hides a branch from the calls of the others.
 *   <li>With a total row among several grouping sets, each function's value for no rows is known.
 *   <li>No call has WITHIN GROUP or WITHIN DISTINCT.
 *   <li>There is something to gain: Calcite's own plan for unfiltered DISTINCT calls on one
 *       argument is already one pass.
 *   <li>If the planner distributes rows, it must have a converter rule and choose by cost. Its own
 *       partial aggregate may send fewer rows than ours, and a join in place of the Expand sends
 *       all.
 * </ul>
 *
 * <p>It ends because the aggregates that it makes have no DISTINCT call and one grouping set.
 */
public final class AggregateExpandRule extends WhittleRule implements SubstitutionRule {
  /** An Expand's size is its branches times its columns, and both grow with the calls. */
  private static final int MAX_BRANCHES = 1_024;

  private AggregateExpandRule(RuleConfig<AggregateExpandRule> config) {
    super(config);
  }

  @Override
  public void onMatch(RelOptRuleCall call) {
    Aggregate aggregate = call.rel(0);
    RelOptPlanner host = aggregate.getCluster().getPlanner();
    boolean isDistributed =
        host.getRelTraitDefs().stream()
            .anyMatch(def -> def.getDefault() instanceof RelDistribution);
    boolean hasConverter = Capability.EXPAND.hasConverter(host);
    if (isDistributed && !(hasConverter && isVolcano(call))) {
      decline(aggregate, () -> "not expanded: only costs can tell whether more rows would be sent");
      return;
    }
    RelNode expanded = expand(aggregate, /* isPortable= */ true);
    if (expanded != null) {
      replace(call, expanded);
      if (hasConverter && !isDistributed && mustWin(call.getPlanner(), aggregate)) {
        call.getPlanner().prune(aggregate);
      }
    }
  }

  /**
   * Costs that count rows would never choose an Expand. An adapter may yet take the whole query.
   */
  private static boolean mustWin(RelOptPlanner planner, Aggregate aggregate) {
    return planner.getRoot() != null
        && Plans.operators(aggregate)
            .allMatch(
                rel ->
                    rel.getConvention() == Convention.NONE
                        || rel.getConvention()
                            == requireNonNull(planner.getRoot()).getConvention());
  }

  /**
   * Returns the logical operators that replace {@code aggregate}, or null to leave it.
   *
   * @param isPortable whether the plan must suit any host. Its calls then have no FILTER, which
   *     Calcite's JSON writer drops, and its keys come first.
   */
  @API(status = API.Status.INTERNAL)
  public @Nullable RelNode expand(Aggregate aggregate, boolean isPortable) {
    if (!accepts(aggregate)) {
      return null;
    }
    Decisions.fired(this, aggregate, () -> "all aggregates take one pass over the input");
    return new ExpansionOutput(aggregate)
        .over(new Expansion(aggregate, policy(), isPortable).rewrite());
  }

  /** Returns whether the rule would fire, and tells listeners why if it is a near miss. */
  @API(status = API.Status.INTERNAL)
  public boolean accepts(Aggregate aggregate) {
    List<AggregateCall> distinct =
        aggregate.getAggCallList().stream().filter(Measure::isDistinct).toList();
    if (distinct.isEmpty() && aggregate.getGroupSets().size() == 1) {
      return false;
    }
    String refusal = refusal(aggregate, distinct);
    if (refusal != null) {
      decline(aggregate, () -> "not expanded: " + refusal);
    }
    return refusal == null;
  }

  private static @Nullable String refusal(Aggregate aggregate, List<AggregateCall> distinct) {
    for (AggregateCall call : aggregate.getAggCallList()) {
      String name = call.getAggregation().getName();
      if (call.distinctKeys != null || !call.collation.getKeys().isEmpty()) {
        return name + " has a WITHIN clause";
      }
      if (Measure.isGrouping(call)) {
        if (call.hasFilter()) {
          return name + " has a FILTER";
        }
      } else if (!Measure.isKnown(call.getAggregation())) {
        // A call without arguments may hold a constant, as LITERAL_AGG does.
        if (!distinct.isEmpty() || call.getArgList().isEmpty() || call.ignoreNulls()) {
          return name + " is not known to skip NULLs";
        }
        if (ExpansionOutput.hasTotalRow(aggregate)) {
          return "the value of " + name + " for no rows is not known";
        }
      }
    }
    long argumentLists = distinct.stream().map(AggregateCall::getArgList).distinct().count();
    if (aggregate.getGroupSets().size() == 1
        && argumentLists == 1
        && aggregate.getAggCallList().stream().allMatch(c -> c.isDistinct() && !c.hasFilter())
        && distinct.size() == aggregate.getAggCallList().size()) {
      return "one DISTINCT argument needs no Expand";
    }
    if (aggregate.getGroupSets().size() * (argumentLists + 1) > MAX_BRANCHES) {
      return "it could need more than " + MAX_BRANCHES + " branches";
    }
    return null;
  }

  /** Rule configuration. */
  public interface Config {
    RuleConfig<AggregateExpandRule> DEFAULT =
        RuleConfig.of(
            AggregateExpandRule::new,
            LogicalAggregate.class,
            aggregate -> aggregate.containsDistinctCall() || aggregate.getGroupSets().size() > 1);
  }
}
