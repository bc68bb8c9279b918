package dev.whittle.enumerable.runtime;

import java.math.BigDecimal;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Finds the held rows of a join by the hash of their keys, in the order in which they came. Rows
 * count from 1, and 0 is none.
 */
public final class JoinTable {
  private static final int UNLISTED = -1;
  private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;

  private long[] hashes = new long[16];
  private int[] next = new int[16];
  private int[] first = {};
  private int bits;

  /** Adds a row. One with a NULL key is not listed, as nothing equals it. */
  public void add(int row, long hash, boolean isListed) {
    if (row == hashes.length) {
      hashes = Arrays.copyOf(hashes, 2 * row);
      next = Arrays.copyOf(next, 2 * row);
    }
    hashes[row] = hash;
    next[row] = isListed ? 0 : UNLISTED;
  }

  /** Makes the table, once all rows before {@code end} have been added. */
  public void index(int end) {
    bits = Integer.SIZE - Integer.numberOfLeadingZeros(end);
    first = new int[1 << bits];
    for (int row = end - 1; row > 0; row--) {
      if (next[row] != UNLISTED) {
        int bucket = bucket(hashes[row]);
        next[row] = first[bucket];
        first[bucket] = row;
      }
    }
  }

  /**
   * Neighbouring keys stay neighbours, which the cache likes. The high bits are mixed in, so that a
   * stride does no harm.
   */
  private int bucket(long hash) {
    return (int) (hash + (((hash >>> bits) * GOLDEN_RATIO) >>> Integer.SIZE)) & (first.length - 1);
  }

  public boolean listsAnyRow() {
    return Arrays.stream(first).anyMatch(row -> row != 0);
  }

  public int first(long hash) {
    return from(first[bucket(hash)], hash);
  }

  public int after(int row) {
    return from(next[row], hashes[row]);
  }

  private int from(int start, long hash) {
    int row = start;
    while (row != 0 && hashes[row] != hash) {
      row = next[row];
    }
    return row;
  }

  public static long combine(long hash, long more) {
    return hash * GOLDEN_RATIO + more;
  }

  /** Decimals are equal whatever their scale. */
  public static long hash(@Nullable Object key) {
    return key instanceof BigDecimal decimal
        ? Double.hashCode(decimal.doubleValue())
        : Objects.hashCode(key);
  }

  public static boolean equal(@Nullable Object a, @Nullable Object b) {
    return (a instanceof BigDecimal x && b instanceof BigDecimal y)
        ? x.compareTo(y) == 0
        : Objects.equals(a, b);
  }
}
