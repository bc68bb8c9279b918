package dev.whittle.enumerable.codegen;

import dev.whittle.enumerable.runtime.Copies;
import java.lang.reflect.Type;
import org.apache.calcite.adapter.enumerable.EnumUtils;
import org.apache.calcite.linq4j.tree.Expression;
import org.apache.calcite.linq4j.tree.Expressions;
import org.apache.calcite.linq4j.tree.Primitive;

/**
 * A SQL value in generated code. Both parts are free to repeat.
 *
 * @param java a reference, or a primitive that means nothing while the value is NULL
 */
public record Value(Expression java, Expression isNull) {
  public static final Expression TRUE = Expressions.constant(true);
  public static final Expression FALSE = Expressions.constant(false);
  public static final Expression NULL = Expressions.constant(null);

  /** Returns the value of a primitive that is never NULL, or of a reference. */
  public static Value of(Expression java) {
    return new Value(java, Primitive.is(java.type) ? FALSE : Expressions.equal(java, NULL));
  }

  boolean mayBeNull() {
    return !isNull.equals(FALSE);
  }

  /** Returns whether NULL is held in a flag beside a primitive. */
  boolean hasNullFlag() {
    return mayBeNull() && Primitive.is(java.type);
  }

  /** Returns the value as a reference. */
  public Expression boxed() {
    Expression box = Expressions.box(java);
    return hasNullFlag() ? Expressions.condition(isNull, NULL, box) : box;
  }

  /** Returns the value as {@code type}. For a primitive type, the value must not be NULL. */
  public Expression as(Type type) {
    if (java.type.equals(Void.class) || isNull.equals(TRUE)) {
      return Primitive.is(type) ? zero(type) : Expressions.constant(null, type);
    }
    if (!Primitive.is(type)) {
      return EnumUtils.convert(boxed(), type);
    }
    Expression plain = Primitive.isBox(java.type) ? Expressions.unbox(java) : java;
    // Calcite would box a number in order to widen it.
    return plain.type.equals(type)
        ? plain
        : widens(plain.type, type)
            ? Expressions.convert_(plain, type)
            : EnumUtils.convert(plain, type);
  }

  private static boolean widens(Type from, Type to) {
    Primitive source = Primitive.of(from);
    Primitive target = Primitive.of(to);
    return source != null
        && target != null
        && source.isFixedNumeric()
        && target.isFixedNumeric()
        && target.assignableFrom(source);
  }

  /** Returns a reference after one of the methods of {@link Copies}. */
  Value copied(String method, Block block) {
    Expression copy =
        Expressions.call(Copies.class, method, Expressions.convert_(java, Object.class));
    return of(block.let("copy", Expressions.convert_(copy, java.type)));
  }

  /** Returns whether a boolean value is TRUE. */
  Expression isTrue() {
    return mayBeNull()
        ? Expressions.andAlso(Expressions.not(isNull), as(boolean.class))
        : as(boolean.class);
  }

  static Expression zero(Type type) {
    Primitive primitive = Primitive.of(type);
    return Expressions.constant(primitive == null ? null : primitive.defaultValue, type);
  }
}
