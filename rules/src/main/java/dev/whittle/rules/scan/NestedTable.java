package dev.whittle.rules.scan;

import org.apache.calcite.DataContext;
import org.apache.calcite.linq4j.Enumerable;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.schema.ScannableTable;
import org.jspecify.annotations.Nullable;

/**
 * A table that can leave out nested fields as it reads. {@link NestedScanRule} tells it which ones
 * a plan needs.
 */
public interface NestedTable extends ScannableTable {
  /**
   * Returns every row, in the usual order, with only some of its fields.
   *
   * <p>The paths to read come as a type. To read {@code ship.city} and {@code items[1].sku}, it is
   *
   * <pre>{@code ROW(ship ROW(city VARCHAR), items ROW(sku INTEGER) ARRAY)}</pre>
   *
   * <p>A NULL struct stays NULL, and arrays and maps keep all their entries.
   *
   * @param rowType the table's row type, less fields of the row, of its structs, and of the structs
   *     in its arrays and map values. Those that remain keep their names and their order. Only the
   *     row itself can be left with no field at all.
   */
  Enumerable<@Nullable Object[]> scan(DataContext root, RelDataType rowType);
}
