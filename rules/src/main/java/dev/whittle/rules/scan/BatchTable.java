package dev.whittle.rules.scan;

import java.util.List;
import org.apache.calcite.DataContext;
import org.apache.calcite.linq4j.Enumerable;
import org.apache.calcite.rel.type.RelDataType;
import org.jspecify.annotations.Nullable;

/**
 * A table that can give its rows a column at a time, and skip those that a filter would drop. The
 * driver reads such batches without making a row or a box. Other engines read them as rows.
 */
public interface BatchTable extends NestedTable {
  /**
   * Returns the rows in batches, in the usual order. An enumerator may fill the same batch again.
   *
   * @param rowType as in {@link NestedTable#scan(DataContext, RelDataType)}
   * @param filters the table may leave out any row that one of these would not pass. The plan still
   *     applies them.
   */
  Enumerable<Batch> batches(DataContext root, RelDataType rowType, List<LeafFilter> filters);

  @Override
  default Enumerable<@Nullable Object[]> scan(DataContext root, RelDataType rowType) {
    return Batch.rows(batches(root, rowType, List.of()));
  }
}
