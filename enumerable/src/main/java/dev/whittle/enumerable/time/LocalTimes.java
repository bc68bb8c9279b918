package dev.whittle.enumerable.time;

import com.google.common.collect.Lists;
import dev.whittle.rex.RexTrees;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.calcite.avatica.util.TimeUnitRange;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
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
import org.apache.calcite.util.Util;

/**
 * Has a function see a TIMESTAMP WITH LOCAL TIME ZONE as the clocks of the connection's zone show
 * it. Calcite's see it in UTC.
 */
public record LocalTimes(RexBuilder rex) {
  private static final Pattern WITHOUT_ZONE = Pattern.compile("[\\d-]+( [\\d:.]+)?");

  /** Turns a literal of this type into a cast. Returns any other node as it is. */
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

  public static boolean isInstant(RelDataType type) {
    return type.getSqlTypeName() == SqlTypeName.TIMESTAMP_WITH_LOCAL_TIME_ZONE;
  }

  /** Restates a cast, or a function that is not known to hand its operands on. */
  RexNode call(RexCall call) {
    if (call.isA(Set.of(SqlKind.CAST, SqlKind.SAFE_CAST))) {
      return cast(call);
    }
    RexNode origin =
        call.getOperands().stream()
            .filter(operand -> isInstant(operand.getType()))
            .findFirst()
            .orElse(null);
    if (origin == null) {
      return call;
    }
    if (readsEpoch(call)) {
      return call.clone(
          call.getType(),
          Util.transform(
              call.getOperands(),
              operand ->
                  isInstant(operand.getType())
                      ? ClockFunction.call(
                          rex, retyped(operand, SqlTypeName.TIMESTAMP), "floor", operand, 1)
                      : operand));
    }
    if (countsTime(call)) {
      return call.clone(call.getType(), Util.transform(call.getOperands(), this::instant));
    }
    List<RexNode> local = call.getOperands().stream().map(this::local).toList();
    if (!isInstant(call.getType())) {
      return call.clone(call.getType(), local);
    }
    // On an instant, Calcite's converter has taken + and - for those of numbers.
    RexNode result =
        rex.makeCall(
            retyped(call, SqlTypeName.TIMESTAMP),
            switch (call.getKind()) {
              case PLUS -> SqlStdOperatorTable.DATETIME_PLUS;
              case MINUS -> SqlStdOperatorTable.MINUS_DATE;
              default -> call.getOperator();
            },
            isMonths(local.get(0)) ? Lists.reverse(local) : local);
    return ClockFunction.call(rex, call.getType(), "instantFrom", result, origin);
  }

  private static boolean readsEpoch(RexCall call) {
    return call.isA(SqlKind.EXTRACT)
        ? ((RexLiteral) call.getOperands().get(0)).getValue() == TimeUnitRange.EPOCH
        : call.getOperator().getName().startsWith("UNIX_");
  }

  /** Days and hours are added to the instant, and months to the local date. */
  private static boolean countsTime(RexCall call) {

    if (call.isA(Set.of(SqlKind.PLUS, SqlKind.MINUS))) {
      return !isMonths(call) && call.getOperands().stream().noneMatch(LocalTimes::isMonths);
    }
    return call.getOperator() instanceof SqlUserDefinedFunction;
  }

  private static boolean isMonths(RexNode node) {
    return SqlTypeName.YEAR_INTERVAL_TYPES.contains(node.getType().getSqlTypeName());
  }

  private RexNode cast(RexCall cast) {
    RexNode value = cast.getOperands().get(0);
    if (isInstant(cast.getType()) && isLocalText(value)) {
      return withType(
          cast, instant(RexTrees.cast(retyped(value, SqlTypeName.TIMESTAMP), value, rex)));
    }
    return isInstant(cast.getType()) && isLocal(value.getType())
        ? withType(cast, instant(value))
        : isInstant(value.getType()) && isLocal(cast.getType())
            ? withType(cast, local(value))
            : cast;
  }

  private RexNode withType(RexCall cast, RexNode value) {
    return value.getType().equals(cast.getType())
        ? value
        : RexTrees.cast(cast.getType(), value, rex);
  }

  /** Calcite's cast takes only a text that names its zone. */
  static boolean isLocalText(RexNode node) {
    return node instanceof RexLiteral literal
        && literal.getValue() instanceof NlsString text
        && WITHOUT_ZONE.matcher(text.getValue()).matches();
  }

  private static boolean isLocal(RelDataType type) {
    return Set.of(SqlTypeName.DATE, SqlTypeName.TIME, SqlTypeName.TIMESTAMP)
        .contains(type.getSqlTypeName());
  }

  private RexNode local(RexNode value) {
    return isInstant(value.getType())
        ? ClockFunction.call(rex, retyped(value, SqlTypeName.TIMESTAMP), "local", value)
        : value;
  }

  private RexNode instant(RexNode value) {
    if (!isLocal(value.getType())) {
      return value;
    }
    RexNode timestamp =
        SqlTypeUtil.isTimestamp(value.getType())
            ? value
            : RexTrees.cast(retyped(value, SqlTypeName.TIMESTAMP), value, rex);
    return ClockFunction.call(
        rex, retyped(value, SqlTypeName.TIMESTAMP_WITH_LOCAL_TIME_ZONE), "instant", timestamp);
  }

  private RelDataType retyped(RexNode value, SqlTypeName type) {
    RelDataTypeFactory types = rex.getTypeFactory();
    return types.createTypeWithNullability(
        types.createSqlType(type, SqlTypeName.MAX_DATETIME_PRECISION),
        value.getType().isNullable());
  }
}
