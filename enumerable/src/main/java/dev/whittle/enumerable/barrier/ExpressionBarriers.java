package dev.whittle.enumerable.barrier;

import dev.whittle.rex.ExprGraph;
import dev.whittle.rex.RexTrees;
import dev.whittle.rex.Stability;
import dev.whittle.rex.path.FieldPath;
import dev.whittle.rules.host.Joins;
import dev.whittle.rules.walk.Plans;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.plan.Strong;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Calc;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.rules.ReduceExpressionsRule;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexFieldAccess;
import org.apache.calcite.rex.RexLambda;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.sql.validate.SqlUserDefinedFunction;
import org.apache.calcite.util.ImmutableBitSet;

/**
 * Keeps Calcite's simplifier away from the logic around user functions.
 *
 * <p>The simplifier reorders AND and OR, which can take a call out from behind its guard. It also
 * rewrites one expression differently in a filter and in a projection, which makes one call look
 * like two. Expressions of built-in functions are left to it, as a source may want them pushed.
 */
public final class ExpressionBarriers {
  private static final Set<SqlKind> LOGIC =
      Set.of(SqlKind.AND, SqlKind.OR, SqlKind.NOT, SqlKind.CASE, SqlKind.COALESCE);

  private ExpressionBarriers() {}

  /** Protects expressions throughout a logical plan. */
  static RelNode protect(RelNode plan) {
    RexShuttle subQueries = Plans.onSubQueries(query -> protect(Barrier.protect(query)));
    return Plans.bottomUp(
        plan,
        rel ->
            protectOne(
                rel.getConvention() == Convention.NONE && !(rel instanceof Calc)
                    ? rel.accept(subQueries)
                    : rel));
  }

  static RelNode protectOne(RelNode rel) {
    if (rel.getConvention() != Convention.NONE) {
      return rel;
    }
    NeedlessCalls needless = new NeedlessCalls(rel.getCluster().getRexBuilder());
    Wrapper wrapper = new Wrapper(rel.getCluster().getRexBuilder());
    RexNode written =
        rel instanceof Filter filter
            ? filter.getCondition()
            : rel instanceof Join join ? join.getCondition() : null;
    if (written == null) {
      return rel instanceof Project ? rel.accept(needless).accept(wrapper) : rel;
    }
    RexNode open = hidePaddedFields(needless.inCondition(written), rel);
    RexNode condition = wrapper.conjuncts(open, false);
    if (rel instanceof Filter filter && !condition.equals(open)) {
      condition = showRejectedNulls(open, condition, filter);
    }
    return condition.equals(written) ? rel : withCondition(rel, condition);
  }

  /** A barrier hides that a test rejects padded rows, which stock then never makes. */
  private static RexNode showRejectedNulls(RexNode open, RexNode hidden, Filter filter) {
    List<Integer> padded =
        RelOptUtil.InputFinder.bits(open).asList().stream()
            .filter(column -> isPaddedBelow(filter, column))
            .filter(column -> !Strong.isNotTrue(hidden, ImmutableBitSet.of(List.of(column))))
            .toList();
    if (padded.isEmpty() || Stability.of(open) != Stability.STABLE) {
      return hidden;
    }
    RexBuilder rex = filter.getCluster().getRexBuilder();
    RexNode simple =
        RexTrees.simplified(
            open.accept(RexTrees.onCalls(ReduceExpressionsRule::pushPredicateIntoCase)), rex);
    List<RexNode> terms = new ArrayList<>();
    for (int column : padded) {
      if (Strong.isNotTrue(simple, ImmutableBitSet.of(List.of(column)))) {
        terms.add(
            rex.makeCall(
                SqlStdOperatorTable.IS_NOT_NULL, rex.makeInputRef(filter.getInput(), column)));
      }
    }
    terms.add(hidden);
    return terms.size() == 1 ? hidden : rex.makeCall(SqlStdOperatorTable.AND, terms);
  }

  /**
   * A test of a field rejects no padded row in Calcite's eyes, but one of its leaf does. The outer
   * join would then become an inner one, and a test that may fail would run below it.
   */
  private static RexNode hidePaddedFields(RexNode condition, RelNode owner) {
    List<RelNode> inputs = owner.getInputs();
    ExprGraph graph = new ExprGraph();
    if (inputs.stream().noneMatch(Plans::hasNested)
        || graph
            .read(
                condition,
                inputs.stream()
                    .flatMap(input -> graph.columns(input.getRowType()).stream())
                    .toList())
            .cannotFail()) {
      return condition;
    }
    return condition.accept(
        new RexShuttle() {
          @Override
          public RexNode visitCall(RexCall call) {
            return Barriers.hides(call) ? call : super.visitCall(call);
          }

          @Override
          public RexNode visitFieldAccess(RexFieldAccess access) {
            FieldPath path = FieldPath.of(access);
            return path != null && isPaddedBelow(owner, path.column())
                ? BarrierFunction.around(access, Set.of(), owner.getCluster().getRexBuilder())
                : access;
          }
        });
  }

  /** Returns whether an outer join below may have padded a column that an operator reads. */
  private static boolean isPaddedBelow(RelNode reader, int column) {
    int width = reader.getInput(0).getRowType().getFieldCount();
    RelNode input = reader.getInput(column < width ? 0 : 1);
    int index = column < width ? column : column - width;
    if (input instanceof Project project) {
      FieldPath path = FieldPath.of(project.getProjects().get(index));
      return path != null && isPaddedBelow(project, path.column());
    }
    return (input instanceof Join join
            && Joins.pads(join, index < join.getLeft().getRowType().getFieldCount() ? 0 : 1))
        || ((input instanceof Join || input instanceof Filter) && isPaddedBelow(input, index));
  }

  /** Copies a Filter or a Join, which take no cast around a condition and no AND inside an AND. */
  static RelNode withCondition(RelNode rel, RexNode condition) {
    RexBuilder rex = rel.getCluster().getRexBuilder();
    RexNode flat =
        RexUtil.flatten(rex, RexUtil.removeNullabilityCast(rex.getTypeFactory(), condition));
    return rel instanceof Join join
        ? Joins.on(join, flat)
        : ((Filter) rel).copy(rel.getTraitSet(), rel.getInput(0), flat);
  }

  /** Gives the operators of a plan their expressions back. */
  public static RelNode open(RelNode plan) {
    return open(plan, (operand, type) -> operand);
  }

  /**
   * As {@link #open}, but an operand that was folded to a constant is cast to its old type. The
   * simplifier asserts that a nullable {@code a + b} has a nullable operand.
   */
  public static RelNode openForSimplifier(RelNode plan) {
    RexBuilder rex = plan.getCluster().getRexBuilder();
    return open(
        plan,
        (operand, type) ->
            type.isNullable() && !operand.getType().isNullable()
                ? rex.makeAbstractCast(type, operand, false)
                : operand);
  }

  private static RelNode open(RelNode plan, BiFunction<RexNode, RelDataType, RexNode> fit) {
    RexShuttle opener =
        RexTrees.onCalls(
            call ->
                call.getOperator() instanceof BarrierFunction function
                    ? function.open(call.getOperands(), fit)
                    : call);
    return Plans.bottomUp(plan, rel -> rel.accept(opener));
  }

  static boolean callsUserFunction(RexNode node) {
    return node instanceof RexCall call
        && (call.getOperator() instanceof SqlUserDefinedFunction
            || call.getOperands().stream().anyMatch(ExpressionBarriers::callsUserFunction));
  }

  /** Puts a barrier around the logic that holds a user function, or is an argument of one. */
  private static final class Wrapper extends RexShuttle {
    private final RexBuilder rexBuilder;
    private int enclosingFunctions;

    Wrapper(RexBuilder rexBuilder) {
      this.rexBuilder = rexBuilder;
    }

    /** Conjuncts stay apart, so that each can be pushed down or become a join key. */
    RexNode conjuncts(RexNode condition, boolean guardsCall) {
      if (!(condition instanceof RexCall and) || !and.isA(SqlKind.AND)) {
        return guardsCall && movesToTheEnd(condition)
            ? BarrierFunction.around(condition, Set.of(), rexBuilder)
            : condition.accept(this);
      }
      List<RexNode> terms = new ArrayList<>(and.getOperands());
      boolean callFollows = guardsCall;
      for (int i = terms.size() - 1; i >= 0; i--) {
        terms.set(i, conjuncts(terms.get(i), callFollows));
        callFollows |= callsUserFunction(and.getOperands().get(i));
      }
      return and.clone(and.getType(), terms);
    }

    /** The simplifier puts a NOT after the other conjuncts, unless it can invert a comparison. */
    private static boolean movesToTheEnd(RexNode conjunct) {
      return conjunct instanceof RexCall not
          && not.isA(SqlKind.NOT)
          && !not.getOperands().get(0).isA(SqlKind.BINARY_COMPARISON)
          && RexUtil.SubQueryFinder.find(not) == null;
    }

    /** Finds the user calls that run whenever {@code node} does. */
    private static void collectCertain(RexNode node, Set<RexNode> calls) {
      if (!(node instanceof RexCall call) || call.getOperands().isEmpty()) {
        return;
      }
      if (call.getOperator() instanceof SqlUserDefinedFunction
          && Stability.of(call) == Stability.STABLE) {
        calls.add(call);
      } else {
        int certain = LOGIC.contains(call.getKind()) ? 1 : call.getOperands().size();
        call.getOperands().subList(0, certain).forEach(operand -> collectCertain(operand, calls));
      }
    }

    @Override
    public RexNode visitCall(RexCall call) {
      if (call.getOperator() instanceof BarrierFunction) {
        return call;
      }
      boolean isLogic =
          LOGIC.contains(call.getKind())
              || (enclosingFunctions > 0
                  && SqlTypeUtil.isBoolean(call.getType())
                  && !(call.getOperator() instanceof SqlUserDefinedFunction)
                  && FieldPath.readBy(call) == null);
      if (isLogic && (enclosingFunctions > 0 || callsUserFunction(call))) {
        Set<RexNode> certain = new HashSet<>();
        collectCertain(call, certain);
        return super.visitCall(BarrierFunction.around(call, certain, rexBuilder));
      }
      int step = call.getOperator() instanceof SqlUserDefinedFunction ? 1 : 0;
      enclosingFunctions += step;
      RexNode visited = super.visitCall(call);
      enclosingFunctions -= step;
      return visited;
    }

    @Override
    public RexNode visitLambda(RexLambda lambda) {
      return lambda;
    }
  }
}
