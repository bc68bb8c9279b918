package dev.whittle.enumerable.time;

import static java.util.Objects.requireNonNull;

import com.google.common.math.LongMath;
import dev.whittle.enumerable.runtime.Clock;
import dev.whittle.rex.RexTrees;
import dev.whittle.rex.path.FieldPath;
import dev.whittle.rules.scan.ExactTable;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.calcite.avatica.util.TimeUnit;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexDynamicParam;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.runtime.CalciteException;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeFamily;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.sql2rel.SqlRexContext;
import org.apache.calcite.util.TimestampString;
import org.jspecify.annotations.Nullable;

/**
 * Timestamps finer than a millisecond. Under {@link ExactTable.FineUnits} one is a count of
 * <i>ticks</i>, the unit of its precision, so keys and sorts are exact as they are.
 *
 * <p>A function gets the whole milliseconds, and the rest is dropped or added again as it means.
 * One that is not known here fails on a value that has a rest.
 */
public record FineTimes(RexBuilder rex, LocalTimes local) {
  private static final int MILLIS = SqlTypeName.MAX_DATETIME_PRECISION;

  /** Their results do not depend on the rest. */
  private static final Set<String> ROUND_DOWN =
      Set.of(
          "EXTRACT",
          "FLOOR",
          "DATE",
          "DATE_TRUNC",
          "DATETIME_TRUNC",
          "TIMESTAMP_TRUNC",
          "LAST_DAY",
          "DAYNAME",
          "MONTHNAME",
          "FORMAT_DATE",
          "UNIX_SECONDS",
          "UNIX_MILLIS",
          "UNIX_MICROS");

  public static boolean areExact(RelDataTypeFactory types) {
    return types.getTypeSystem() instanceof ExactTable.FineUnits;
  }

  long ticksPerMilli(RelDataType type) {
    boolean isTimestamp = SqlTypeUtil.isTimestamp(type) || LocalTimes.isInstant(type);
    return isTimestamp && areExact(rex.getTypeFactory())
        ? LongMath.pow(10, Math.max(0, type.getPrecision() - MILLIS))
        : 1;
  }

  private boolean isFine(RexNode node) {
    return ticksPerMilli(node.getType()) > 1;
  }

  /** Restates a cast, or a function that is not known to hand its operands on. */
  RexNode call(RexCall call) {
    if (FieldPath.isNested(call.getType())) {
      throw new CalciteException(
          "Times inside an array, a map or a struct cannot be converted to "
              + call.getType()
              + ". Cast each where it is put in",
          null);
    }
    RexNode value = call.getOperands().stream().filter(this::isFine).findFirst().orElse(null);
    if (value == null && !isFine(call)) {
      return local.call(call);
    }
    if (call.isA(Set.of(SqlKind.CAST, SqlKind.SAFE_CAST))) {
      return cast(call, call.getOperands().get(0));
    }
    String name = call.getOperator().getName();
    long perMilli = ticksPerMilli(call.getType());
    if (value != null && isFine(call) && call.isA(Set.of(SqlKind.PLUS, SqlKind.MINUS))) {
      return timestamp(call.getType(), onMillis(call, "floor"), rest(value, perMilli));
    }
    long wanted =
        name.equals("UNIX_MICROS")
            ? 1_000
            : call.getOperands().stream().mapToLong(FineTimes::unitsPerMilli).max().orElse(1);
    if (value != null && !isFine(call) && wanted > 1 && ROUND_DOWN.contains(name)) {
      return rex.makeCall(
          call.getType(),
          SqlStdOperatorTable.PLUS,
          List.of(onMillis(call, "floor"), rest(value, wanted)));
    }
    RexNode result =
        onMillis(
            call,
            wanted > 1
                ? "exact"
                : name.equals("CEIL") ? "ceil" : ROUND_DOWN.contains(name) ? "floor" : "exact");
    return isFine(call) ? timestamp(call.getType(), result, 0) : result;
  }

  private static long unitsPerMilli(RexNode unit) {
    String name =
        unit instanceof RexLiteral literal && literal.getValue() instanceof Enum<?> symbol
            ? symbol.name()
            : "";
    return name.equals("MICROSECOND") ? 1_000 : name.equals("NANOSECOND") ? 1_000_000 : 1;
  }

  private RexNode onMillis(RexCall call, String rounding) {
    return local.call(
        call.clone(
            coarse(call.getType()),
            call.getOperands().stream()
                .map(operand -> millis(operand, rounding, call.getOperator().getName()))
                .toList()));
  }

  private RexNode cast(RexCall cast, RexNode value) {
    RelDataType type = cast.getType();
    if (SqlTypeUtil.isCharacter(value.getType())) {
      RexNode text =
          value instanceof RexLiteral literal && !literal.isNull()
              ? rex.makeLiteral(Clock.cut(requireNonNull(literal.getValueAs(String.class))))
              : ClockFunction.call(rex, value.getType(), "cut", value);
      return timestamp(
          type,
          local.call(cast.clone(coarse(type), List.of(text))),
          number("finerDigits", value, type.getPrecision() - MILLIS));
    }
    if (SqlTypeUtil.isCharacter(type)) {
      RelDataType text =
          rex.getTypeFactory()
              .createTypeWithNullability(
                  rex.getTypeFactory().createSqlType(SqlTypeName.VARCHAR), type.isNullable());
      RexNode fraction = number("rest", ticks(value), 1_000 * ticksPerMilli(value.getType()));
      RexNode whole = onMillis(cast.clone(text, cast.getOperands()), "floor");
      return RexTrees.cast(
          type,
          ClockFunction.call(
              rex, text, "withFraction", whole, fraction, value.getType().getPrecision()),
          rex);
    }
    RexNode coarse = onMillis(cast, "floor");
    return isFine(cast)
        ? timestamp(type, coarse, isFine(value) ? rest(value, ticksPerMilli(type)) : 0)
        : coarse;
  }

  /** Makes an operand of a comparison an instant if {@code common} is one, in its own precision. */
  RexNode toZoneOf(RelDataType common, RexNode value) {
    if (value.getType().getSqlTypeName() == common.getSqlTypeName()) {
      return value;
    }
    RelDataTypeFactory types = rex.getTypeFactory();
    RelDataType type =
        types.createSqlType(
            common.getSqlTypeName(), Math.max(MILLIS, value.getType().getPrecision()));
    return call(
        (RexCall)
            RexTrees.cast(
                types.createTypeWithNullability(type, value.getType().isNullable()), value, rex));
  }

  /** Compares ticks, as a constant must be a number for a table to skip rows by it. */
  RexNode comparison(RexCall call) {
    List<RexNode> operands = call.getOperands();
    long finest =
        operands.stream()
            .mapToLong(operand -> ticksPerMilli(operand.getType()))
            .max()
            .orElseThrow();
    boolean isReady =
        operands.stream()
            .allMatch(operand -> ticksPerMilli(operand.getType()) == finest && !isMade(operand));
    return finest == 1 || isReady
        ? call
        : call.clone(
            call.getType(), operands.stream().map(operand -> ticks(operand, finest)).toList());
  }

  RexNode literal(RexLiteral literal) {
    if (!isFine(literal) || literal.isNull()) {
      return literal;
    }
    String text = requireNonNull(literal.getValueAs(TimestampString.class)).toString();
    long millis =
        new TimestampString(
                Clock.cut(text).replaceFirst("(\\.\\d*?)0+$", "$1").replaceFirst("\\.$", ""))
            .getMillisSinceEpoch();
    long ticks =
        Clock.ticks(
            millis,
            ticksPerMilli(literal.getType()),
            Clock.finerDigits(text, literal.getType().getPrecision() - MILLIS));
    return ClockFunction.call(rex, literal.getType(), "checked", ticks);
  }

  /** The driver binds such a parameter to milliseconds with a fraction. */
  RexNode parameter(RexDynamicParam parameter) {
    if (!isFine(parameter)) {
      return parameter;
    }
    RelDataTypeFactory types = rex.getTypeFactory();
    RexNode millis =
        rex.makeDynamicParam(
            types.createTypeWithNullability(types.createSqlType(SqlTypeName.DECIMAL, 25, 6), true),
            parameter.getIndex());
    return ClockFunction.call(
        rex,
        parameter.getType(),
        "checked",
        number("ofMillis", millis, ticksPerMilli(parameter.getType())));
  }

  /**
   * Converts TIMESTAMPDIFF of fine timestamps, in a unit of a fixed length. Returns null for any
   * other call.
   */
  public static @Nullable RexNode convert(SqlCall call, SqlRexContext context) {
    if (!areExact(context.getTypeFactory())
        || !call.getOperator().equals(SqlStdOperatorTable.TIMESTAMP_DIFF)) {
      return null;
    }
    RexBuilder rex = context.getRexBuilder();
    FineTimes fine = new FineTimes(rex, new LocalTimes(rex));
    TimeUnit unit = context.getValidator().validateTimeFrame(call.operand(0)).unit();
    RexNode from = context.convertExpression(call.operand(1));
    RexNode to = context.convertExpression(call.operand(2));
    RelDataType finer =
        (fine.ticksPerMilli(from.getType()) > fine.ticksPerMilli(to.getType()) ? from : to)
            .getType();
    if (unit == null || unit.yearMonth || fine.ticksPerMilli(finer) == 1) {
      return null;
    }
    List<RexNode> ends =
        Stream.of(to, from)
            .map(
                end ->
                    fine.ticks(
                        rex.makeCast(
                            rex.getTypeFactory()
                                .createTypeWithNullability(finer, end.getType().isNullable()),
                            end)))
            .toList();
    BigDecimal ticksPerUnit =
        unit.multiplier.multiply(BigDecimal.valueOf(fine.ticksPerMilli(finer)));
    boolean divides = ticksPerUnit.compareTo(BigDecimal.ONE) >= 0;
    return rex.makeCast(
        context.getValidator().getValidatedNodeType(call),
        rex.makeCall(
            divides ? SqlStdOperatorTable.DIVIDE : SqlStdOperatorTable.MULTIPLY,
            rex.makeCall(SqlStdOperatorTable.MINUS, ends),
            rex.makeBigintLiteral(
                BigDecimal.valueOf(
                    (divides
                            ? ticksPerUnit
                            : BigDecimal.ONE.divide(ticksPerUnit, MathContext.DECIMAL64))
                        .longValue()))));
  }

  private RexNode timestamp(RelDataType type, RexNode millis, Object rest) {
    return ClockFunction.call(
        rex, type, "checked", number("ticks", millis, ticksPerMilli(type), rest));
  }

  private RexNode millis(RexNode value, String rounding, String function) {
    long perMilli = ticksPerMilli(value.getType());
    return perMilli == 1
        ? value
        : rounding.equals("exact")
            ? ClockFunction.call(
                rex, coarse(value.getType()), rounding, ticks(value), perMilli, function)
            : ClockFunction.call(rex, coarse(value.getType()), rounding, ticks(value), perMilli);
  }

  /** Returns the part of a value past its millisecond, in units of which that has so many. */
  private RexNode rest(RexNode value, long unitsPerMilli) {
    long own = ticksPerMilli(value.getType());
    return number(
        "floor", number("ticks", number("rest", ticks(value), own), unitsPerMilli, 0), own);
  }

  RexNode ticks(RexNode value, long perMilli) {
    if (value instanceof RexLiteral interval && SqlTypeUtil.isInterval(value.getType())) {
      if (interval.getType().getFamily() == SqlTypeFamily.INTERVAL_YEAR_MONTH) {
        throw new CalciteException(
            "Months cannot bound timestamps finer than a millisecond. Use days, or cast to TIMESTAMP(3)",
            null);
      }
      return rex.makeBigintLiteral(
          BigDecimal.valueOf(requireNonNull(interval.getValueAs(Long.class)) * perMilli));
    }
    long factor = perMilli / ticksPerMilli(value.getType());
    return factor == 1 ? ticks(value) : number("ticks", value, factor, 0);
  }

  RexNode ticks(RexNode value) {
    return isMade(value)
        ? ((RexCall) value).getOperands().get(0)
        : rex.makeCall(bigint(value.getType()), SqlStdOperatorTable.REINTERPRET, List.of(value));
  }

  private static boolean isMade(RexNode value) {
    return value instanceof RexCall call
        && call.getOperator() instanceof ClockFunction function
        && function.isDynamicFunction();
  }

  private RexNode number(String function, Object... operands) {
    return ClockFunction.call(
        rex, rex.getTypeFactory().createSqlType(SqlTypeName.BIGINT), function, operands);
  }

  RelDataType bigint(RelDataType like) {
    return rex.getTypeFactory()
        .createTypeWithNullability(
            rex.getTypeFactory().createSqlType(SqlTypeName.BIGINT), like.isNullable());
  }

  /** Returns a type as a table holds it that has only milliseconds. */
  public RelDataType coarse(RelDataType type) {
    RelDataTypeFactory types = rex.getTypeFactory();
    List<RelDataType> parts = Times.parts(type).stream().map(this::coarse).toList();
    if (ticksPerMilli(type) == 1 && parts.equals(Times.parts(type))) {
      return type;
    }
    return types.createTypeWithNullability(
        type.isStruct()
            ? types.createStructType(type.getStructKind(), parts, type.getFieldNames())
            : parts.isEmpty()
                ? types.createSqlType(type.getSqlTypeName(), MILLIS)
                : parts.size() == 1
                    ? types.createArrayType(parts.get(0), -1)
                    : types.createMapType(parts.get(0), parts.get(1)),
        type.isNullable());
  }
}
