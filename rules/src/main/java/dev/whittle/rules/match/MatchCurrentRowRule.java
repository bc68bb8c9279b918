package dev.whittle.rules.match;

import static java.util.Objects.requireNonNull;

import dev.whittle.rules.program.RuleConfig;
import dev.whittle.rules.program.WhittleRule;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.calcite.plan.RelOptRuleCall;
import org.apache.calcite.rel.core.Match;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;

/**
 * Has a DEFINE read the incoming row, and its neighbours, without a look at the match's history.
 *
 * <pre>
 * define A as A.v &gt; PREV(A.v) + B.v    =&gt;    define A as v &gt; PREV(v) + B.v
 * </pre>
 *
 * <ul>
 *   <li>The column is of the variable being defined, or of a subset that holds it. The incoming row
 *       is then its last row.
 *   <li>It is not under FIRST, LAST with an offset, or an aggregate, which read earlier rows.
 * </ul>
 *
 * <p>It ends because each firing takes the variable off a column.
 */
public final class MatchCurrentRowRule extends WhittleRule {
  private MatchCurrentRowRule(RuleConfig<MatchCurrentRowRule> config) {
    super(config);
  }

  @Override
  public void onMatch(RelOptRuleCall call) {
    Match match = call.rel(0);
    Variables variables = new Variables(match);
    Map<String, RexNode> definitions = new LinkedHashMap<>();
    List<String> changed = new ArrayList<>();
    for (Map.Entry<String, RexNode> definition : match.getPatternDefinitions().entrySet()) {
      Shortcut shortcut = new Shortcut(variables, definition.getKey());
      definitions.put(definition.getKey(), definition.getValue().accept(shortcut));
      if (shortcut.isTaken) {
        changed.add(definition.getKey());
      }
      if (shortcut.readsHistory) {
        decline(match, () -> "`" + definition.getKey() + "` reads earlier rows of the match");
      }
    }
    if (!changed.isEmpty()) {
      Clauses clauses = requireNonNull(Clauses.of(match)).withDefinitions(definitions);
      fire(
          call,
          clauses.write(match, match.getInput()),
          () -> "the incoming row is read directly in `" + String.join("`, `", changed) + "`");
    }
  }

  /** Rewrites one DEFINE. */
  private static final class Shortcut extends NavigationShuttle {
    private final Variables variables;
    private final String defined;
    private boolean isTaken;
    private boolean readsHistory;

    Shortcut(Variables variables, String defined) {
      this.variables = variables;
      this.defined = defined;
    }

    @Override
    public RexNode visitInputRef(RexInputRef ref) {
      if (!position().isRelativeToCurrent()
          || !variables.members(variables.of(ref)).contains(defined)) {
        readsHistory = true;
        return ref;
      }
      if (VariableRef.variableOf(ref).equals(Position.ANY)) {
        return ref;
      }
      isTaken = true;
      return new VariableRef(Position.ANY, ref.getIndex(), ref.getType());
    }

    /** The columns of {@code PREV(A.x + LAST(A.y, 1))} must keep one variable between them. */
    @Override
    RexNode visitNavigation(RexCall call) {
      boolean historyBefore = readsHistory;
      boolean takenBefore = isTaken;
      readsHistory = false;
      RexNode visited = super.visitNavigation(call);
      if (readsHistory) {
        isTaken = takenBefore;
        return call;
      }
      readsHistory = historyBefore;
      return visited;
    }

    @Override
    RexNode visitAggregate(RexCall call) {
      readsHistory = true;
      return call;
    }
  }

  /** Rule configuration. */
  public interface Config {
    RuleConfig<MatchCurrentRowRule> DEFAULT =
        RuleConfig.of(MatchCurrentRowRule::new, Match.class, Clauses::isLogical);
  }
}
