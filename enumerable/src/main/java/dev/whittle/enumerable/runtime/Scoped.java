package dev.whittle.enumerable.runtime;

import com.google.common.base.Throwables;
import java.util.stream.Stream;
import org.apache.calcite.linq4j.AbstractEnumerable;
import org.apache.calcite.linq4j.Enumerable;
import org.apache.calcite.linq4j.Enumerator;
import org.apache.calcite.linq4j.Linq4j;
import org.apache.calcite.linq4j.function.Function0;
import org.jspecify.annotations.Nullable;

/**
 * The rows of one execution. When they end, fail or are closed, all that they hold is let go.
 * Avatica keeps a closed result's enumerator for as long as its statement.
 */
public final class Scoped extends AbstractEnumerable<@Nullable Object> {
  private final Enumerable<?> rows;
  private final SharedRows[] shared;

  private Scoped(Enumerable<?> rows, SharedRows[] shared) {
    this.rows = rows;
    this.shared = shared;
  }

  /** Takes the code of a plan, which runs its aggregates at once. */
  public static Enumerable<?> of(Function0<Enumerable<?>> plan, SharedRows[] shared) {
    try {
      return new Scoped(orClose(plan, shared), shared);
    } catch (Exception e) {
      // Of a SQLException, Calcite would keep only the message.
      Throwables.throwIfUnchecked(e);
      throw new IllegalStateException(e.getMessage(), e);
    }
  }

  @Override
  public Enumerator<@Nullable Object> enumerator() {
    return new Reader(orClose(rows::enumerator, shared), shared);
  }

  private static <T> T orClose(Function0<T> step, SharedRows[] shared) {
    try {
      return step.apply();
    } catch (Throwable e) {
      Stream.of(shared).forEach(SharedRows::close);
      throw e;
    }
  }

  private static final class Reader implements Enumerator<@Nullable Object> {
    private final SharedRows[] shared;
    private Enumerator<?> rows;

    Reader(Enumerator<?> rows, SharedRows[] shared) {
      this.rows = rows;
      this.shared = shared;
    }

    @Override
    public boolean moveNext() {
      boolean hasRow = false;
      try {
        hasRow = rows.moveNext();
        return hasRow;
      } finally {
        if (!hasRow) {
          close();
        }
      }
    }

    @Override
    public @Nullable Object current() {
      return rows.current();
    }

    @Override
    public void reset() {
      throw new UnsupportedOperationException("A result is read once");
    }

    @Override
    public void close() {
      Enumerator<?> open = rows;
      rows = Linq4j.emptyEnumerator();
      try (open) {
        Stream.of(shared).forEach(SharedRows::close);
      }
    }
  }
}
