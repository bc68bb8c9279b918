package dev.whittle.rules.match;

import static java.util.Objects.requireNonNull;

import dev.whittle.rules.program.RuleConfig;
import dev.whittle.rules.program.WhittleRule;
import org.apache.calcite.plan.RelOptRuleCall;
import org.apache.calcite.rel.core.Match;

/**
 * Marks the aggregates of the DEFINEs as lazy: each runs only when short-circuit evaluation reaches
 * it, and at most once for a row.
 *
 * <pre>
 * Match                                   Match
 *   define W as v &lt; 0 AND SUM(U.v) &gt; 9  =&gt;    define W as v &lt; 0 AND SUM(U.v) &gt; 9
 *                                           lazy SUM(U.v)
 * </pre>
 *
 * <p>The result is a {@link MarkedMatch}, so the rule is for engines that run one. It ends because
 * a marked Match is left alone.
 */
public final class MatchLazyRule extends WhittleRule {
  private MatchLazyRule(RuleConfig<MatchLazyRule> config) {
    super(config);
  }

  @Override
  public void onMatch(RelOptRuleCall call) {
    Match match = call.rel(0);
    if (match instanceof MarkedMatch marked && marked.isLazy()) {
      return;
    }
    if (Reads.aggregates(match.getPatternDefinitions().values()).isEmpty()) {
      decline(match, () -> "no DEFINE has an aggregate");
      return;
    }
    Clauses clauses = requireNonNull(Clauses.of(match));
    fire(
        call,
        new MarkedMatch(match, match.getTraitSet(), match.getInput(), clauses, true),
        () -> "an aggregate in a DEFINE runs only when it is reached");
  }

  /** Rule configuration. */
  public interface Config {
    RuleConfig<MatchLazyRule> DEFAULT =
        RuleConfig.of(MatchLazyRule::new, Match.class, Clauses::isLogical);
  }
}
