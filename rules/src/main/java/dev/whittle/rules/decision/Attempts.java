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

  private static final int MAX_IN_VOLCANO = 128;

  private final LoadingCache<RelOptPlanner, Multiset<List<Object>>> attempts =
      CacheBuilder.newBuilder()
          .weakKeys()
          .build(CacheLoader.from(() -> ConcurrentHashMultiset.create()));

  /** Counts a firing on {@code rel}, and returns whether to go ahead with it. */
  public boolean allow(RelOptRuleCall call, RelNode rel) {
    // In Volcano, each attempt has inputs of its own, so all attempts of a rule count together.
    boolean isVolcano = call.getPlanner() instanceof VolcanoPlanner;
    List<Object> plan =
        List.of(
            rel.getCluster().hashCode(),
            isVolcano ? "" : RelOptUtil.toString(rel, SqlExplainLevel.DIGEST_ATTRIBUTES));
    return attempts.getUnchecked(call.getPlanner()).add(plan, 1)
        < (isVolcano ? MAX_IN_VOLCANO : MAX_ATTEMPTS);
  }
}
