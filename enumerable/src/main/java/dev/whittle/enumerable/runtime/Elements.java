package dev.whittle.enumerable.runtime;

import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.Map;
import org.apache.calcite.avatica.util.ByteString;
import org.apache.calcite.linq4j.tree.Primitive;
import org.apache.calcite.runtime.SqlFunctions;
import org.jspecify.annotations.Nullable;

/** What generated code needs in order to go through the elements of a collection. */
public final class Elements {
  private Elements() {}

  /** A NULL collection has no elements. */
  public static Iterator<?> of(@Nullable Object collection) {
    if (collection == null) {
      return Collections.emptyIterator();
    }
    if (collection instanceof Map<?, ?> map) {
      return map.entrySet().iterator();
    }
    if (collection instanceof Iterable<?> elements) {
      return elements.iterator();
    }
    return (collection instanceof Object[] array
            ? Arrays.asList(array)
            : Primitive.asList(collection))
        .iterator();
  }

  /** Returns a field of a struct. Calcite may hold a struct of one field as that field. */
  public static @Nullable Object field(@Nullable Object struct, int index, String name) {
    boolean isBare =
        struct instanceof Number
            || struct instanceof String
            || struct instanceof Boolean
            || struct instanceof ByteString;
    return struct == null || isBare ? struct : SqlFunctions.structAccess(struct, index, name);
  }
}
