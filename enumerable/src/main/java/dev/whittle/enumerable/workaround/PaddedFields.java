package dev.whittle.enumerable.workaround;

import dev.whittle.rules.walk.Plans;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCorrelVariable;
import org.apache.calcite.rex.RexFieldAccess;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.validate.SqlQualified;
import org.apache.calcite.sql.validate.SqlValidatorScope;
import org.apache.calcite.sql2rel.SqlRexContext;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/**
 * Reads {@code t.s.f} as a field of the column {@code t.s}. Calcite types only a whole column by
 * the join that it comes through, and so misses that an outer join makes the field nullable.
 */
public final class PaddedFields {
  private PaddedFields() {}

  /** Returns null if the name is not that of a nested field. */
  public static @Nullable RexNode convert(
      SqlIdentifier name, SqlValidatorScope scope, SqlRexContext context) {
    SqlQualified qualified = name.names.size() < 3 ? null : scope.fullyQualify(name);
    if (qualified == null || qualified.suffix().size() < 2) {
      return null;
    }
    RexNode value =
        context.convertExpression(qualified.identifier.getComponent(0, qualified.prefixLength + 1));
    for (String field : Util.skip(qualified.suffix())) {
      value = context.getRexBuilder().makeFieldAccess(value, field, true);
    }
    return value;
  }

  /**
   * A sub-query in the condition of an outer join sees a struct as padded. Removing it gives the
   * struct its own type back, but not the reads of its fields, so a cast stands between.
   */
  public static RelNode keepInConditions(RelNode plan) {
    return Plans.everywhere(
        plan,
        rel ->
            rel instanceof Join join && join.getJoinType().isOuterJoin()
                ? join.accept(
                    Plans.onSubQueries(
                        query -> Plans.everywhere(query, inner -> inner.accept(new Casts(join)))))
                : rel);
  }

  private static final class Casts extends RexShuttle {
    private final Join join;

    Casts(Join join) {
      this.join = join;
    }

    @Override
    public RexNode visitFieldAccess(RexFieldAccess access) {
      if (access.getReferenceExpr() instanceof RexFieldAccess column
          && column.getReferenceExpr() instanceof RexCorrelVariable variable
          && join.getVariablesSet().contains(variable.id)
          && join.getInputs().stream()
              .noneMatch(
                  input ->
                      RelOptUtil.getFieldTypeList(input.getRowType()).contains(column.getType()))) {
        RexBuilder rex = join.getCluster().getRexBuilder();
        return rex.makeFieldAccess(
            rex.makeAbstractCast(column.getType(), column, false), access.getField().getIndex());
      }
      return super.visitFieldAccess(access);
    }
  }
}
