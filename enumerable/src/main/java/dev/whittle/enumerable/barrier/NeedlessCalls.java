package dev.whittle.enumerable.barrier;

import dev.whittle.rex.RexTrees;
import java.util.List;
import org.apache.calcite.plan.RelOptPredicateList;
import org.apache.calcite.rel.rules.ReduceExpressionsRule;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexLambda;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexSimplify;
import org.apache.calcite.rex.RexUnknownAs;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.validate.SqlUserDefinedFunction;

/**
 * Drops the user calls that have no effect on a value, such as {@code f} in {@code CASE WHEN f(x)
 * THEN y ELSE y END}. Stock Calcite's simplifier drops them, and their errors with them, so they
 * must go before that simplifier is kept out.
 */
final class NeedlessCalls extends RexShuttle {
  private final RexSimplify simplify;

  NeedlessCalls(RexBuilder rex) {
    this.simplify = new RexSimplify(rex, RelOptPredicateList.EMPTY, RexUtil.EXECUTOR);
  }

  /** Rewrites a condition, in which NULL counts as FALSE. */
  RexNode inCondition(RexNode condition) {
    return drop(condition.accept(this), RexUnknownAs.FALSE);
  }

  @Override
  public RexNode visitCall(RexCall call) {
    RexNode visited = super.visitCall(call);
    return call.getOperator() instanceof SqlUserDefinedFunction
        ? visited
        : drop(visited, RexUnknownAs.UNKNOWN);
  }

  @Override
  public RexNode visitLambda(RexLambda lambda) {
    return lambda;
  }

  private RexNode drop(RexNode node, RexUnknownAs unknownAs) {
    long calls = userCalls(List.of(node));
    if (calls == 0 || RexUtil.SubQueryFinder.find(node) != null) {
      return node;
    }
    RexNode simple =
        unknownAs == RexUnknownAs.FALSE
            ? simplify.simplifyUnknownAsFalse(
                node.accept(RexTrees.onCalls(ReduceExpressionsRule::pushPredicateIntoCase)))
            : simplify.simplifyPreservingType(node);
    return userCalls(List.of(simple)) < calls
            && (unknownAs == RexUnknownAs.FALSE || simple.getType().equals(node.getType()))
        ? simple
        : node;
  }

  static long userCalls(List<RexNode> nodes) {
    return RexTrees.calls(nodes).stream()
        .filter(call -> call.getOperator() instanceof SqlUserDefinedFunction)
        .distinct()
        .count();
  }
}
