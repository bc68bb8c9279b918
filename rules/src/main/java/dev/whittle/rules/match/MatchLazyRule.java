package dev.whittle.rules.match;

import static java.util.Objects.requireNonNull;

import dev.whittle.rules.decision.Decisions;
import org.apache.calcite.plan.RelOptRuleCall;
import org.apache.calcite.plan.RelRule;
import org.apache.calcite.rel.core.Match;
import org.apache.calcite.rel.rules.TransformationRule;
import org.immutables.value.Value;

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
@Value.Enclosing
public final class MatchLazyRule extends RelRule<MatchLazyRule.Config>
    implements TransformationRule {
  private MatchLazyRule(Config config) {
    super(config);
  }

  @Override
  public void onMatch(RelOptRuleCall call) {
    Match match = call.rel(0);
    if (match instanceof MarkedMatch marked && marked.isLazy()) {
      return;
    }
    if (Reads.aggregates(match.getPatternDefinitions().values()).isEmpty()) {
      Decisions.declined(this, match, () -> "no DEFINE has an aggregate");
      return;
    }
    Decisions.fired(this, match, () -> "an aggregate in a DEFINE runs only when it is reached");
    Clauses clauses = requireNonNull(Clauses.of(match));
    call.transformTo(new MarkedMatch(match, match.getTraitSet(), match.getInput(), clauses, true));
  }

  /** Rule configuration. */
  @Value.Immutable
  public interface Config extends RelRule.Config {
    Config DEFAULT =
        ImmutableMatchLazyRule.Config.builder()
            .operandSupplier(b -> b.operand(Match.class).predicate(Clauses::isLogical).anyInputs())
            .build();

    /** Returns a configuration that matches only one class of operator at its top. */
    default Config withOperandFor(Class<? extends Match> operator) {
      return withOperandSupplier(b -> b.operand(operator).predicate(Clauses::isLogical).anyInputs())
          .as(Config.class);
    }

    @Override
    default MatchLazyRule toRule() {
      return new MatchLazyRule(this);
    }
  }
}
