package dev.whittle.rules.decision;

import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import com.google.common.collect.ConcurrentHashMultiset;
import com.google.common.collect.Multiset;
import java.util.List;
import org.apache.calcite.plan.RelOptPlanner;
import org.apache.calcite.plan.RelOptRuleCall;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.plan.volcano.VolcanoPlanner;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.sql.SqlExplainLevel;
import org.apiguardian.api.API;

/**
 * Lets a rule give up when another keeps undoing its work. Calcite's merge rules inline a hoisted
 * column whatever it costs, and HepPlanner would alternate between the two rules for ever.
 */
@API(status = API.Status.INTERNAL)
public final class Attempts {
  /** Leaves room for a plan that holds many copies of one sub-query. */
  private static final int MAX_ATTEMPTS = 64;

  private final LoadingCache<RelOptPlanner, Multiset<List<Object>>> attempts =
      CacheBuilder.newBuilder()
          .weakKeys()
          .build(CacheLoader.from(() -> ConcurrentHashMultiset.create()));

  /**
   * Returns whether the planner would keep a hoisted column. Volcano would not, as its costs ignore
   * calls; and it would never finish, as each wider row starts a new set for the merge rules.
   */
  public static boolean canLast(RelOptRuleCall call) {
    return !(call.getPlanner() instanceof VolcanoPlanner);
  }

  /** Counts a firing on {@code rel}, and returns whether to go ahead with it. */
  public boolean allow(RelOptRuleCall call, RelNode rel) {
    List<Object> plan =
        List.of(
            rel.getCluster().hashCode(),
            RelOptUtil.toString(rel, SqlExplainLevel.DIGEST_ATTRIBUTES));
    return attempts.getUnchecked(call.getPlanner()).add(plan, 1) < MAX_ATTEMPTS;
  }
}
