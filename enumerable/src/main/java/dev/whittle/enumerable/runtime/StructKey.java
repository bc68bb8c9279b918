package dev.whittle.enumerable.runtime;

import com.carrotsearch.hppc.BitMixer;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.apache.calcite.linq4j.function.Strict;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/**
 * A struct, or an array or a map of them, with equality, hash and order by value. Calcite holds a
 * struct as an array or a list, and would compare the first by identity. Inside a key, NULL equals
 * NULL and comes last.
 */
public final class StructKey implements Comparable<StructKey> {
  private final Object value;

  private StructKey(Object value) {
    this.value = value;
  }

  public static @Nullable StructKey of(@Nullable Object value) {
    return value == null ? null : new StructKey(value);
  }

  /** Returns the key for {@code =}, by which a value with a NULL in it equals nothing. */
  public static @Nullable StructKey ofKnown(@Nullable Object value) {
    return compare(value, value, true) == null ? null : of(value);
  }

  /** Returns a list of the keys of its elements, or a map by the keys of its own. */
  public static @Nullable Object ofEach(@Nullable Object collection) {
    return each(collection, StructKey::of);
  }

  /** Undoes {@link #of} or {@link #ofEach}. */
  public static @Nullable Object valueOf(@Nullable Object key) {
    return key instanceof StructKey one ? one.value : each(key, StructKey::valueOf);
  }

  private static @Nullable Object each(
      @Nullable Object collection, UnaryOperator<@Nullable Object> change) {
    if (collection instanceof Map<?, ?> map) {
      Map<@Nullable Object, @Nullable Object> changed = new LinkedHashMap<>();
      map.forEach((key, value) -> changed.put(change.apply(key), value));
      return changed;
    }
    return collection instanceof List<?> list
        ? new ArrayList<>(Util.transform(list, change))
        : collection;
  }

  /** Returns the key of a number. Java hashes and sorts -0.0 apart from 0.0. */
  @Strict
  public static double ofDouble(double value) {
    return value + 0.0;
  }

  @Strict
  public static float ofReal(float value) {
    return value + 0.0f;
  }

  /**
   * Compares as SQL does, and returns null where a NULL inside leaves the answer unknown.
   *
   * @param isEquality whether any two fields that differ decide; otherwise the first that are not
   *     equal do
   */
  public static @Nullable Integer compare(
      @Nullable Object a, @Nullable Object b, boolean isEquality) {
    if (a == null || b == null) {
      return null;
    }
    List<?> left = parts(a);
    List<?> right = parts(b);
    if (left == null || right == null) {
      return compareLeaves(a, b);
    }
    boolean isUnknown = false;
    for (int i = 0; i < Math.min(left.size(), right.size()); i++) {
      Integer order = compare(left.get(i), right.get(i), isEquality);
      if (order == null ? !isEquality : order != 0) {
        return order;
      }
      isUnknown |= order == null;
    }
    return isUnknown && left.size() == right.size()
        ? null
        : Integer.valueOf(Integer.compare(left.size(), right.size()));
  }

  private static int order(@Nullable Object a, @Nullable Object b) {
    if (a == null || b == null) {
      return Boolean.compare(a == null, b == null);
    }
    List<?> left = parts(a);
    List<?> right = parts(b);
    if (left == null || right == null) {
      return compareLeaves(a, b);
    }
    for (int i = 0; i < Math.min(left.size(), right.size()); i++) {
      int order = order(left.get(i), right.get(i));
      if (order != 0) {
        return order;
      }
    }
    return Integer.compare(left.size(), right.size());
  }

  /** A map's parts are its entries, in the order of their keys. */
  private static @Nullable List<?> parts(Object value) {
    if (value instanceof Map<?, ?> map) {
      return map.entrySet().stream()
          .map(entry -> Arrays.<@Nullable Object>asList(entry.getKey(), entry.getValue()))
          .sorted(StructKey::order)
          .toList();
    }
    return value instanceof Object[] array
        ? Arrays.asList(array)
        : value instanceof List<?> list ? list : null;
  }

  @SuppressWarnings("unchecked")
  private static int compareLeaves(Object a, Object b) {
    if (a instanceof Number x && b instanceof Number y) {
      if (isApproximate(x) || isApproximate(y)) {
        return Double.compare(x.doubleValue() + 0.0, y.doubleValue() + 0.0);
      }
      if (x.getClass() != y.getClass()) {
        return new BigDecimal(x.toString()).compareTo(new BigDecimal(y.toString()));
      }
    }
    return a instanceof Comparable
        ? ((Comparable<Object>) a).compareTo(b)
        : a.equals(b) ? 0 : a.toString().compareTo(b.toString());
  }

  private static boolean isApproximate(Number number) {
    return number instanceof Double || number instanceof Float;
  }

  private static int hash(@Nullable Object value) {
    List<?> parts = value == null ? null : parts(value);
    if (parts == null) {
      return value instanceof Number number
          ? BitMixer.mix(number.doubleValue() + 0.0)
          : Objects.hashCode(value);
    }
    int hash = 1;
    for (Object part : parts) {
      hash = 31 * hash + hash(part);
    }
    return hash;
  }

  @Override
  public int compareTo(StructKey other) {
    return order(value, other.value);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof StructKey key && compareTo(key) == 0;
  }

  @Override
  public int hashCode() {
    return hash(value);
  }
}
