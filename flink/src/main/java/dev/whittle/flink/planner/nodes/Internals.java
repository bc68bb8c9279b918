package dev.whittle.flink.planner.nodes;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.flink.table.planner.codegen.CodeGeneratorContext;
import org.apache.flink.table.planner.codegen.ExprCodeGenerator;
import org.jspecify.annotations.Nullable;

/** Reaches the fields of Flink's planner that have no accessor, or no setter. */
public final class Internals {
  private Internals() {}

  static CodeGeneratorContext context(ExprCodeGenerator generator) {
    return fields(ExprCodeGenerator.class)
        .filter(field -> field.getType() == CodeGeneratorContext.class)
        .map(field -> (CodeGeneratorContext) get(field, generator))
        .findFirst()
        .orElseThrow();
  }

  /** Replaces each value of a type that an object holds in a field of one of Flink's classes. */
  public static <T> void replace(Object owner, Class<T> type, UnaryOperator<T> change) {
    for (Field field : fields(owner.getClass()).toList()) {
      Object value = get(field, owner);
      if (type.isInstance(value)) {
        try {
          field.set(owner, change.apply(type.cast(value)));
        } catch (IllegalAccessException e) {
          throw new IllegalStateException(e);
        }
      }
    }
  }

  private static Stream<Field> fields(Class<?> type) {
    return Stream.<Class<?>>iterate(
            type, each -> each.getName().startsWith("org.apache.flink."), Class::getSuperclass)
        .flatMap(each -> Stream.of(each.getDeclaredFields()))
        .filter(field -> !Modifier.isStatic(field.getModifiers()));
  }

  private static @Nullable Object get(Field field, Object owner) {
    try {
      field.setAccessible(true);
      return field.get(owner);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }
}
