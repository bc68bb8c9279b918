package dev.whittle.enumerable.runtime;

import java.lang.ref.Cleaner;
import java.sql.SQLException;
import java.util.concurrent.atomic.AtomicLong;

/** The memory of one operator's held rows. All of a JVM's count together against the limit. */
public final class Allowance {
  /** The sum is told of a change only once that is this large. */
  private static final long STEP = 1 << 16;

  private static final AtomicLong SUM = new AtomicLong();

  /** Gives back the share of a result that nobody has closed. */
  private static final Cleaner CLEANER = Cleaner.create();

  private final boolean isDeterministic;
  private final long ownLimit;
  private final long sumLimit;
  private final AtomicLong share = new AtomicLong();
  private boolean isRegistered;

  public Allowance(boolean isDeterministic, long ownLimit, long sumLimit) {
    this.isDeterministic = isDeterministic;
    this.ownLimit = ownLimit;
    this.sumLimit = sumLimit;
  }

  boolean isDeterministic() {
    return isDeterministic;
  }

  /** Returns whether the rows may take so much. Fails if not, unless they can be computed again. */
  public boolean covers(long bytes) {
    boolean fits = bytes <= ownLimit && (bytes - share.get() < STEP || grow(bytes) <= sumLimit);
    if (!fits) {
      release();
    }
    if (!fits && !isDeterministic) {
      throw Interruptions.raise(
          new SQLException(
              "A sub-query with a non-deterministic call is read more than once. Its rows, with those that"
                  + " other sub-queries and statements hold, take more than spoolMaxBytes ("
                  + sumLimit
                  + ")",
              "54000"));
    }
    return fits;
  }

  private long grow(long bytes) {
    if (!isRegistered) {
      isRegistered = true;
      AtomicLong own = share;
      CLEANER.register(this, () -> SUM.addAndGet(-own.getAndSet(0)));
    }
    return SUM.addAndGet(bytes - share.getAndSet(bytes));
  }

  public void release() {
    SUM.addAndGet(-share.getAndSet(0));
  }
}
