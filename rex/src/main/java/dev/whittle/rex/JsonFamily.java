package dev.whittle.rex;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.whittle.rex.runtime.JsonRead;
import dev.whittle.rex.runtime.JsonScan;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlJsonEmptyOrError;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;

/**
 * JSON_VALUE, JSON_QUERY, JSON_EXISTS and IS JSON, which share one {@link JsonScan}.
 *
 * <p>Each read keeps its call for the rows that the scan does not answer, so modes, defaults and
 * errors are the host's own.
 *
 * @param hasDecimals whether the host keeps fractions as decimals and sorts keys
 */
@API(status = API.Status.INTERNAL)
public record JsonFamily(boolean hasDecimals) implements CallFamily {
  private static final SqlOperator SCAN = new JavaFunction.Json();
  private static final Pattern SHAPE_TEST =
      Pattern.compile("IS (NOT )?JSON (VALUE|OBJECT|ARRAY|SCALAR)");

  /**
   * A call with only these clauses gives NULL, or FALSE, for a value that is missing, in either
   * mode.
   */
  private static final Set<String> QUIET_CLAUSES = Set.of("NULL", "FALSE", "WITHOUT_ARRAY");

  @Override
  public @Nullable Object kind(RexCall call) {
    return asRead(call) == null ? null : this;
  }

  @Override
  public RexNode step(List<RexCall> siblings, RexBuilder rex) {
    String spec =
        siblings.stream()
            .map(call -> String.valueOf(asRead(call)))
            .collect(joining(" ", "", hasDecimals ? " " + JsonScan.DECIMALS : ""));
    return rex.makeCall(SCAN, siblings.get(0).getOperands().get(0), rex.makeLiteral(spec));
  }

  @Override
  public RexNode read(RexCall sibling, int index, RexNode shared, RexBuilder rex) {
    RexCall answer = (RexCall) Siblings.item(shared, index, rex);
    RexNode value =
        switch (requireNonNull(asRead(sibling)).kind()) {
          // With arms of two types, a simplifier casts the CASE, and so cuts the host's answer.
          case TEXT, JSON -> answer.clone(sibling.getType(), answer.getOperands());
          case INT, LONG, DOUBLE -> RexTrees.cast(sibling.getType(), answer, rex);
          case BOOLEAN ->
              rex.makeCall(SqlStdOperatorTable.EQUALS, answer, word("true", answer, rex));
          case SHAPE -> testShape(sibling, answer, rex);
        };
    RexNode otherwise = defaultOf(sibling, rex);
    if (otherwise == null) {
      return Siblings.orAskHost(isQuiet(sibling) ? shared : answer, sibling, value, rex);
    }
    List<RexNode> arms =
        List.of(rex.makeCall(SqlStdOperatorTable.IS_NOT_NULL, answer), value, otherwise);
    return Siblings.orAskHost(
        shared, sibling, rex.makeCall(sibling.getType(), SqlStdOperatorTable.CASE, arms), rex);
  }

  /**
   * Returns what a JSON_VALUE with a DEFAULT gives where its path finds no scalar, or null if the
   * host must say. In lax mode that is empty, and otherwise an error.
   */
  private static @Nullable RexNode defaultOf(RexCall call, RexBuilder rex) {
    if (!call.getOperator().getName().equals("JSON_VALUE")
        || isQuiet(call)
        || clauses(call).anyMatch("ERROR"::equals)) {
      return null;
    }
    List<RexNode> operands = call.getOperands();
    boolean isLax = Siblings.literalText(call, 1).matches("(?is)\\s*lax\\s.*");
    int clause =
        operands.indexOf(
            rex.makeFlag(isLax ? SqlJsonEmptyOrError.EMPTY : SqlJsonEmptyOrError.ERROR));
    RexLiteral written = clause < 0 ? null : (RexLiteral) operands.get(clause - 1);
    RelDataType type = call.getType();
    if (written == null || written.getValue() instanceof Enum) {
      return rex.makeNullLiteral(type);
    }
    // Hosts convert and cut other defaults in their own ways.
    boolean fits =
        SqlTypeUtil.isCharacter(written.getType())
            ? SqlTypeUtil.isCharacter(type)
                && written.getType().getPrecision() <= requireNonNull(asRead(call)).limit()
            : written.getType().getSqlTypeName() == type.getSqlTypeName()
                && type.getSqlTypeName() != SqlTypeName.DOUBLE;
    return fits ? RexTrees.cast(type, written, rex) : null;
  }

  /**
   * Returns whether a call is a JSON_VALUE or a JSON_QUERY that gives text, never fails, and gives
   * NULL for NULL.
   */
  public static boolean cannotFail(RexCall call) {
    JsonRead read = asRead(call);
    return read != null
        && isQuiet(call)
        && (read.kind() == JsonRead.Kind.TEXT || read.kind() == JsonRead.Kind.JSON);
  }

  private static RexNode testShape(RexCall sibling, RexNode shape, RexBuilder rex) {
    Matcher test = SHAPE_TEST.matcher(sibling.getOperator().getName());
    boolean negated = test.matches() && test.group(1) != null;
    return !test.matches() || test.group(2).equals("VALUE")
        ? rex.makeCall(
            negated ? SqlStdOperatorTable.IS_NULL : SqlStdOperatorTable.IS_NOT_NULL, shape)
        : rex.makeCall(
            negated ? SqlStdOperatorTable.IS_NOT_TRUE : SqlStdOperatorTable.IS_TRUE,
            rex.makeCall(
                SqlStdOperatorTable.EQUALS,
                shape,
                word(test.group(2).toLowerCase(Locale.ROOT), shape, rex)));
  }

  private static RexNode word(String word, RexNode like, RexBuilder rex) {
    return rex.makeLiteral(
        word,
        rex.getTypeFactory().createTypeWithNullability(like.getType(), false),
        /* allowCast= */ true);
  }

  private static @Nullable JsonRead asRead(RexCall call) {
    String name = Siblings.builtInOnText(call);
    if (!name.contains("JSON")) {
      return null;
    }
    if (SHAPE_TEST.matcher(name).matches()) {
      return new JsonRead(JsonRead.Kind.SHAPE, Integer.MAX_VALUE, "$");
    }
    SqlTypeName type = call.getType().getSqlTypeName();
    JsonRead.Kind kind =
        switch (name) {
          case "JSON_VALUE" -> valueKind(type);
          case "JSON_QUERY" ->
              type == SqlTypeName.VARCHAR && clauses(call).anyMatch("WITHOUT_ARRAY"::equals)
                  ? JsonRead.Kind.JSON
                  : null;
          case "JSON_EXISTS" -> JsonRead.Kind.SHAPE;
          default -> null;
        };
    if (kind == null
        || !(call.getOperands().get(1) instanceof RexLiteral literal)
        || !SqlTypeUtil.isCharacter(literal.getType())) {
      return null;
    }
    String path =
        requireNonNull(literal.getValueAs(String.class))
            .replaceFirst("(?i)^\\s*(lax|strict)\\s+", "");
    int limit =
        type == SqlTypeName.VARCHAR && call.getType().getPrecision() >= 0
            ? call.getType().getPrecision()
            : Integer.MAX_VALUE;
    return JsonRead.steps(path) == null ? null : new JsonRead(kind, limit, path);
  }

  private static JsonRead.@Nullable Kind valueKind(SqlTypeName type) {
    return switch (type) {
      case VARCHAR -> JsonRead.Kind.TEXT;
      case INTEGER -> JsonRead.Kind.INT;
      case BIGINT -> JsonRead.Kind.LONG;
      case DOUBLE -> JsonRead.Kind.DOUBLE;
      case BOOLEAN -> JsonRead.Kind.BOOLEAN;
      default -> null;
    };
  }

  private static boolean isQuiet(RexCall call) {
    return clauses(call).allMatch(QUIET_CLAUSES::contains);
  }

  /** Returns the behaviours that a call names, without the words ON EMPTY and ON ERROR. */
  private static Stream<String> clauses(RexCall call) {
    return call.getOperands().stream()
        .skip(2)
        .map(operand -> ((RexLiteral) operand).getValue())
        .filter(value -> !(value instanceof SqlJsonEmptyOrError))
        .map(value -> value instanceof Enum<?> symbol ? symbol.name() : "DEFAULT");
  }
}
