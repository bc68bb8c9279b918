package dev.whittle.enumerable.codegen;

import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.calcite.adapter.enumerable.EnumUtils;
import org.apache.calcite.adapter.enumerable.JavaRowFormat;
import org.apache.calcite.adapter.enumerable.PhysType;
import org.apache.calcite.linq4j.tree.Expression;
import org.apache.calcite.linq4j.tree.Expressions;
import org.apache.calcite.linq4j.tree.ParameterExpression;
import org.apache.calcite.linq4j.tree.Primitive;

/** Writes the methods that make an operator's rows, however wide. */
public final class OutputRow {
  private final GeneratedClass owner;
  private final PhysType physType;

  public OutputRow(GeneratedClass owner, PhysType physType) {
    this.owner = owner;
    this.physType = physType;
  }

  /** Returns a value as the object that field {@code index} holds. */
  public Expression field(int index, Value value) {
    Class<?> type = physType.fieldClass(index);
    boolean isScalar = Primitive.ofBoxOr(type) != null && !type.equals(Void.class);
    if (java.util.Date.class.isAssignableFrom(type)) {
      return value.as(type);
    }
    if (!isScalar || Primitive.box(value.java().type).equals(Primitive.box(type))) {
      return value.boxed();
    }
    return value.as(Primitive.box(type));
  }

  public Expression newArray() {
    int width = physType.getRowType().getFieldCount();
    return Expressions.newArrayBounds(Object.class, 1, Expressions.constant(width));
  }

  /**
   * Declares a method that makes a row, and returns a call of it.
   *
   * @param blank a new array with the fields that {@code fields} does not set
   */
  public Expression row(
      List<ParameterExpression> params,
      Expression blank,
      Map<Integer, Function<Block, Expression>> fields) {
    return owner.function(
        "row",
        params,
        block -> {
          Function<Block, Expression> only = fields.get(0);
          Expression row =
              physType.getFormat() == JavaRowFormat.SCALAR && only != null
                  ? only.apply(block)
                  : record(array(params, blank, fields, block));
          return block.variable("row", Object.class, Expressions.box(row));
        });
  }

  /** Adds the code that fills an array with fields, and returns the array. */
  public Expression array(
      List<ParameterExpression> params,
      Expression blank,
      Map<Integer, Function<Block, Expression>> fields,
      Block block) {
    ParameterExpression array = block.let("fields", blank);
    List<Consumer<Block>> steps = new ArrayList<>();
    fields.forEach(
        (index, field) -> steps.add(part -> part.assign(element(array, index), field.apply(part))));
    List<ParameterExpression> withArray = new ArrayList<>(params);
    withArray.add(array);
    owner.sequence(block, withArray, steps);
    return array;
  }

  private Expression record(Expression array) {
    if (physType.getFormat() == JavaRowFormat.ARRAY) {
      return array;
    }
    if (physType.getFormat() == JavaRowFormat.SCALAR) {
      return element(array, 0);
    }
    List<Expression> fields = new ArrayList<>();
    for (int i = 0; i < physType.getRowType().getFieldCount(); i++) {
      Type type = physType.fieldClass(i);
      fields.add(
          EnumUtils.convert(Expressions.convert_(element(array, i), Primitive.box(type)), type));
    }
    return physType.record(fields);
  }

  private static Expression element(Expression array, int index) {
    return Expressions.arrayIndex(array, Expressions.constant(index));
  }

  /** Returns an object as the Java type of its row. */
  public static Expression typed(Expression untyped, Type rowType) {
    return rowType instanceof Class
        ? EnumUtils.convert(untyped, rowType)
        : Expressions.convert_(untyped, rowType);
  }
}
