package dev.whittle.enumerable.runtime;

import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.linq4j.AbstractEnumerable;
import org.apache.calcite.linq4j.Enumerable;
import org.apache.calcite.linq4j.Enumerator;
import org.apache.calcite.linq4j.function.Function0;
import org.jspecify.annotations.Nullable;

/**
 * The rows of one sub-plan that an execution reads at several places. The first reader keeps them
 * for the others.
 */
public final class SharedRows {
  private final Allowance allowance;
  private List<@Nullable Object> rows = new ArrayList<>();
  private long bytes;
  private @Nullable Enumerator<?> source;
  private @Nullable RuntimeException failure;
  private boolean isComplete;
  private boolean isTooLarge;

  public SharedRows(Allowance allowance) {
    this.allowance = allowance;
  }

  /**
   * Returns the rows, given a way to compute them.
   *
   * @param readsAll whether the reader is sure to go to their end
   */
  public Enumerable<?> or(Function0<Enumerable<?>> compute, boolean readsAll) {
    return new AbstractEnumerable<@Nullable Object>() {
      @Override
      public Enumerator<@Nullable Object> enumerator() {
        return new Reader(compute, readsAll);
      }
    };
  }

  /** Closes what the readers have left open, and forgets the rows. */
  void close() {
    closeSource();
    forget();
    isComplete = false;
    failure = null;
  }

  private void forget() {
    rows = new ArrayList<>();
    bytes = 0;
    allowance.release();
  }

  private void closeSource() {
    if (source != null) {
      source.close();
      source = null;
    }
  }

  private void keep(@Nullable Object row) {
    bytes += HeldLimits.sizeOf(row);
    // A table may fill the same array again.
    rows.add(row instanceof Object[] fields ? fields.clone() : row);
    isTooLarge = !allowance.covers(bytes);
  }

  /**
   * Reads the kept rows. Deterministic ones may yet outgrow the limit, and might then come in
   * another order, so while another reader is still keeping them, this one either has them finished
   * or computes its own.
   */
  private final class Reader implements Enumerator<@Nullable Object> {
    private final Function0<Enumerable<?>> compute;
    private @Nullable Enumerator<?> own;
    private boolean keeps;
    private int next;
    private @Nullable Object current;

    private final boolean readsAll;

    Reader(Function0<Enumerable<?>> compute, boolean readsAll) {
      this.compute = compute;
      this.readsAll = readsAll;
    }

    @Override
    public boolean moveNext() {
      if (next == 0 && own == null && allowance.isDeterministic() && !isComplete) {
        start();
      }
      if (keeps && isTooLarge && own == null && next == rows.size()) {
        // This reader goes on alone.
        own = source;
        source = null;
        forget();
      }
      if (own != null) {
        return own.moveNext();
      }
      if (next == rows.size() && !pull()) {
        return false;
      }
      current = rows.get(next++);
      return true;
    }

    private void start() {
      keeps = source == null && !isTooLarge;
      boolean finishes = !keeps && readsAll;
      while (finishes && !isTooLarge) {
        finishes = pull();
      }
      if (!keeps && !isComplete) {
        own = compute.apply().enumerator();
      }
    }

    private boolean pull() {
      if (isComplete) {
        return false;
      }
      // A join may put a failure off, and then another reader comes to the same row.
      if (failure != null) {
        throw failure;
      }
      try {
        if (source == null) {
          source = compute.apply().enumerator();
        }
        isComplete = !source.moveNext();
        if (isComplete) {
          closeSource();
          return false;
        }
        keep(source.current());
        return true;
      } catch (RuntimeException e) {
        failure = e;
        throw e;
      }
    }

    @Override
    public @Nullable Object current() {
      return own != null ? own.current() : current;
    }

    @Override
    public void reset() {
      close();
    }

    @Override
    public void close() {
      if (own != null) {
        own.close();
      } else if (keeps && !isComplete) {
        closeSource();
        forget();
      }
      own = null;
      keeps = false;
      next = 0;
    }
  }
}
