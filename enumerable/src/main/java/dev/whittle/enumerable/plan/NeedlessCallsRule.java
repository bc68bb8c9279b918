package dev.whittle.enumerable.plan;

import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.plan.RelOptPredicateList;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.plan.RelOptRuleCall;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.logical.LogicalJoin;
import org.apache.calcite.rel.rules.CoreRules;
import org.apache.calcite.rel.rules.ReduceExpressionsRule;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.validate.SqlUserDefinedFunction;

/**
 * Opens a sealed expression, reduces it as Calcite would, and keeps the result if that has dropped
 * a user call or the logic around one. What was needed as written may not be once constants are
 * folded and columns inlined.
 *
 * <p>It ends because each firing removes a call or a seal.
 */
final class NeedlessCallsRule extends ReduceExpressionsRule<ReduceExpressionsRule.Config> {
  static final RelOptRule INSTANCE =
      new NeedlessCallsRule(
          CoreRules.FILTER_REDUCE_EXPRESSIONS
              .config
              .withDescription("NeedlessCallsRule")
              .withOperandSupplier(
                  b ->
                      b.operand(RelNode.class)
                          .trait(Convention.NONE)
                          .predicate(rel -> sealedCalls(rel) > 0)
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
    RelNode sealed = call.rel(0);
    if (sealed instanceof Filter filter && awaitsFolding(filter.getCondition())) {
      return;
    }
    RelNode open = Seals.openForSimplifier(sealed);
    List<RexNode> expressions = new ArrayList<>(expressions(open));
    int calls = NeedlessCalls.userCalls(expressions);
    if (open instanceof Filter filter) {
      // By default Calcite folds constants in Filters alone.
      RelOptPredicateList known = call.getMetadataQuery().getPulledUpPredicates(filter.getInput());
      reduceExpressions(
          open,
          expressions,
          known,
          /* unknownAsFalse= */ true,
          /* matchNullability= */ true,
          /* treatDynamicCallsAsConstant= */ false);
      open = Seals.withCondition(open, expressions.get(0));
    }
    RelNode reduced = Seals.sealOne(open);
    int left = NeedlessCalls.userCalls(expressions(Seals.openForSimplifier(reduced)));
    if (left < calls || (left == calls && sealedCalls(reduced) < sealedCalls(sealed))) {
      call.transformTo(reduced);
    }
  }

  private static List<RexNode> expressions(RelNode rel) {
    if (rel instanceof Project project) {
      return project.getProjects();
    }
    if (rel instanceof Filter filter) {
      return List.of(filter.getCondition());
    }
    return rel instanceof LogicalJoin join ? List.of(join.getCondition()) : List.of();
  }

  private static int sealedCalls(RelNode rel) {
    return sealedCalls(expressions(rel));
  }

  private static int sealedCalls(List<RexNode> nodes) {
    return nodes.stream()
        .mapToInt(
            node ->
                node instanceof RexCall call
                    ? (call.getOperator() instanceof Sealed ? 1 : 0)
                        + sealedCalls(call.getOperands())
                    : 0)
        .sum();
  }

  /** Calcite's own rule will fold a call on constants that it can see, and once is enough. */
  private static boolean awaitsFolding(RexNode node) {
    return node instanceof RexCall call
        && ((call.getOperator() instanceof SqlUserDefinedFunction && RexUtil.isConstant(call))
            || call.getOperands().stream().anyMatch(NeedlessCallsRule::awaitsFolding));
  }
}
