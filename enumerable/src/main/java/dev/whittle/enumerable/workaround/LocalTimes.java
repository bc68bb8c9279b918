package dev.whittle.enumerable.workaround;

import dev.whittle.rex.RexTrees;
import dev.whittle.rules.walk.Plans;
import java.util.List;
import java.util.Set;
import org.apache.calcite.avatica.util.TimeUnitRange;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apiguardian.api.API;

/**
 * Has EXTRACT, FLOOR, CEIL and comparisons see a TIMESTAMP WITH LOCAL TIME ZONE in the session's
 * zone, as a cast does. Calcite's see it in UTC.
 */
@API(status = API.Status.INTERNAL)
public final class LocalTimes {
  private LocalTimes() {}

  public static RelNode mend(RelNode plan) {
    RexBuilder rex = plan.getCluster().getRexBuilder();
    RexShuttle shuttle =
        RexTrees.onCalls(
            call ->
                call.getOperands().stream().anyMatch(LocalTimes::isInstant)
                    ? mend(call, rex)
                    : call);
    return Plans.everywhere(
        plan,
        rel ->
            rel instanceof Project || rel instanceof Filter || rel instanceof Join
                ? rel.accept(shuttle)
                : rel);
  }

  private static boolean isInstant(RexNode node) {
    return node.getType().getSqlTypeName() == SqlTypeName.TIMESTAMP_WITH_LOCAL_TIME_ZONE;
  }

  private static RexNode mend(RexCall call, RexBuilder rex) {
    List<RexNode> local =
        call.getOperands().stream()
            .map(
                operand -> isInstant(operand) ? cast(operand, SqlTypeName.TIMESTAMP, rex) : operand)
            .toList();
    if (call.isA(SqlKind.EXTRACT)
        && ((RexLiteral) call.getOperands().get(0)).getValue() != TimeUnitRange.EPOCH) {
      return call.clone(call.getType(), local);
    }
    if (call.isA(Set.of(SqlKind.FLOOR, SqlKind.CEIL))) {
      return RexTrees.cast(call.getType(), call.clone(local.get(0).getType(), local), rex);
    }
    return !call.isA(SqlKind.BINARY_COMPARISON)
            || call.getOperands().stream().allMatch(LocalTimes::isInstant)
        ? call
        : call.clone(
            call.getType(),
            call.getOperands().stream()
                .map(
                    operand ->
                        SqlTypeUtil.isDatetime(operand.getType()) && !isInstant(operand)
                            ? cast(operand, SqlTypeName.TIMESTAMP_WITH_LOCAL_TIME_ZONE, rex)
                            : operand)
                .toList());
  }

  private static RexNode cast(RexNode value, SqlTypeName type, RexBuilder rex) {
    RelDataTypeFactory types = rex.getTypeFactory();
    return RexTrees.cast(
        types.createTypeWithNullability(
            types.createSqlType(type, SqlTypeName.MAX_DATETIME_PRECISION),
            value.getType().isNullable()),
        value,
        rex);
  }
}
