package dev.whittle.rules.scan;

import org.apache.calcite.linq4j.AbstractEnumerable;
import org.apache.calcite.linq4j.Enumerable;
import org.apache.calcite.linq4j.Enumerator;
import org.apache.calcite.rel.type.RelDataType;
import org.jspecify.annotations.Nullable;

/** Some rows of a {@link BatchTable}, as a vector for each column. */
public final class Batch {
  private final ColumnVector row;
  private int size;

  /** Creates an empty batch with room for {@code capacity} rows. */
  public Batch(RelDataType rowType, int capacity) {
    row = new ColumnVector(rowType, capacity);
  }

  /** Returns the vector of the whole row, whose fields are the columns. */
  public ColumnVector row() {
    return row;
  }

  /** Returns the number of rows. */
  public int size() {
    return size;
  }

  /** Says how many rows the vectors hold. */
  public void setSize(int size) {
    this.size = size;
  }

  static Enumerable<@Nullable Object[]> rows(Enumerable<Batch> batches) {
    return new AbstractEnumerable<>() {
      @Override
      public Enumerator<@Nullable Object[]> enumerator() {
        return new Rows(batches.enumerator());
      }
    };
  }

  private static final class Rows implements Enumerator<@Nullable Object[]> {
    private final Enumerator<Batch> batches;
    private int at;
    private int size;

    Rows(Enumerator<Batch> batches) {
      this.batches = batches;
    }

    @Override
    public boolean moveNext() {
      for (at++; at >= size; at = 0) {
        if (!batches.moveNext()) {
          return false;
        }
        size = batches.current().size;
      }
      return true;
    }

    @Override
    public @Nullable Object[] current() {
      return batches.current().row.fieldsAt(at);
    }

    @Override
    public void reset() {
      batches.reset();
      size = 0;
    }

    @Override
    public void close() {
      batches.close();
    }
  }
}
