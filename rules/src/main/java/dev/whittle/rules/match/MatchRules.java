package dev.whittle.rules.match;

import java.util.List;
import org.apache.calcite.plan.RelOptRule;
import org.apiguardian.api.API;

/** The rules for MATCH_RECOGNIZE, in the order in which they run. */
@API(status = API.Status.INTERNAL)
public final class MatchRules {
  public static final MatchPruneRule PROJECT_PRUNE = MatchPruneRule.Config.PROJECT.toRule();
  public static final MatchPruneRule PRUNE = MatchPruneRule.Config.DEFAULT.toRule();
  public static final MatchCurrentRowRule CURRENT_ROW = MatchCurrentRowRule.Config.DEFAULT.toRule();
  public static final MatchLazyRule LAZY = MatchLazyRule.Config.DEFAULT.toRule();

  public static final MatchLeavesRule LEAVES = MatchLeavesRule.Config.DEFAULT.toRule();

  public static final FilterMatchTransposeRule FILTER =
      FilterMatchTransposeRule.Config.DEFAULT.toRule();

  private MatchRules() {}

  public static List<RelOptRule> all() {
    return List.of(FILTER, PROJECT_PRUNE, PRUNE, LEAVES, CURRENT_ROW, LAZY);
  }
}
