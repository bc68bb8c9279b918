package dev.whittle.quidem;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import java.util.Arrays;
import java.util.List;

/** SQL functions that note which written call ran for which row. */
public final class Traced {
  private static final Multiset<String> CALLS = HashMultiset.create();

  private static final List<Integer> BUFFER = Arrays.asList(0, 0);

  private Traced() {}

  /** Gives the same list each time, filled with its arguments. */
  public static List<Integer> reused(Integer first, Integer second) {
    BUFFER.set(0, first);
    BUFFER.set(1, second);
    return BUFFER;
  }

  /** Turns NULL into 1, and 2 into NULL. */
  public static Integer seen(int tag, int row, Integer value) {
    CALLS.add("call " + tag + " on row " + row + " of " + value);
    if (value == null) {
      return 1;
    }
    return value == 2 ? null : value;
  }

  /** Throws for 0. */
  public static Integer risky(int tag, int row, Integer value) {
    Integer result = seen(tag, row, value);
    return result == null ? null : 2 / result;
  }

  /** Hides a condition from the optimizers, and notes nothing. */
  public static Boolean same(Boolean condition) {
    return condition;
  }

  /** Returns the calls since the last time. */
  public static Multiset<String> take() {
    Multiset<String> calls = HashMultiset.create(CALLS);
    CALLS.clear();
    return calls;
  }
}
