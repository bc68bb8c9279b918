package dev.whittle.enumerable.workaround;

import com.google.common.collect.Lists;
import dev.whittle.rex.RexTrees;
import dev.whittle.rules.walk.Plans;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.calcite.avatica.util.TimeUnitRange;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.sql.SqlBasicTypeNameSpec;
import org.apache.calcite.sql.SqlDataTypeSpec;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlTimestampLiteral;
import org.apache.calcite.sql.SqlTypeNameSpec;
import org.apache.calcite.sql.SqlUnknownLiteral;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.sql.validate.SqlUserDefinedFunction;
import org.apache.calcite.util.NlsString;
import org.apiguardian.api.API;

/**
 * Has literals, comparisons and the functions of the calendar see a TIMESTAMP WITH LOCAL TIME ZONE
 * in the session's zone, as a cast does. Calcite's see it in UTC.
 */
@API(status = API.Status.INTERNAL)
public final class LocalTimes {
  private static final Set<String> CALENDAR_FUNCTIONS =
      Set.of(
          "FLOOR",
          "CEIL",
          "DATE_TRUNC",
          "DATETIME_TRUNC",
          "TIMESTAMP_TRUNC",
          "LAST_DAY",
          "DAYNAME",
          "MONTHNAME",
          "FORMAT_DATE",
          "FORMAT_DATETIME",
          "FORMAT_TIME",
          "FORMAT_TIMESTAMP",
          "TO_CHAR");

  private static final Pattern WITHOUT_ZONE = Pattern.compile("[\\d-]+( [\\d:.]+)?");

  private LocalTimes() {}

  /** Returns any node but a literal of this type as it is. */
  public static SqlNode rewrite(SqlNode node) {
    if (!(node instanceof SqlUnknownLiteral literal)
        || !literal.tag.equals("TIMESTAMP WITH LOCAL TIME ZONE")) {
      return node;
    }
    SqlParserPos position = node.getParserPosition();
    SqlTimestampLiteral local = (SqlTimestampLiteral) literal.resolve(SqlTypeName.TIMESTAMP);
    SqlTypeNameSpec type =
        new SqlBasicTypeNameSpec(
            SqlTypeName.TIMESTAMP_WITH_LOCAL_TIME_ZONE, local.getPrec(), position);
    return SqlStdOperatorTable.CAST.createCall(
        position, local, new SqlDataTypeSpec(type, position));
  }

  public static RelNode mend(RelNode plan) {
    RexBuilder rex = plan.getCluster().getRexBuilder();
    RexShuttle shuttle =
        RexTrees.onCalls(
            call ->
                call.getOperands().stream().anyMatch(LocalTimes::isInstant)
                    ? mend(call, rex)
                    : isLocalText(call)
                        ? call.clone(
                            call.getType(),
                            List.of(cast(call.getOperands().get(0), SqlTypeName.TIMESTAMP, rex)))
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

  /** Calcite's cast takes only a text that names its zone. */
  private static boolean isLocalText(RexCall call) {
    return call.isA(SqlKind.CAST)
        && isInstant(call)
        && call.getOperands().get(0) instanceof RexLiteral literal
        && literal.getValue() instanceof NlsString text
        && WITHOUT_ZONE.matcher(text.getValue()).matches();
  }

  private static RexNode mend(RexCall call, RexBuilder rex) {
    if (readsCalendar(call)) {
      List<RexNode> local =
          call.getOperands().stream()
              .map(
                  operand ->
                      isInstant(operand) ? cast(operand, SqlTypeName.TIMESTAMP, rex) : operand)
              .toList();
      return isInstant(call)
          ? RexTrees.cast(call.getType(), onTimestamps(call, local, rex), rex)
          : call.clone(call.getType(), local);
    }
    if (!call.isA(SqlKind.BINARY_COMPARISON) && !call.isA(SqlKind.MINUS)) {
      return call;
    }
    List<RexNode> instants =
        call.getOperands().stream()
            .map(
                operand ->
                    SqlTypeUtil.isDatetime(operand.getType()) && !isInstant(operand)
                        ? cast(operand, SqlTypeName.TIMESTAMP_WITH_LOCAL_TIME_ZONE, rex)
                        : operand)
            .toList();
    return instants.equals(call.getOperands()) ? call : call.clone(call.getType(), instants);
  }

  /** On an instant, Calcite's converter has taken + and - for those of numbers. */
  private static RexNode onTimestamps(RexCall call, List<RexNode> operands, RexBuilder rex) {
    return rex.makeCall(
        retyped(call, SqlTypeName.TIMESTAMP, rex),
        switch (call.getKind()) {
          case PLUS -> SqlStdOperatorTable.DATETIME_PLUS;
          case MINUS -> SqlStdOperatorTable.MINUS_DATE;
          default -> call.getOperator();
        },
        isMonths(operands.get(0)) ? Lists.reverse(operands) : operands);
  }

  /** Days and hours are added to the instant, and months to the local date. */
  private static boolean readsCalendar(RexCall call) {
    if (call.isA(SqlKind.EXTRACT)) {
      return ((RexLiteral) call.getOperands().get(0)).getValue() != TimeUnitRange.EPOCH;
    }
    if (call.isA(Set.of(SqlKind.PLUS, SqlKind.MINUS))) {
      return isMonths(call) || call.getOperands().stream().anyMatch(LocalTimes::isMonths);
    }
    return !(call.getOperator() instanceof SqlUserDefinedFunction)
        && CALENDAR_FUNCTIONS.contains(call.getOperator().getName());
  }

  private static boolean isMonths(RexNode node) {
    return SqlTypeName.YEAR_INTERVAL_TYPES.contains(node.getType().getSqlTypeName());
  }

  private static RexNode cast(RexNode value, SqlTypeName type, RexBuilder rex) {
    return RexTrees.cast(retyped(value, type, rex), value, rex);
  }

  private static RelDataType retyped(RexNode value, SqlTypeName type, RexBuilder rex) {
    RelDataTypeFactory types = rex.getTypeFactory();
    return types.createTypeWithNullability(
        types.createSqlType(type, SqlTypeName.MAX_DATETIME_PRECISION),
        value.getType().isNullable());
  }
}
