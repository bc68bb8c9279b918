package dev.whittle.enumerable.runtime;

import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.calcite.DataContext;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;

/** Stops an operator whose statement has been cancelled or has run out of time. */
@API(status = API.Status.INTERNAL)
public final class Interruptions implements Runnable {
  private final @Nullable AtomicBoolean cancelled;
  private final long timeoutNanos;
  private final long began = System.nanoTime();

  public Interruptions(DataContext context) {
    cancelled = DataContext.Variable.CANCEL_FLAG.get(context);
    Long millis = DataContext.Variable.TIMEOUT.get(context);
    timeoutNanos =
        millis == null || millis <= 0 ? Long.MAX_VALUE : TimeUnit.MILLISECONDS.toNanos(millis);
  }

  @Override
  public void run() {
    if (cancelled != null && cancelled.get()) {
      throw raise(new SQLException("The statement was cancelled", "HY008"));
    }
    if (System.nanoTime() - began > timeoutNanos) {
      throw raise(new SQLTimeoutException("The query ran out of time", "HYT00"));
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
