package dev.whittle.rules.match;

import static java.util.Objects.requireNonNull;

import dev.whittle.rules.decision.Decisions;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.calcite.plan.RelOptRuleCall;
import org.apache.calcite.plan.RelRule;
import org.apache.calcite.rel.core.Match;
import org.apache.calcite.rel.rules.TransformationRule;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.immutables.value.Value;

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
@Value.Enclosing
public final class MatchCurrentRowRule extends RelRule<MatchCurrentRowRule.Config>
    implements TransformationRule {
  private MatchCurrentRowRule(Config config) {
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
        Decisions.declined(
            this, match, () -> "`" + definition.getKey() + "` reads earlier rows of the match");
      }
    }
    if (!changed.isEmpty()) {
      Decisions.fired(
          this,
          match,
          () -> "the incoming row is read directly in `" + String.join("`, `", changed) + "`");
      Clauses clauses = requireNonNull(Clauses.of(match)).withDefinitions(definitions);
      call.transformTo(clauses.write(match, match.getInput()));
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
  @Value.Immutable
  public interface Config extends RelRule.Config {
    Config DEFAULT =
        ImmutableMatchCurrentRowRule.Config.builder()
            .operandSupplier(b -> b.operand(Match.class).predicate(Clauses::isLogical).anyInputs())
            .build();

    /** Returns a configuration that matches only one class of operator at its top. */
    default Config withOperandFor(Class<? extends Match> operator) {
      return withOperandSupplier(b -> b.operand(operator).predicate(Clauses::isLogical).anyInputs())
          .as(Config.class);
    }

    @Override
    default MatchCurrentRowRule toRule() {
      return new MatchCurrentRowRule(this);
    }
  }
}
