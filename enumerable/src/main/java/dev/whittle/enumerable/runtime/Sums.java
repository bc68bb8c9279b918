package dev.whittle.enumerable.runtime;

import java.math.BigInteger;
import java.sql.SQLDataException;
import org.jspecify.annotations.Nullable;

/**
 * Adds integers without wrapping. A sum is {@code low + high * 2^64}, where {@code low} wraps and
 * {@code high} counts how often it has.
 */
public final class Sums {
  private Sums() {}

  /** Returns what to add to {@code high} when {@code value} is added to {@code low}. */
  public static long carry(long low, long value) {
    long sum = low + value;
    return ((low ^ sum) & (value ^ sum)) < 0 ? Long.signum(value) : 0;
  }

  public static BigInteger addSquare(@Nullable BigInteger squares, long value) {
    return BigInteger.valueOf(value).pow(2).add(squares == null ? BigInteger.ZERO : squares);
  }

  public static long sum(long low, long high, int bits) {
    if (high != 0 || !fits(low, bits)) {
      throw overflow("SUM", bits);
    }
    return low;
  }

  public static long average(long low, long high, long count) {
    return high == 0
        ? low / Math.max(count, 1)
        : whole(low, high).divide(BigInteger.valueOf(count)).longValue();
  }

  /** Cuts each quotient as Calcite does. Returns null for too few rows. */
  public static @Nullable Long variance(
      long low,
      long high,
      long count,
      BigInteger squares,
      long divisor,
      boolean takesRoot,
      int bits) {
    if (divisor <= 0) {
      return null;
    }
    BigInteger variance =
        squares
            .subtract(whole(low, high).pow(2).divide(BigInteger.valueOf(count)))
            .divide(BigInteger.valueOf(divisor));
    BigInteger result = takesRoot ? variance.sqrt() : variance;
    if (result.bitLength() >= bits) {
      throw overflow("variance", bits);
    }
    return result.longValue();
  }

  private static BigInteger whole(long low, long high) {
    return BigInteger.valueOf(high).shiftLeft(Long.SIZE).add(BigInteger.valueOf(low));
  }

  private static boolean fits(long value, int bits) {
    return value >> (bits - 1) == value >> (Long.SIZE - 1);
  }

  private static RuntimeException overflow(String what, int bits) {
    return Interruptions.raise(
        new SQLDataException(
            "A %s does not fit the type of its argument. Cast the argument to %s"
                .formatted(
                    what,
                    bits < Long.SIZE ? "BIGINT" : "DECIMAL or DOUBLE, as BIGINT is too small"),
            "22003"));
  }
}
