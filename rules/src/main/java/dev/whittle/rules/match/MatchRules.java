package dev.whittle.rules.match;

import com.google.common.collect.ImmutableList;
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

  private MatchRules() {}

  /** Returns the rules that leave Calcite's own operator. */
  public static List<RelOptRule> plain() {
    return List.of(PROJECT_PRUNE, PRUNE, CURRENT_ROW);
  }

  /** Returns all rules, for engines that run a {@link MarkedMatch}. */
  public static List<RelOptRule> marking() {
    return ImmutableList.<RelOptRule>builder().addAll(plain()).add(LAZY).build();
  }
}
