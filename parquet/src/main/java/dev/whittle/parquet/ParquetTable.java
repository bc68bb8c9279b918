package dev.whittle.parquet;

import com.google.common.collect.ImmutableList;
import dev.whittle.rules.scan.NestedTable;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import org.apache.calcite.DataContext;
import org.apache.calcite.linq4j.AbstractEnumerable;
import org.apache.calcite.linq4j.Enumerable;
import org.apache.calcite.linq4j.Enumerator;
import org.apache.calcite.plan.RelOptTable;
import org.apache.calcite.prepare.RelOptTableImpl;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.logical.LogicalTableScan;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.schema.Statistic;
import org.apache.calcite.schema.Statistics;
import org.apache.calcite.schema.TranslatableTable;
import org.apache.calcite.schema.impl.AbstractTable;
import org.jspecify.annotations.Nullable;

/**
 * A Parquet file, or a folder of them, as a table. It reads only the column chunks that it is asked
 * for.
 *
 * <pre>{@code
 * rootSchema.add("ORDERS", ParquetTable.open(Path.of("orders.parquet")));
 * }</pre>
 */
public final class ParquetTable extends AbstractTable implements NestedTable, TranslatableTable {
  private final List<Path> files;
  private final Shape.Struct row;
  private final long rowCount;
  private final LongAdder bytesRead = new LongAdder();

  private ParquetTable(List<Path> files) {
    this.files = files;
    long rows;
    try (ParquetFile first = ParquetFile.open(files.get(0), bytesRead)) {
      row = first.row();
      rows = first.rowCount();
    }
    for (Path path : files.subList(1, files.size())) {
      try (ParquetFile file = ParquetFile.open(path, bytesRead)) {
        file.checkColumns(row, files.get(0).toString());
        rows += file.rowCount();
      }
    }
    rowCount = rows;
  }

  /**
   * Opens a file, or the files in and under a folder, and reads their footers.
   *
   * @throws ParquetFileException if a file cannot be read, or the files differ in their columns
   */
  public static ParquetTable open(Path fileOrFolder) {
    return new ParquetTable(Folder.files(fileOrFolder));
  }

  /** Returns how many bytes this table has read from its files so far, footers included. */
  public long bytesRead() {
    return bytesRead.sum();
  }

  @Override
  public RelDataType getRowType(RelDataTypeFactory types) {
    return row.rowType(types);
  }

  @Override
  public Statistic getStatistic() {
    return Statistics.of((double) rowCount, List.of());
  }

  @Override
  public Enumerable<@Nullable Object[]> scan(DataContext root) {
    return scan(root, getRowType(root.getTypeFactory()));
  }

  @Override
  public Enumerable<@Nullable Object[]> scan(DataContext root, RelDataType rowType) {
    return new AbstractEnumerable<>() {
      @Override
      public Enumerator<@Nullable Object[]> enumerator() {
        return new RowEnumerator(files, row, rowType, bytesRead);
      }
    };
  }

  /**
   * For an ARRAY of ROW, Calcite's generated scan does not compile. A table that has no expression
   * is scanned by its interpreter instead.
   */
  @Override
  public RelNode toRel(RelOptTable.ToRelContext context, RelOptTable table) {
    ImmutableList<String> names = ImmutableList.copyOf(table.getQualifiedName());
    return LogicalTableScan.create(
        context.getCluster(),
        RelOptTableImpl.create(table.getRelOptSchema(), table.getRowType(), this, names),
        context.getTableHints());
  }
}
