package dev.whittle.enumerable.runtime;

import org.apache.calcite.linq4j.Enumerator;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;

/**
 * The base of a compiled Calc or Expand. Each input row that passes goes down each open lane; a
 * Calc has one lane.
 *
 * <p>The subclass has its own {@code moveNext} and {@code current}, which only call {@link
 * #advance} and {@link #output}. Inlined there, their calls of the generated methods have one
 * target each.
 */
@API(status = API.Status.INTERNAL)
public abstract class LaneEnumerator implements Enumerator<@Nullable Object> {
  private final Enumerator<?> input;
  private final int laneCount;
  private int lane;
  private boolean projected;
  private @Nullable Object output;

  protected LaneEnumerator(Enumerator<?> input, int laneCount) {
    this.input = input;
    this.laneCount = laneCount;
    this.lane = laneCount;
  }

  /** Moves to the next row that passes. The loop is generated so that the JIT sees one query. */
  public abstract boolean nextRow(Enumerator<?> rows);

  public abstract boolean isOpen(int laneNumber);

  public abstract @Nullable Object project(int laneNumber);

  public final boolean advance() {
    projected = false;
    do {
      if (lane + 1 < laneCount) {
        lane++;
      } else if (nextRow(input)) {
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
    input.reset();
    lane = laneCount;
  }

  @Override
  public final void close() {
    input.close();
  }
}
