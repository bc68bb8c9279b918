package dev.whittle.enumerable.barrier;

import dev.whittle.rex.RexTrees;
import dev.whittle.rules.walk.Plans;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.plan.RelOptPredicateList;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.plan.RelOptRuleCall;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.AsofJoin;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.rules.CoreRules;
import org.apache.calcite.rel.rules.ReduceExpressionsRule;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.validate.SqlUserDefinedFunction;

/**
 * Opens an expression that is behind a barrier, reduces it as Calcite would, and keeps the result
 * if that has dropped a user call or the logic around one. What was needed as written may not be
 * once constants are folded and columns inlined.
 *
 * <p>It ends because each firing removes a call or a barrier.
 */
public final class NeedlessCallsRule extends ReduceExpressionsRule<ReduceExpressionsRule.Config> {
  public static final RelOptRule INSTANCE =
      new NeedlessCallsRule(
          CoreRules.FILTER_REDUCE_EXPRESSIONS
              .config
              .withDescription("NeedlessCallsRule")
              .withOperandSupplier(
                  b ->
                      b.operand(RelNode.class)
                          .trait(Convention.NONE)
                          .predicate(rel -> barriers(rel) > 0)
                          .anyInputs())
              .as(Config.class));

  private NeedlessCallsRule(Config config) {
    super(config);
  }

  /** Volcano's costs are blind to calls. */
  @Override
  public boolean autoPruneOld() {
    return true;
  }

  @Override
  public void onMatch(RelOptRuleCall call) {
    RelNode closed = call.rel(0);
    if (closed instanceof Filter filter && awaitsFolding(filter.getCondition())) {
      return;
    }
    RelNode open = ExpressionBarriers.openForSimplifier(closed);
    List<RexNode> expressions = new ArrayList<>(expressions(open));
    long calls = NeedlessCalls.userCalls(expressions);
    if (open instanceof Filter filter) {
      // By default Calcite folds constants in Filters alone.
      RelOptPredicateList known = call.getMetadataQuery().getPulledUpPredicates(filter.getInput());
      // The first round may only bring a CASE to where the second can see through it.
      for (int round = 0; round < 2; round++) {
        reduceExpressions(
            open,
            expressions,
            known,
            /* unknownAsFalse= */ true,
            /* matchNullability= */ true,
            /* treatDynamicCallsAsConstant= */ false);
      }
      open = ExpressionBarriers.withCondition(open, expressions.get(0));
    }
    RelNode reduced = ExpressionBarriers.protectOne(open);
    long left = NeedlessCalls.userCalls(expressions(ExpressionBarriers.openForSimplifier(reduced)));
    if (left < calls || (left == calls && barriers(reduced) < barriers(closed))) {
      call.transformTo(reduced);
    }
  }

  private static List<RexNode> expressions(RelNode rel) {
    return Plans.hasExpressions(rel) && !(rel instanceof AsofJoin)
        ? Plans.expressions(rel)
        : List.of();
  }

  private static long barriers(RelNode rel) {
    return RexTrees.calls(expressions(rel)).stream()
        .filter(
            call -> call.getOperator() instanceof BarrierFunction barrier && barrier.hidesLogic())
        .count();
  }

  /** Calcite's own rule will fold a call on constants that it can see, and once is enough. */
  private static boolean awaitsFolding(RexNode node) {
    return RexTrees.calls(List.of(node)).stream()
        .anyMatch(
            call ->
                call.getOperator() instanceof SqlUserDefinedFunction && RexUtil.isConstant(call));
  }
}
