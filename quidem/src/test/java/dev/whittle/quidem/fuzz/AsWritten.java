package dev.whittle.quidem.fuzz;

import com.google.common.collect.ImmutableList;
import dev.whittle.quidem.Traced;
import java.util.List;
import java.util.Set;
import org.apache.calcite.adapter.enumerable.CallImplementor;
import org.apache.calcite.adapter.enumerable.EnumerableRules;
import org.apache.calcite.linq4j.tree.Expression;
import org.apache.calcite.linq4j.tree.Expressions;
import org.apache.calcite.plan.RelOptPlanner;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelHomogeneousShuttle;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.logical.LogicalAsofJoin;
import org.apache.calcite.rel.metadata.DefaultRelMetadataProvider;
import org.apache.calcite.rel.rules.CoreRules;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLambda;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexSubQuery;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.schema.FunctionParameter;
import org.apache.calcite.schema.ImplementableFunction;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.ReturnTypes;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.sql.validate.SqlUserDefinedFunction;
import org.apache.calcite.tools.Program;
import org.apache.calcite.tools.Programs;

/**
 * Has stock Calcite run a plan as it is written, with only the rules that it needs. This shows
 * which calls and errors belong to a query, where stock's planner happens to spare them.
 */
final class AsWritten extends RelHomogeneousShuttle {
  static final Program PROGRAM =
      Programs.sequence(
          (planner, rel, traits, views, lattices) -> rel.accept(new AsWritten()),
          Programs.subQuery(DefaultRelMetadataProvider.INSTANCE),
          (planner, rel, traits, views, lattices) -> implement(planner, rel, traits),
          Programs.hep(
              List.of(
                  EnumerableRules.ENUMERABLE_FILTER_TO_CALC_RULE,
                  EnumerableRules.ENUMERABLE_PROJECT_TO_CALC_RULE),
              true,
              DefaultRelMetadataProvider.INSTANCE));

  /** Plans as stock does, but with logic that its simplifier cannot see into. */
  static final Program UNSIMPLIFIED =
      Programs.sequence(
          (planner, rel, traits, views, lattices) -> rel.accept(new AsWritten()),
          Programs.standard());

  private static final Set<SqlKind> LOGIC = Set.of(SqlKind.CASE, SqlKind.AND, SqlKind.OR);

  private int hidden;

  /** Leaves a planner the rules that it needs to find a plan, and none that moves a call. */
  static void dropOptionalRules(RelOptPlanner planner) {
    List.copyOf(planner.getRules()).forEach(planner::removeRule);
    EnumerableRules.rules().forEach(planner::addRule);
    planner.removeRule(EnumerableRules.ENUMERABLE_MERGE_JOIN_RULE);
    planner.addRule(CoreRules.PROJECT_TO_LOGICAL_PROJECT_AND_WINDOW);
    planner.addRule(CoreRules.AGGREGATE_EXPAND_DISTINCT_AGGREGATES);
    planner.addRule(CoreRules.AGGREGATE_REDUCE_FUNCTIONS);
  }

  private static RelNode implement(RelOptPlanner planner, RelNode rel, RelTraitSet traits) {
    dropOptionalRules(planner);
    planner.setRoot(planner.changeTraits(rel, traits));
    return planner.findBestExp();
  }

  /** Calcite simplifies once more as it writes code, so each operand of logic is hidden from it. */
  @Override
  public RelNode visit(RelNode rel) {
    RexBuilder rex = rel.getCluster().getRexBuilder();
    return Totals.keep(super.visit(rel))
        .accept(
            new RexShuttle() {
              @Override
              public RexNode visitCall(RexCall original) {
                RexCall call = (RexCall) super.visitCall(original);
                return call.isA(LOGIC)
                    ? call.clone(call.type, call.operands.stream().map(e -> hide(e, rex)).toList())
                    : call;
              }

              @Override
              public RexNode visitSubQuery(RexSubQuery query) {
                return ((RexSubQuery) super.visitSubQuery(query))
                    .clone(query.rel.accept(AsWritten.this));
              }

              @Override
              public RexNode visitLambda(RexLambda lambda) {
                return lambda;
              }
            });
  }

  /** Stock's ASOF join takes the farthest candidate of the generated {@code left >= right}. */
  @Override
  public RelNode visit(LogicalAsofJoin original) {
    LogicalAsofJoin join = (LogicalAsofJoin) super.visit(original);
    return LogicalAsofJoin.create(
        join.getLeft(),
        join.getRight(),
        join.getHints(),
        join.getCondition(),
        RexUtil.invert(join.getCluster().getRexBuilder(), (RexCall) join.getMatchCondition()),
        join.getJoinType(),
        ImmutableList.of());
  }

  private RexNode hide(RexNode operand, RexBuilder rex) {
    // A join key must be seen. A nested loop would skip one input if the other is empty.
    if (operand instanceof RexCall equality
        && equality.isA(Set.of(SqlKind.EQUALS, SqlKind.IS_NOT_DISTINCT_FROM))
        && equality.operands.stream().allMatch(RexInputRef.class::isInstance)) {
      return operand;
    }
    return rex.makeCall(
        new SqlUserDefinedFunction(
            new SqlIdentifier("SAME" + hidden++, SqlParserPos.ZERO),
            SqlKind.OTHER_FUNCTION,
            ReturnTypes.ARG0,
            (binding, returnType, operandTypes) -> {},
            null,
            new Identity()),
        operand);
  }

  /** Gives its operand. A condition goes through a method, or the Java would be simplified. */
  private static final class Identity implements ImplementableFunction {
    @Override
    public List<FunctionParameter> getParameters() {
      return List.of();
    }

    @Override
    public CallImplementor getImplementor() {
      return (translator, call, nulls) -> {
        if (!SqlTypeUtil.isBoolean(call.type)) {
          return translator.translateList(call.operands, nulls).get(0);
        }
        Expression condition = translator.translateList(call.operands).get(0);
        return nulls.handle(Expressions.call(Traced.class, "same", Expressions.box(condition)));
      };
    }
  }
}
