package dev.whittle.enumerable.runtime;

import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.apache.calcite.avatica.util.ByteString;
import org.apache.calcite.linq4j.tree.Expression;
import org.apache.calcite.linq4j.tree.Expressions;
import org.jspecify.annotations.Nullable;

/**
 * How much the rows of one sub-plan may take where stock Calcite would hold none.
 *
 * @param reuseBytes for a deterministic sub-plan, which past this is computed again
 * @param spoolBytes for all sub-plans together. Past this, a non-deterministic one is refused.
 */
public record HeldLimits(long reuseBytes, long spoolBytes) {
  public static final HeldLimits DEFAULT =
      new HeldLimits(
          Math.min(16 << 20, Runtime.getRuntime().maxMemory() / 64),
          Runtime.getRuntime().maxMemory() / 4);

  private static final int OBJECT = 32;

  /** Returns the code that makes the allowance of one sub-plan. */
  public Expression allowance(boolean isDeterministic) {
    return Expressions.new_(
        Allowance.class,
        Expressions.constant(isDeterministic),
        Expressions.constant(isDeterministic ? reuseBytes : spoolBytes),
        Expressions.constant(spoolBytes));
  }

  /** Returns about how many bytes a value takes, on the high side. */
  public static long sizeOf(@Nullable Object value) {
    if (value instanceof String text) {
      return OBJECT + 2L * text.length();
    }
    if (value instanceof ByteString bytes) {
      return OBJECT + (long) bytes.length();
    }
    if (value instanceof Map<?, ?> map) {
      return sizeOf(map.keySet()) + sizeOf(map.values()) + (long) OBJECT * map.size();
    }
    Collection<?> parts =
        value instanceof Object[] array
            ? Arrays.asList(array)
            : value instanceof Collection<?> list ? list : List.of();
    long size = OBJECT;
    for (Object part : parts) {
      size += sizeOf(part);
    }
    return size;
  }
}
