package dev.whittle.enumerable.match.nfa;

import com.google.common.primitives.Ints;
import java.util.Arrays;
import java.util.Locale;

/** What a search may spend. It also gives the caller a regular chance to stop it. */
public final class Budget {
  private static final int POLL_INTERVAL = 1 << 10;

  /**
   * The bounds of a search.
   *
   * @param steps for each start row; a step tests a row, takes a choice or aggregates a row
   * @param bytes for what the search remembers, beside the rows themselves
   */
  public record Limits(long steps, long bytes) {
    public static final Limits DEFAULT = new Limits(100_000_000, 512L << 20);
  }

  /** Says which limit a pattern has passed. */
  public static final class Exceeded extends RuntimeException {
    private static final long serialVersionUID = 1;

    Exceeded(String message) {
      super(message);
    }
  }

  private final Limits limits;
  private final Runnable poll;
  private long steps;
  private long stepsBefore;
  private long bytes;

  /** Creates a budget that runs {@code poll}, which may throw, every so many steps. */
  public Budget(Limits limits, Runnable poll) {
    this.limits = limits;
    this.poll = poll;
  }

  void nextStart() {
    stepsBefore = steps;
  }

  void step() {
    if (++steps % POLL_INTERVAL == 0) {
      poll.run();
    }
    if (steps - stepsBefore > limits.steps) {
      throw exceeded(limits.steps, "steps from one start row", "matchMaxSteps");
    }
  }

  /** Charges for an array to grow until it has an element at {@code index}; returns its length. */
  int grow(int length, int index, int elementBytes) {
    int grown = Ints.saturatedCast(Math.max(index + 1L, length + length / 2L + 8));
    bytes += (long) (grown - length) * elementBytes;
    if (bytes > limits.bytes) {
      throw exceeded(limits.bytes, "bytes of memory", "matchMaxBytes");
    }
    return grown;
  }

  int[] withRoom(int[] array, int index) {
    return index < array.length
        ? array
        : Arrays.copyOf(array, grow(array.length, index, Integer.BYTES));
  }

  private static Exceeded exceeded(long limit, String what, String property) {
    return new Exceeded(
        String.format(
            Locale.ROOT,
            "MATCH_RECOGNIZE needs more than %,d %s. Make the pattern less ambiguous, or raise %s",
            limit,
            what,
            property));
  }
}
