package dev.whittle.rules.reuse;

import dev.whittle.rex.Expr;
import dev.whittle.rex.ExprBuilder;
import dev.whittle.rex.ExprGraph;
import dev.whittle.rex.RexWriter;
import dev.whittle.rex.Verdict;
import dev.whittle.rules.host.Operators;
import dev.whittle.rules.program.RuleConfig;
import dev.whittle.rules.program.WhittleRule;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.plan.RelOptRuleCall;
import org.apache.calcite.rel.RelNode;

/**
 * Offers Volcano the conjuncts of a marked Calc that share nothing as a Filter below it. There the
 * host's own rules can push them down, or make them the condition of a join.
 *
 * <p>It ends because the Calc that it leaves has no such conjunct.
 */
final class CalcFilterSplitRule extends WhittleRule {
  static final RelOptRule INSTANCE =
      RuleConfig.of(
              CalcFilterSplitRule::new,
              MarkedCalc.class,
              calc -> calc.getConvention() == Convention.NONE)
          .toRule();

  private CalcFilterSplitRule(RuleConfig<CalcFilterSplitRule> config) {
    super(config);
  }

  @Override
  protected boolean applies(RelOptRuleCall call) {
    return isVolcano(call);
  }

  @Override
  public void onMatch(RelOptRuleCall call) {
    MarkedCalc calc = call.rel(0);
    ExprGraph graph = new ExprGraph();
    Layer layer = Layer.read(graph, calc);
    Verdict verdict = layer.verdict(calc.policy());
    // A conjunct after a shared call may be guarded by it, so it moves only if it cannot fail.
    List<Expr> free = new ArrayList<>();
    List<Expr> bound = new ArrayList<>();
    for (Expr term : layer.conjuncts()) {
      boolean shares = Expr.postOrder(List.of(term)).stream().anyMatch(verdict::isShared);
      (!shares && (bound.isEmpty() || term.cannotFail()) ? free : bound).add(term);
    }
    if (free.isEmpty() || !layer.conjuncts().stream().allMatch(Expr::isStable)) {
      return;
    }
    ExprBuilder builder = new ExprBuilder(graph, calc.getCluster().getRexBuilder());
    RelNode filter =
        Operators.logical()
            .filter(layer.input(), RexWriter.over(layer.inputs()).write(builder.and(free)));
    Layer rest =
        new Layer(
            filter, layer.inputs(), builder.andOrNull(bound), layer.projects(), layer.rowType());
    call.transformTo(calc.copy(calc.getTraitSet(), filter, rest.program()));
  }
}
