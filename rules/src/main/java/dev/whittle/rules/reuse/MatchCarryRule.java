package dev.whittle.rules.reuse;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import dev.whittle.rex.Expr;
import dev.whittle.rex.ExprGraph;
import dev.whittle.rex.Verdict;
import dev.whittle.rules.host.Operators;
import dev.whittle.rules.match.Clauses;
import dev.whittle.rules.match.MarkedMatch;
import dev.whittle.rules.match.Position;
import dev.whittle.rules.match.Reads;
import dev.whittle.rules.match.VariableRef;
import dev.whittle.rules.program.RuleConfig;
import dev.whittle.rules.program.WhittleRule;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.calcite.plan.RelOptRuleCall;
import org.apache.calcite.rel.core.Match;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexPatternFieldRef;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.validate.SqlUserDefinedFunction;
import org.jspecify.annotations.Nullable;

/**
 * Has a DEFINE read a costly value that the Match's input has already computed for each row.
 *
 * <pre>
 * Match define P as f(a) &lt; 9         Match define P as $f &lt; 9
 *   Filter f(a) &gt; 0             =&gt;     Project a, $f := f(a)
 *                                        Filter f(a) &gt; 0
 * </pre>
 *
 * <ul>
 *   <li>The call reads only the incoming row, which is always there. On a missing one it could turn
 *       NULL into a value.
 *   <li>The value may be held, as the Match holds its input.
 *   <li>The Match does not show every column of its input.
 * </ul>
 *
 * <p>It ends because each firing takes a call out of a DEFINE.
 */
public final class MatchCarryRule extends WhittleRule {

  private MatchCarryRule(RuleConfig<MatchCarryRule> config) {
    super(config);
  }

  @Override
  public void onMatch(RelOptRuleCall call) {
    Match match = call.rel(0);
    ExprGraph graph = new ExprGraph();
    ComputedValues source =
        new ValueTracer(graph, config.choice(), match, Operators.logical()).trace(match.getInput());
    List<Expr> carried = new ArrayList<>();
    RexShuttle reads =
        new RexShuttle() {
          @Override
          public RexNode visitCall(RexCall use) {
            RexNode plain = onIncomingRow(use, match);
            Expr value = plain == null ? null : graph.read(plain, source.columns());
            if (value == null
                || !value.isComputed()
                || !policy().isCostly(value, source.columns()::contains)
                || !source.has(value)) {
              // Under a navigation or an aggregate, the row is another.
              return Reads.readsOtherRows(use) ? use : super.visitCall(use);
            }
            String obstacle = Verdict.obstacleToKeeping(value, Verdict.Lifetime.HELD, policy());
            if (obstacle != null) {
              decline(
                  match, () -> "not carried: `" + use.getOperator().getName() + "` " + obstacle);
              return use;
            }
            carried.add(value);
            RexBuilder rex = match.getCluster().getRexBuilder();
            RexNode column =
                new VariableRef(
                    Position.ANY, source.columns().size() + carried.size() - 1, use.getType());
            return rex.makeCall(
                use.getType(),
                SqlStdOperatorTable.PREV,
                List.of(column, rex.makeExactLiteral(BigDecimal.ZERO)));
          }
        };
    Map<String, RexNode> definitions =
        ImmutableMap.copyOf(
            Maps.transformValues(match.getPatternDefinitions(), node -> node.accept(reads)));
    if (!carried.isEmpty()) {
      fire(
          call,
          requireNonNull(Clauses.of(match))
              .withDefinitions(definitions)
              .write(match, source.widen().apply(carried)),
          () -> "a DEFINE reads a value from below, and does not compute it again");
    }
  }

  /** Returns an expression as one over the input, or null if it reads another row. */
  private static @Nullable RexNode onIncomingRow(RexNode node, Match match) {
    if (!(node instanceof RexCall call)) {
      return node instanceof RexLiteral ? node : null;
    }
    if (call.isA(SqlKind.PREV)
        && call.getOperands().get(0) instanceof RexPatternFieldRef column
        && column.getAlpha().equals(Position.ANY)
        && RexLiteral.intValue(call.getOperands().get(1)) == 0) {
      return RexInputRef.of(column.getIndex(), match.getInput().getRowType());
    }
    List<RexNode> operands =
        call.getOperands().stream()
            .map(operand -> onIncomingRow(operand, match))
            .filter(Objects::nonNull)
            .toList();
    if (Reads.readsOtherRows(call) || operands.size() < call.getOperands().size()) {
      return null;
    }
    // A pattern's columns are nullable, and so are the calls on them.
    boolean isNullable =
        call.getType().isNullable()
            && (call.getOperator() instanceof SqlUserDefinedFunction
                || operands.stream().anyMatch(operand -> operand.getType().isNullable()));
    return call.clone(
        match.getCluster().getTypeFactory().createTypeWithNullability(call.getType(), isNullable),
        operands);
  }

  /** Rule configuration. */
  public interface Config {
    RuleConfig<MatchCarryRule> DEFAULT =
        RuleConfig.of(
            MatchCarryRule::new,
            Match.class,
            match ->
                Clauses.isLogical(match) && (match instanceof MarkedMatch || !match.isAllRows()));
  }
}
