package dev.whittle.enumerable.codegen;

import static org.apache.calcite.sql.fun.SqlStdOperatorTable.CHECKED_DIVIDE;
import static org.apache.calcite.sql.fun.SqlStdOperatorTable.CHECKED_MINUS;
import static org.apache.calcite.sql.fun.SqlStdOperatorTable.CHECKED_MULTIPLY;
import static org.apache.calcite.sql.fun.SqlStdOperatorTable.CHECKED_PLUS;
import static org.apache.calcite.sql.fun.SqlStdOperatorTable.DIVIDE;
import static org.apache.calcite.sql.fun.SqlStdOperatorTable.EQUALS;
import static org.apache.calcite.sql.fun.SqlStdOperatorTable.GREATER_THAN;
import static org.apache.calcite.sql.fun.SqlStdOperatorTable.GREATER_THAN_OR_EQUAL;
import static org.apache.calcite.sql.fun.SqlStdOperatorTable.LESS_THAN;
import static org.apache.calcite.sql.fun.SqlStdOperatorTable.LESS_THAN_OR_EQUAL;
import static org.apache.calcite.sql.fun.SqlStdOperatorTable.MINUS;
import static org.apache.calcite.sql.fun.SqlStdOperatorTable.MOD;
import static org.apache.calcite.sql.fun.SqlStdOperatorTable.MULTIPLY;
import static org.apache.calcite.sql.fun.SqlStdOperatorTable.NOT_EQUALS;
import static org.apache.calcite.sql.fun.SqlStdOperatorTable.PLUS;
import static org.apache.calcite.sql.fun.SqlStdOperatorTable.UNARY_MINUS;

import com.google.common.collect.Sets;
import dev.whittle.enumerable.runtime.Timestamps;
import dev.whittle.rex.Expr;
import dev.whittle.rex.RexWriter;
import dev.whittle.rex.Stability;
import dev.whittle.rex.path.FieldPath;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Date;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.calcite.adapter.enumerable.EnumerableRelImplementor;
import org.apache.calcite.adapter.enumerable.RexToLixTranslator;
import org.apache.calcite.adapter.enumerable.RexToLixTranslator.InputGetter;
import org.apache.calcite.adapter.java.JavaTypeFactory;
import org.apache.calcite.linq4j.tree.BlockBuilder;
import org.apache.calcite.linq4j.tree.Expression;
import org.apache.calcite.linq4j.tree.Expressions;
import org.apache.calcite.linq4j.tree.ParameterExpression;
import org.apache.calcite.linq4j.tree.Primitive;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexFieldAccess;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.Pair;
import org.jspecify.annotations.Nullable;

/**
 * Has Calcite write the Java for one call at a time, on operands that are already computed. So
 * every function means what it does in Calcite, while we decide what runs when.
 */
public final class Translator {
  /** Operators that give NULL exactly if an operand is NULL. */
  private static final Set<SqlOperator> STRICT = Sets.newIdentityHashSet();

  static {
    STRICT.addAll(List.of(EQUALS, NOT_EQUALS, LESS_THAN, LESS_THAN_OR_EQUAL));
    STRICT.addAll(List.of(GREATER_THAN, GREATER_THAN_OR_EQUAL));
    STRICT.addAll(List.of(PLUS, MINUS, MULTIPLY, DIVIDE, MOD, UNARY_MINUS));
    STRICT.addAll(List.of(CHECKED_PLUS, CHECKED_MINUS, CHECKED_MULTIPLY, CHECKED_DIVIDE));
  }

  private final EnumerableRelImplementor implementor;
  private final JavaTypeFactory types;

  public Translator(EnumerableRelImplementor implementor) {
    this.implementor = implementor;
    this.types = implementor.getTypeFactory();
  }

  public JavaTypeFactory types() {
    return types;
  }

  public RexBuilder rexBuilder() {
    return implementor.getRexBuilder();
  }

  /** Returns the Java type in which Calcite's functions take a value. */
  public Type javaType(RelDataType type) {
    Type java = types.getJavaClass(SqlTypeUtil.isDatetime(type) ? types.toSql(type) : type);
    return java instanceof Class ? java : Object[].class;
  }

  /** As {@link #javaType}, for a value that is known not to be NULL. */
  public Type notNullJavaType(RelDataType type) {
    Type java = javaType(type);
    return java.equals(Void.class) ? Object.class : Primitive.unbox(java);
  }

  public RelDataType notNull(RelDataType type) {
    return types.createTypeWithNullability(types.toSql(type), false);
  }

  /** Returns a translator whose input references stand for {@code inputs}. */
  public RexToLixTranslator over(BlockBuilder builder, List<Expression> inputs) {
    return over(builder, (unused, index, storageType) -> inputs.get(index));
  }

  private RexToLixTranslator over(BlockBuilder builder, InputGetter inputs) {
    return RexToLixTranslator.forAggregation(types, builder, inputs, implementor.getConformance())
        .setCorrelates(implementor::getCorrelVariableGetter);
  }

  /** Computes a node that has no operands of ours, such as a literal or a field of a row. */
  public Value leaf(RexNode node, InputGetter inputs, Block block) {
    if (node instanceof RexLiteral literal && literal.isNull()) {
      return new Value(Value.NULL, Value.TRUE);
    }
    Expression java =
        block.splice(true, builder -> over(builder, inputs).translateList(List.of(node)).get(0));
    Value value = Value.of(block.let("value", java));
    return node instanceof RexLiteral ? new Value(value.java(), Value.FALSE) : value;
  }

  /** Returns whether Calcite must see an operand as written, rather than as a variable. */
  static boolean staysInline(Expr operand) {
    return operand.template() instanceof RexLiteral || operand.kind() == SqlKind.LAMBDA;
  }

  /** Computes a call or field access. {@code operands} holds null for those that stay inline. */
  Value call(Expr call, List<@Nullable Value> operands, Block block) {

    Value first = operands.isEmpty() ? null : operands.get(0);
    if (call.kind() == SqlKind.FIELD_ACCESS
        && RexLiteral.isNullLiteral(call.operands().get(0).template())) {
      return new Value(Value.NULL, Value.TRUE);
    }
    if (first != null && keepsNestedValue(call)) {
      return first;
    }
    if (first != null && isWideningCast(call)) {
      Value widened =
          unlessNull(
              List.of(first),
              notNullJavaType(call.type()),
              block,
              inner ->
                  Expressions.convert_(first.as(operandType(call)), notNullJavaType(call.type())));
      // As in Calcite, whose rules rely on it, a NULL that is cast to NOT NULL gives 0.
      boolean dropsNull = call.operands().get(0).type().isNullable() && !call.type().isNullable();
      return dropsNull ? Value.of(widened.java()) : widened;
    }
    if (isStrictOnPrimitives(call)) {
      RexCall template = (RexCall) call.template();
      return unlessNull(
          operands.stream().filter(Objects::nonNull).toList(),
          notNullJavaType(call.type()),
          block,
          inner ->
              translate(
                  call,
                  operands,
                  true,
                  nodes -> template.clone(notNull(call.type()), nodes),
                  inner));
    }
    if (first != null && isTextToTimestamp(call)) {
      return unlessNull(List.of(first), long.class, block, inner -> timestamp(call, first, inner));
    }
    return callCalcite(call, operands, block);
  }

  private Value callCalcite(Expr call, List<@Nullable Value> operands, Block block) {
    Supplier<Expression> java =
        () -> translate(call, operands, false, nodes -> withOperands(call, nodes), block);
    boolean isRandom =
        call.template() instanceof RexCall rex
            && rex.getOperator().isDynamicFunction()
            && Stability.of(rex.getOperator()) == Stability.VOLATILE;
    return Value.of(block.let("value", isRandom ? block.withOwnGenerator(java) : java.get()));
  }

  private static boolean isTextToTimestamp(Expr call) {
    return call.kind() == SqlKind.CAST
        && call.operands().size() == 1
        && call.type().getSqlTypeName() == SqlTypeName.TIMESTAMP
        && SqlTypeUtil.isCharacter(call.operands().get(0).type());
  }

  private Expression timestamp(Expr cast, Value text, Block block) {
    Expression plain = Expressions.call(Timestamps.class, "parsePlain", text.as(String.class));
    Expression millis = block.variable("millis", long.class, plain);
    block.when(
        Expressions.equal(millis, Expressions.field(null, Timestamps.class, "OTHER")),
        other -> other.assign(millis, callCalcite(cast, List.of(text), other).as(long.class)));
    return millis;
  }

  /** Lets a NULL through a call whose operand was typed NOT NULL and yet can hold one. */
  private RexNode withOperands(Expr call, List<RexNode> operands) {
    boolean meetsNull = false;
    for (int i = 0; i < operands.size(); i++) {
      meetsNull |= !operands.get(i).getType().equals(call.operands().get(i).type());
    }
    return meetsNull
            && Primitive.is(javaType(call.type()))
            && call.template() instanceof RexCall rex
        ? rex.clone(nullable(call.type()), operands)
        : RexWriter.withOperands(call, operands);
  }

  private RelDataType nullable(RelDataType type) {
    return types.createTypeWithNullability(types.toSql(type), true);
  }

  private Expression translate(
      Expr call,
      List<@Nullable Value> operands,
      boolean notNull,
      Function<List<RexNode>, RexNode> maker,
      Block block) {
    List<RexNode> nodes = new ArrayList<>();
    List<Expression> inputs = new ArrayList<>();
    for (int i = 0; i < operands.size(); i++) {
      Value operand = operands.get(i);
      // A padded struct may be typed with other nullable fields than the access was written for.
      RelDataType type =
          call.template() instanceof RexFieldAccess access
              ? access.getReferenceExpr().getType()
              : call.operands().get(i).type();
      if (operand == null) {
        nodes.add(call.operands().get(i).template());
      } else {
        if (operand.mayBeNull() && Primitive.is(javaType(type))) {
          type = nullable(type);
        }
        nodes.add(new RexInputRef(inputs.size(), notNull ? notNull(type) : type));
        Expression java = notNull ? operand.as(notNullJavaType(type)) : asOperand(operand, type);
        inputs.add(java instanceof ParameterExpression ? java : block.let("operand", java));
      }
    }
    RexNode node = maker.apply(nodes);
    // Calcite's Java for a function of a bare NULL compiles only once its dead arm is gone.
    boolean optimize = !inputs.isEmpty() || nodes.stream().anyMatch(RexLiteral::isNullLiteral);
    return block.splice(
        optimize, builder -> over(builder, inputs).translateList(List.of(node)).get(0));
  }

  /** Returns a value in the form that Calcite's generators expect for its type. */
  Expression asOperand(Value value, RelDataType type) {
    Type expected = javaType(type);
    boolean isNumber =
        Primitive.ofBoxOr(expected) != null
            && !expected.equals(Void.class)
            && !value.java().type.equals(Date.class);
    return isNumber || value.isNull().equals(Value.TRUE) ? value.as(expected) : value.boxed();
  }

  /** Computes a primitive where no operand is NULL. Calcite would box it. */
  private static Value unlessNull(
      List<Value> operands, Type type, Block block, Function<Block, Expression> compute) {
    List<Expression> nulls = operands.stream().filter(Value::mayBeNull).map(Value::isNull).toList();
    if (nulls.isEmpty()) {
      return Value.of(block.let("value", compute.apply(block)));
    }
    Expression isNull = block.let("isNull", Expressions.foldOr(nulls));
    ParameterExpression result = block.variable("result", type);
    block.when(Expressions.not(isNull), inner -> inner.assign(result, compute.apply(inner)));
    return new Value(block.let("value", result), isNull);
  }

  private boolean isStrictOnPrimitives(Expr call) {
    return call.template() instanceof RexCall rex
        && STRICT.contains(rex.getOperator())
        && isPlainPrimitive(call.type())
        && call.operands().stream()
            .allMatch(e -> isPlainPrimitive(e.type()) && !RexLiteral.isNullLiteral(e.template()));
  }

  /** Not the small integers, whose overflow Calcite checks only if they are NOT NULL. */
  private static boolean isPlainPrimitive(RelDataType type) {
    return switch (type.getSqlTypeName()) {
      case BOOLEAN, INTEGER, BIGINT, REAL, FLOAT, DOUBLE, DATE, TIMESTAMP -> true;
      default -> false;
    };
  }

  /**
   * Returns whether a cast changes only the nullability of a struct or a collection. Calcite's
   * rules add these for an outer join, and its generator fails on one if the value holds a struct.
   */
  private boolean keepsNestedValue(Expr call) {
    return call.kind() == SqlKind.CAST
        && FieldPath.isNested(call.type())
        && differsOnlyInNulls(call.operands().get(0).type(), call.type());
  }

  boolean differsOnlyInNulls(@Nullable RelDataType from, @Nullable RelDataType to) {
    if (from == null || to == null) {
      return from == null && to == null;
    }
    if (SqlTypeUtil.isCollection(from) || SqlTypeUtil.isMap(from)) {
      return from.getSqlTypeName() == to.getSqlTypeName()
          && differsOnlyInNulls(from.getComponentType(), to.getComponentType())
          && differsOnlyInNulls(from.getKeyType(), to.getKeyType())
          && differsOnlyInNulls(from.getValueType(), to.getValueType());
    }
    if (!from.isStruct() || !to.isStruct()) {
      return SqlTypeUtil.equalSansNullability(types, from, to);
    }
    return from.getFieldCount() == to.getFieldCount()
        && Pair.zip(from.getFieldList(), to.getFieldList()).stream()
            .allMatch(fields -> differsOnlyInNulls(fields.left.getType(), fields.right.getType()));
  }

  /** Returns whether a cast to a number can neither fail nor round. */
  private boolean isWideningCast(Expr call) {
    if (call.kind() != SqlKind.CAST || call.operands().size() != 1) {
      return false;
    }
    RelDataType from = call.operands().get(0).type();
    if (!SqlTypeUtil.isIntType(from)) {
      return false;
    }
    Primitive source = Primitive.of(notNullJavaType(from));
    Primitive target = Primitive.of(notNullJavaType(call.type()));
    return source != null
        && target != null
        && (SqlTypeUtil.isIntType(call.type()) || target == Primitive.DOUBLE)
        && target.assignableFrom(source);
  }

  private Type operandType(Expr call) {
    return notNullJavaType(call.operands().get(0).type());
  }
}
