package dev.whittle.enumerable.runtime;

import org.apache.calcite.DataContext;
import org.apache.calcite.linq4j.Enumerator;
import org.jspecify.annotations.Nullable;

/**
 * The base of a compiled Calc or Expand. Each input row that passes goes down each open lane; a
 * Calc has one lane.
 *
 * <p>The subclass has its own {@code moveNext} and {@code current}, which only call {@link
 * #advance} and {@link #output}. Inlined there, their calls of the generated methods have one
 * target each.
 */
public abstract class LaneEnumerator extends Loop implements Enumerator<@Nullable Object> {

  private final int laneCount;
  private int lane;
  private boolean projected;
  private @Nullable Object output;

  protected LaneEnumerator(DataContext context, int laneCount) {
    super(context);
    this.laneCount = laneCount;
    this.lane = laneCount;
  }

  /** Moves to the next row that passes. The loop is generated so that the JIT sees one query. */
  public abstract boolean nextRow();

  public abstract boolean isOpen(int laneNumber);

  public abstract @Nullable Object project(int laneNumber);

  public final boolean advance() {
    projected = false;
    do {
      if (lane + 1 < laneCount) {
        lane++;
      } else if (nextRow()) {
        lane = 0;
      } else {
        return false;
      }
    } while (!isOpen(lane));
    return true;
  }

  public final @Nullable Object output() {
    if (!projected) {
      output = project(lane);
      projected = true;
    }
    return output;
  }

  @Override
  public final void reset() {
    open();
    lane = laneCount;
  }

  /** Opens the inputs at once, as Calcite's operators do. */
  public final Enumerator<@Nullable Object> opened() {
    boolean isOpen = false;
    try {
      open();
      isOpen = true;
      return this;
    } finally {
      if (!isOpen) {
        close();
      }
    }
  }
}
