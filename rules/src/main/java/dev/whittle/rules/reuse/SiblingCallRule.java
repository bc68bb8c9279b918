package dev.whittle.rules.reuse;

import dev.whittle.rex.CallFamily;
import dev.whittle.rex.Expr;
import dev.whittle.rex.ExprGraph;
import dev.whittle.rex.ReusePolicy;
import dev.whittle.rex.Siblings;
import dev.whittle.rex.Verdict;
import dev.whittle.rules.decision.Attempts;
import dev.whittle.rules.decision.Decisions;
import dev.whittle.rules.host.Hints;
import dev.whittle.rules.host.Operators;
import java.util.Set;
import org.apache.calcite.plan.RelOptRuleCall;
import org.apache.calcite.plan.RelRule;
import org.apache.calcite.plan.volcano.VolcanoPlanner;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.rules.SubstitutionRule;
import org.immutables.value.Value;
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
@Value.Enclosing
public final class SiblingCallRule extends RelRule<SiblingCallRule.Config>
    implements SubstitutionRule {
  private final Attempts attempts = new Attempts();

  private SiblingCallRule(Config config) {
    super(config);
  }

  /** Volcano would charge for the calls that the reads keep for odd rows. */
  @Override
  public boolean autoPruneOld() {
    return true;
  }

  @Override
  public boolean matches(RelOptRuleCall call) {
    return Operators.mayRewrite(call)
        && Layer.hasCostlyCall(call.rel(0), config.policy())
        // Volcano asks very often, and comes to the operator that has such a call anyway.
        && (!(call.getPlanner() instanceof VolcanoPlanner)
            || Siblings.hasMember(
                Layer.read(new ExprGraph(), call.rel(0)).roots(), config.policy()));
  }

  @Override
  public void onMatch(RelOptRuleCall call) {
    RelNode top = call.rel(0);
    ReusePolicy policy = config.policy();
    boolean marks = config.marks() && Layer.isOurs(top);
    ExprGraph graph = new ExprGraph();
    Layer layer =
        marks ? Layer.fuseToMark(graph, top, policy) : Layer.fuseToStack(graph, top, policy);
    // Volcano may yet turn a marked Calc into a stack.
    boolean isLazy = marks && !(call.getPlanner() instanceof VolcanoPlanner);
    Set<Expr> always = policy.alwaysRun(Source.concat(layer.conjuncts(), layer.projects()));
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
                Decisions.declined(this, top, () -> "no step is shared: " + obstacle);
              }
              return obstacle == null;
            },
            graph,
            policy,
            top.getCluster().getRexBuilder());
    if (siblings.steps().isEmpty() || !attempts.allow(call, top)) {
      return;
    }
    Layer merged = layer.replace(graph, siblings.reads());
    RelNode result = marks ? merged.mark(top, policy) : stack(call, merged, graph);
    if (result != null) {
      Decisions.fired(this, top, () -> siblings.savings(layer.inputNames()));
      call.transformTo(Hints.keep(top, result));
    }
  }

  private @Nullable RelNode stack(RelOptRuleCall call, Layer merged, ExprGraph graph) {
    ReusePolicy policy = config.policy().forColumns();
    Operators operators = Operators.of(call);
    return operators == null || !merged.verdict(policy).with(Verdict.Reuse.ONE_CALL_SITE).isEmpty()
        ? null
        : new Stacker(graph, policy, call.rel(0), merged, operators).stack();
  }

  /** Rule configuration. */
  @Value.Immutable
  public interface Config extends PolicyConfig {
    Config DEFAULT =
        ImmutableSiblingCallRule.Config.builder()
            .operandSupplier(b -> b.operand(RelNode.class).predicate(Layer::isLayer).anyInputs())
            .build();

    /** Sets {@link #policy()}. */
    Config withPolicy(ReusePolicy policy);

    /**
     * Whether a logical plan gets a {@link MarkedCalc}. Otherwise the step is a column of an
     * operator below.
     */
    @Value.Default
    default boolean marks() {
      return true;
    }

    /** Sets {@link #marks()}. */
    Config withMarks(boolean marks);

    /** Returns a configuration that matches only one class of operator at its top. */
    default Config withOperandFor(Class<? extends RelNode> operator) {
      return withOperandSupplier(b -> b.operand(operator).predicate(Layer::isLayer).anyInputs())
          .as(Config.class);
    }

    @Override
    default SiblingCallRule toRule() {
      return new SiblingCallRule(this);
    }
  }
}
