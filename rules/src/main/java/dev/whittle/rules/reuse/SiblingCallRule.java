package dev.whittle.rules.reuse;

import dev.whittle.rex.CallFamily;
import dev.whittle.rex.Expr;
import dev.whittle.rex.ExprGraph;
import dev.whittle.rex.ReusePolicy;
import dev.whittle.rex.Siblings;
import dev.whittle.rex.Verdict;
import dev.whittle.rules.host.Operators;
import dev.whittle.rules.program.Capability;
import dev.whittle.rules.program.ReplacingRule;
import dev.whittle.rules.program.RuleConfig;
import java.util.Set;
import org.apache.calcite.plan.RelOptRuleCall;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.sql.SqlJsonEmptyOrError;
import org.jspecify.annotations.Nullable;

/**
 * Has the calls of a {@link CallFamily} on one subject share their costly step.
 *
 * <pre>
 * Project JSON_VALUE(d, '$.a'), JSON_VALUE(d, '$.b')   =&gt;   Calc #1[1], #1[2]
 *                                                            eager #1 := JSON_SCAN(d, '$.a $.b')
 * </pre>
 *
 * <ul>
 *   <li>The operator has no window call or sub-query, as the step could not be shared there.
 *   <li>Where the step must become a column, one of the calls is unguarded, so that it surely can.
 * </ul>
 *
 * <p>It ends because no read that it makes counts as a sibling.
 */
public final class SiblingCallRule extends ReplacingRule {
  private SiblingCallRule(RuleConfig<SiblingCallRule> config) {
    super(config);
  }

  @Override
  protected boolean applies(RelOptRuleCall call) {
    return Layer.hasCostlyCall(call.rel(0), policy())
        // Volcano asks very often, and comes to the operator that has such a call anyway.
        && (!isVolcano(call)
            || Siblings.hasMember(Layer.read(new ExprGraph(), call.rel(0)).roots(), policy()));
  }

  @Override
  public void onMatch(RelOptRuleCall call) {
    RelNode top = call.rel(0);
    ReusePolicy policy =
        can(call, Capability.JAVA_FUNCTIONS) ? policy() : policy().withoutJavaFunctions();
    boolean marks =
        Layer.isOurs(top)
            && can(call, Capability.MARKED_CALC)
            && config.choice().isEnabled(CalcMarkRule.Config.DEFAULT.toRule());
    ExprGraph graph = new ExprGraph();
    Layer layer =
        marks ? Layer.fuseToMark(graph, top, policy) : Layer.fuseToStack(graph, top, policy);
    // Volcano may yet turn a marked Calc into a stack.
    boolean isLazy = marks && !isVolcano(call);
    Set<Expr> always = policy.alwaysRun(Expr.concat(layer.conjuncts(), layer.projects()));
    Siblings siblings =
        Siblings.among(
            layer.roots(),
            calls -> {
              String obstacle =
                  layer.isPinned()
                      ? "the operator has a window or a sub-query"
                      : isLazy || calls.stream().anyMatch(always::contains)
                          ? null
                          : "each of the calls is guarded";
              if (obstacle != null) {
                decline(top, () -> "no step is shared: " + obstacle);
              }
              return obstacle == null;
            },
            graph,
            policy,
            top.getCluster().getRexBuilder());
    if (siblings.steps().isEmpty()) {
      return;
    }
    if (!config.choice().operators().skipsOperands() && partsClauses(layer, siblings)) {
      decline(top, () -> "no step is shared: a JSON_VALUE with clauses would stay outside it");
      return;
    }
    Layer merged = layer.replace(graph, siblings.reads());
    RelNode result = marks ? merged.mark(top, policy) : stack(call, merged, graph);
    if (result != null) {
      fire(call, result, () -> siblings.savings(layer.inputNames()));
    }
  }

  /**
   * Calcite's generated code drops ON EMPTY and ON ERROR from a call in a CASE, where a read keeps
   * it, if a call outside has the same clause.
   */
  private static boolean partsClauses(Layer layer, Siblings siblings) {
    return Expr.postOrder(layer.roots()).stream()
            .filter(node -> node.operands().stream().anyMatch(SiblingCallRule::isClause))
            .map(siblings.reads()::containsKey)
            .distinct()
            .count()
        > 1;
  }

  private static boolean isClause(Expr operand) {
    return operand.template() instanceof RexLiteral flag
        && flag.getValue() instanceof SqlJsonEmptyOrError;
  }

  private @Nullable RelNode stack(RelOptRuleCall call, Layer merged, ExprGraph graph) {
    ReusePolicy policy = policy().forColumns();
    Operators operators = Operators.of(call);
    return operators == null || !merged.verdict(policy).with(Verdict.Reuse.ONE_CALL_SITE).isEmpty()
        ? null
        : new Stacker(graph, policy, call.rel(0), merged, operators).stack();
  }

  /** Rule configuration. */
  public interface Config {
    RuleConfig<SiblingCallRule> DEFAULT =
        RuleConfig.of(SiblingCallRule::new, RelNode.class, Layer::isLayer);
  }
}
