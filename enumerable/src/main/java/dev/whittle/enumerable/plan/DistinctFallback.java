package dev.whittle.enumerable.plan;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.plan.RelOptPlanner;
import org.apache.calcite.plan.RelOptSchema;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.logical.LogicalAggregate;
import org.apache.calcite.rel.rules.CoreRules;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.tools.RelBuilder;
import org.jspecify.annotations.Nullable;

/** Calcite's rule for DISTINCT aggregates, for those that we do not expand. */
final class DistinctFallback {
  private DistinctFallback() {}

  /** Replaces the rule, if the planner has it, with one for only the {@code wanted} aggregates. */
  static void install(RelOptPlanner planner, Predicate<Aggregate> wanted) {
    if (planner.removeRule(CoreRules.AGGREGATE_EXPAND_DISTINCT_AGGREGATES)) {
      planner.addRule(
          CoreRules.AGGREGATE_EXPAND_DISTINCT_AGGREGATES
              .config
              .withOperandSupplier(
                  b -> b.operand(LogicalAggregate.class).predicate(wanted).anyInputs())
              .withRelBuilderFactory(ZeroForNull::new)
              .toRule());
    }
  }

  /**
   * The rule hands a COUNT on through MIN, which is NULL for no rows, and casts it to NOT NULL.
   * Calcite's generator reads that NULL as 0, but ours lets it through, so the plan must say it.
   */
  private static final class ZeroForNull extends RelBuilder {
    ZeroForNull(RelOptCluster cluster, @Nullable RelOptSchema schema) {
      super(null, cluster, schema);
    }

    @Override
    public RelBuilder convert(RelDataType row, boolean rename) {
      List<RexNode> columns = new ArrayList<>();
      for (RexNode column : fields()) {
        RelDataType type = row.getFieldList().get(columns.size()).getType();
        columns.add(
            column.getType().isNullable() && !type.isNullable() && SqlTypeUtil.isNumeric(type)
                ? call(SqlStdOperatorTable.COALESCE, column, getRexBuilder().makeZeroLiteral(type))
                : column);
      }
      project(columns);
      return super.convert(row, rename);
    }
  }
}
