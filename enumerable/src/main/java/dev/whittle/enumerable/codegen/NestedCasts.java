package dev.whittle.enumerable.codegen;

import static java.util.Objects.requireNonNull;

import dev.whittle.enumerable.runtime.Elements;
import dev.whittle.rex.Expr;
import dev.whittle.rex.ExprBuilder;
import dev.whittle.rex.ExprGraph;
import dev.whittle.rex.path.FieldPath;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.calcite.adapter.enumerable.EnumUtils;
import org.apache.calcite.linq4j.tree.Expression;
import org.apache.calcite.linq4j.tree.Expressions;
import org.apache.calcite.linq4j.tree.ParameterExpression;
import org.apache.calcite.linq4j.tree.Primitive;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.util.BuiltInMethod;
import org.jspecify.annotations.Nullable;

/**
 * Writes a cast of structs, or of arrays and maps of them, as casts of their leaves. Calcite has no
 * code for one.
 */
record NestedCasts(Translator translator, ExprGraph graph) {
  static boolean isNeeded(Expr call) {
    return call.kind() == SqlKind.CAST
        && holdsStruct(call.type())
        && holdsStruct(call.operands().get(0).type());
  }

  private static boolean holdsStruct(@Nullable RelDataType type) {
    return type != null
        && (type.isStruct()
            || holdsStruct(type.getComponentType())
            || holdsStruct(type.getValueType()));
  }

  Value cast(Value value, RelDataType from, RelDataType to, Block block) {
    if (translator.differsOnlyInNulls(from, to)) {
      return value;
    }
    if (!FieldPath.isNested(to)) {
      RelDataTypeFactory types = translator.types();
      Expr cast =
          new ExprBuilder(graph, translator.rexBuilder())
              .call(
                  types.createTypeWithNullability(to, true),
                  SqlStdOperatorTable.CAST,
                  List.of(graph.column(types.createTypeWithNullability(from, true))));
      return translator.call(cast, List.of(value), block);
    }
    ParameterExpression result =
        block.variable(
            "cast",
            to.isStruct() ? Object[].class : to.getKeyType() != null ? Map.class : List.class);
    block.when(
        Expressions.not(value.isNull()),
        known -> {
          Expression whole = known.let("whole", Expressions.convert_(value.boxed(), Object.class));
          known.assign(
              result,
              to.isStruct() ? struct(whole, from, to, known) : collection(whole, from, to, known));
        });
    return Value.of(block.let("value", result));
  }

  private Expression struct(Expression whole, RelDataType from, RelDataType to, Block block) {
    List<Expression> fields = new ArrayList<>();
    for (RelDataTypeField field : from.getFieldList()) {
      Expression part =
          Expressions.call(
              Elements.class,
              "field",
              whole,
              Expressions.constant(field.getIndex()),
              Expressions.constant(field.getName()));
      fields.add(
          part(part, field.getType(), to.getFieldList().get(field.getIndex()).getType(), block));
    }
    return Expressions.newArrayInit(Object.class, fields);
  }

  private Expression collection(Expression whole, RelDataType from, RelDataType to, Block block) {
    boolean isMap = to.getKeyType() != null;
    Expression result =
        block.let("parts", Expressions.new_(isMap ? LinkedHashMap.class : ArrayList.class));
    Expression elements = block.let("elements", Expressions.call(Elements.class, "of", whole));
    block.loop(
        Expressions.call(elements, "hasNext"),
        each -> {
          Expression next =
              each.let(
                  "next",
                  Expressions.convert_(
                      Expressions.call(elements, "next"), isMap ? Map.Entry.class : Object.class));
          each.run(
              isMap
                  ? Expressions.call(
                      result,
                      BuiltInMethod.MAP_PUT.method,
                      part(
                          Expressions.call(next, "getKey"),
                          requireNonNull(from.getKeyType()),
                          requireNonNull(to.getKeyType()),
                          each),
                      part(
                          Expressions.call(next, "getValue"),
                          requireNonNull(from.getValueType()),
                          requireNonNull(to.getValueType()),
                          each))
                  : Expressions.call(
                      result,
                      BuiltInMethod.COLLECTION_ADD.method,
                      part(
                          next,
                          requireNonNull(from.getComponentType()),
                          requireNonNull(to.getComponentType()),
                          each)));
        });
    return result;
  }

  private Expression part(Expression object, RelDataType from, RelDataType to, Block block) {
    block.grow(2);
    Expression typed =
        EnumUtils.convert(
            block.let("object", object),
            from.isStruct() ? Object.class : Primitive.box(translator.notNullJavaType(from)));
    return block.let(
        "part",
        Expressions.convert_(
            cast(Value.of(block.let("typed", typed)), from, to, block).boxed(), Object.class));
  }
}
