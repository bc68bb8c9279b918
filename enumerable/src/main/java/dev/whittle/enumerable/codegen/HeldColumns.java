package dev.whittle.enumerable.codegen;

import java.lang.reflect.Method;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.calcite.linq4j.tree.Expression;
import org.apache.calcite.linq4j.tree.Expressions;
import org.apache.calcite.linq4j.tree.ParameterExpression;
import org.apache.calcite.linq4j.tree.Primitive;
import org.apache.calcite.linq4j.tree.Types;
import org.apache.calcite.rel.type.RelDataType;
import org.jspecify.annotations.Nullable;

/**
 * Values for many rows, as an array for each column. A new element is NULL, and an empty {@link
 * Cell}.
 */
public final class HeldColumns {
  private final GeneratedClass owner;
  private final Translator translator;
  private final List<ParameterExpression> arrays = new ArrayList<>();
  private final List<ParameterExpression> fillFlags = new ArrayList<>();

  public HeldColumns(GeneratedClass owner, Translator translator) {
    this.owner = owner;
    this.translator = translator;
  }

  /** One array of values, and for a nullable primitive one of flags. */
  public static final class Column {
    private final Expression values;
    private final @Nullable Expression isSet;

    private Column(Expression values, @Nullable Expression isSet) {
      this.values = values;
      this.isSet = isSet;
    }

    public boolean isPrimitive() {
      return Primitive.is(elementType());
    }

    private Type elementType() {
      return Types.toClass(values.type).getComponentType();
    }

    public void store(Expression row, Value value, Block block) {
      Expression element = Expressions.arrayIndex(values, row);
      if (isSet != null) {
        block.assign(Expressions.arrayIndex(isSet, row), Expressions.not(value.isNull()));
      }
      block.when(
          isSet != null ? Expressions.not(value.isNull()) : Value.TRUE,
          known -> known.assign(element, value.as(elementType())));
    }

    public Value load(Expression row, Block block) {
      Expression java = block.let("held", Expressions.arrayIndex(values, row));
      return isSet == null
          ? Value.of(java)
          : new Value(
              java, block.let("isNull", Expressions.not(Expressions.arrayIndex(isSet, row))));
    }
  }

  public Column column(RelDataType type) {
    // A struct may be an array, a list or a user's object.
    Class<?> java =
        type.isStruct() ? Object.class : Types.toClass(translator.notNullJavaType(type));
    return new Column(
        array(java), java.isPrimitive() && type.isNullable() ? array(boolean.class) : null);
  }

  /**
   * Returns a maker of cells that share one lazily filled column. It takes the number of the row.
   */
  public Function<Expression, Cell> cells(RelDataType type) {
    Column column = column(translator.types().createTypeWithNullability(type, true));
    ParameterExpression isFilled = array(boolean.class);
    fillFlags.add(isFilled);
    return row ->
        new Cell() {
          @Override
          public Expression isEmpty() {
            return Expressions.not(Expressions.arrayIndex(isFilled, row));
          }

          @Override
          public void store(Value value, Block block) {
            column.store(row, value, block);
            block.assign(Expressions.arrayIndex(isFilled, row), Value.TRUE);
          }

          @Override
          public Value load(Block block) {
            return column.load(row, block);
          }
        };
  }

  private ParameterExpression array(Class<?> element) {
    ParameterExpression array = owner.field("column", element.arrayType());
    arrays.add(array);
    return array;
  }

  /**
   * Adds the code that makes new arrays. Like the next two, it comes after all columns are known.
   */
  public void allocate(ParameterExpression capacity, Block block) {
    each(
        arrays,
        capacity,
        block,
        (array, part) ->
            part.assign(
                array,
                Expressions.newArrayBounds(
                    Types.toClass(array.type).getComponentType(), 1, capacity)));
  }

  public void grow(ParameterExpression capacity, Block block) {
    each(
        arrays,
        capacity,
        block,
        (array, part) -> {
          Class<?> type = Types.toClass(array.type);
          Method copy =
              Types.lookupMethod(
                  Arrays.class,
                  "copyOf",
                  type.getComponentType().isPrimitive() ? type : Object[].class,
                  int.class);
          part.assign(array, Expressions.convert_(Expressions.call(copy, array, capacity), type));
        });
  }

  /** Adds the code that empties the cells of a row that is used again. */
  public void clear(ParameterExpression row, Block block) {
    each(
        fillFlags,
        row,
        block,
        (flags, part) -> part.assign(Expressions.arrayIndex(flags, row), Value.FALSE));
  }

  private void each(
      List<ParameterExpression> fields,
      ParameterExpression parameter,
      Block block,
      BiConsumer<Expression, Block> step) {
    owner.sequence(
        block,
        List.of(parameter),
        fields.stream().<Consumer<Block>>map(field -> part -> step.accept(field, part)).toList());
  }
}
