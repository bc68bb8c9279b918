package dev.whittle.rules.scan;

import dev.whittle.rex.runtime.ColumnVector;
import org.apache.calcite.linq4j.Enumerable;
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
    return batches.selectMany(batch -> batch.row.rows(batch.size));
  }
}
