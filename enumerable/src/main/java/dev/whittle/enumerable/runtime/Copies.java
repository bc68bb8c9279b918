package dev.whittle.enumerable.runtime;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.locationtech.jts.geom.Geometry;

/** Copies values, so that a function that works in place cannot change another use of them. */
public final class Copies {
  private static final Set<Class<?>> PLAIN_CLASSES =
      Set.of(
          ArrayList.class,
          Arrays.asList().getClass(),
          HashMap.class,
          LinkedHashMap.class,
          Object[].class);

  private Copies() {}

  /** Returns a list or a geometry that one of Calcite's functions is free to change. */
  public static @Nullable Object toChange(@Nullable Object operand) {
    if (operand instanceof Geometry geometry) {
      return geometry.copy();
    }
    return operand instanceof List<?> list ? new ArrayList<>(list) : operand;
  }

  /**
   * Returns a value that stays as it is when its maker fills it again. An object of another class
   * than the usual lists, maps and arrays is not copied, as its reader may need that class.
   */
  public static @Nullable Object toKeep(@Nullable Object value) {
    if (value == null || !PLAIN_CLASSES.contains(value.getClass())) {
      return value;
    }
    if (value instanceof Map<?, ?> map) {
      Map<@Nullable Object, @Nullable Object> copy = new LinkedHashMap<>(map);
      copy.replaceAll((key, part) -> toKeep(part));
      return copy;
    }
    List<@Nullable Object> copy =
        new ArrayList<>(value instanceof List<?> list ? list : Arrays.asList((Object[]) value));
    copy.replaceAll(Copies::toKeep);
    return value instanceof List ? copy : copy.toArray();
  }
}
