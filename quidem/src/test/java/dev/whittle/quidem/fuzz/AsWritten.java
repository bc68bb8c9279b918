package dev.whittle.quidem.fuzz;

import java.util.List;
import java.util.Set;
import org.apache.calcite.adapter.enumerable.CallImplementor;
import org.apache.calcite.adapter.enumerable.EnumerableRules;
import org.apache.calcite.plan.RelOptPlanner;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelHomogeneousShuttle;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.metadata.DefaultRelMetadataProvider;
import org.apache.calcite.rel.rules.CoreRules;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexLambda;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexSubQuery;
import org.apache.calcite.schema.FunctionParameter;
import org.apache.calcite.schema.ImplementableFunction;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.ReturnTypes;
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

  /** Plans as stock does, but keeps the total row of a ROLLUP over no rows. */
  static final Program WITH_TOTALS =
      Programs.sequence(
          Programs.subQuery(DefaultRelMetadataProvider.INSTANCE),
          Programs.hep(
              List.of(CoreRules.AGGREGATE_GROUPING_SETS_TO_UNION),
              true,
              DefaultRelMetadataProvider.INSTANCE),
          UNSIMPLIFIED);

  private static final Set<SqlKind> LOGIC = Set.of(SqlKind.CASE, SqlKind.AND, SqlKind.OR);

  private int hidden;

  private static RelNode implement(RelOptPlanner planner, RelNode rel, RelTraitSet traits) {
    List.copyOf(planner.getRules()).forEach(planner::removeRule);
    EnumerableRules.rules().forEach(planner::addRule);
    planner.removeRule(EnumerableRules.ENUMERABLE_MERGE_JOIN_RULE);
    planner.addRule(CoreRules.PROJECT_TO_LOGICAL_PROJECT_AND_WINDOW);
    planner.addRule(CoreRules.AGGREGATE_EXPAND_DISTINCT_AGGREGATES);
    planner.addRule(CoreRules.AGGREGATE_REDUCE_FUNCTIONS);
    planner.setRoot(planner.changeTraits(rel, traits));
    return planner.findBestExp();
  }

  /** Calcite simplifies once more as it writes code, so each operand of logic is hidden from it. */
  @Override
  public RelNode visit(RelNode rel) {
    RexBuilder rex = rel.getCluster().getRexBuilder();
    return super.visit(rel)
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

  private RexNode hide(RexNode operand, RexBuilder rex) {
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

  /** Gives its operand. */
  private static final class Identity implements ImplementableFunction {
    @Override
    public List<FunctionParameter> getParameters() {
      return List.of();
    }

    @Override
    public CallImplementor getImplementor() {
      return (translator, call, nulls) -> translator.translateList(call.operands, nulls).get(0);
    }
  }
}
