package dev.whittle.enumerable.runtime;

import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.DataContext;
import org.apache.calcite.linq4j.Enumerable;
import org.apache.calcite.linq4j.Enumerator;
import org.jspecify.annotations.Nullable;

/**
 * The base of a generated loop. It closes what the loop has opened, and stops it when its statement
 * is cancelled.
 */
public abstract class Loop {
  private final Interruptions interruptions;
  private final List<Enumerator<?>> open = new ArrayList<>();

  private final List<Allowance> allowances = new ArrayList<>();

  protected Loop(DataContext context) {
    interruptions = new Interruptions(context);
  }

  /** Opens the inputs, or starts them again. */
  public abstract void open();

  public final Enumerator<?> openInput(Enumerable<?> input) {
    Enumerator<?> rows = input.enumerator();
    open.add(rows);
    return rows;
  }

  public final void closeInput(@Nullable Enumerator<?> rows) {
    if (rows != null && open.remove(rows)) {
      rows.close();
    }
  }

  /** Returns its argument, which is released when the loop is closed. */
  public final Allowance track(Allowance allowance) {
    allowances.add(allowance);
    return allowance;
  }

  public final void poll() {
    interruptions.run();
  }

  public final void close() {
    allowances.forEach(Allowance::release);
    while (!open.isEmpty()) {
      open.remove(open.size() - 1).close();
    }
  }
}
