package dev.whittle.enumerable.runtime;

import com.google.common.collect.MapMaker;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.calcite.DataContext;
import org.apache.calcite.linq4j.AbstractEnumerable;
import org.apache.calcite.linq4j.DelegatingEnumerator;
import org.apache.calcite.linq4j.Enumerable;
import org.apache.calcite.linq4j.Enumerator;
import org.jspecify.annotations.Nullable;

/** Stops an operator whose statement has been cancelled or has run out of time. */
public final class Interruptions implements Runnable {
  /** When each execution that has a timeout began. Its operators start at different times. */
  private static final Map<DataContext, Long> STARTS = new MapMaker().weakKeys().makeMap();

  private final @Nullable AtomicBoolean cancelled;
  private final long timeoutNanos;
  private final long began;
  private int steps;

  public Interruptions(DataContext context) {
    cancelled = DataContext.Variable.CANCEL_FLAG.get(context);
    Long millis = DataContext.Variable.TIMEOUT.get(context);
    timeoutNanos =
        millis == null || millis <= 0 ? Long.MAX_VALUE : TimeUnit.MILLISECONDS.toNanos(millis);
    began =
        timeoutNanos == Long.MAX_VALUE
            ? 0
            : STARTS.computeIfAbsent(context, key -> System.nanoTime());
  }

  /** Returns rows whose reading stops as a compiled operator does. */
  public static <T> Enumerable<T> watch(Enumerable<T> rows, DataContext context) {
    return new AbstractEnumerable<>() {
      @Override
      public Enumerator<T> enumerator() {
        Interruptions interruptions = new Interruptions(context);
        return new DelegatingEnumerator<>(rows.enumerator()) {
          @Override
          public boolean moveNext() {
            interruptions.run();
            return super.moveNext();
          }
        };
      }
    };
  }

  @Override
  public void run() {
    if (cancelled != null && cancelled.get()) {
      throw raise(new SQLException("The statement was cancelled", "HY008"));
    }
    if (timeoutNanos != Long.MAX_VALUE && System.nanoTime() - began > timeoutNanos) {
      throw raise(new SQLTimeoutException("The query ran out of time", "HYT00"));
    }
  }

  /** As {@link #run}, for a loop whose steps take nanoseconds. */
  public void step() {
    if (++steps % 1024 == 0) {
      run();
    }
  }

  /**
   * Throws an exception that an enumerator cannot declare. {@code ResultSet.next} declares it, and
   * would pass an unchecked one on as it is, where JDBC clients do not look for it.
   */
  @SuppressWarnings("unchecked")
  public static <E extends Exception> RuntimeException raise(SQLException exception) throws E {
    throw (E) exception;
  }
}
