package dev.whittle.parquet;

import com.google.common.collect.ImmutableList;
import dev.whittle.rules.scan.Batch;
import dev.whittle.rules.scan.ExactTable;
import dev.whittle.rules.scan.LeafFilter;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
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
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.parquet.schema.MessageType;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;

/**
 * A Parquet file, or a folder of them, as a table. It reads only the column chunks that it is asked
 * for.
 *
 * <pre>{@code
 * rootSchema.add("ORDERS", ParquetTable.open(Path.of("orders.parquet")));
 * }</pre>
 */
public final class ParquetTable extends AbstractTable implements ExactTable, TranslatableTable {
  /** A batch of a few columns fits the processor's cache. */
  private static final int BATCH_ROWS = 1_024;

  private final Path root;
  private final Shapes shapes;
  private final List<Path> files;
  private final Column stored;
  private final Partitions partitions;
  private final long rowCount;
  private final LongAdder bytesRead = new LongAdder();

  private ParquetTable(Path root, Shapes shapes) {
    this.root = root;
    this.shapes = shapes;
    this.files = Folder.files(root);
    Column merged = Column.leaf("", SqlTypeName.NULL, "");
    MessageType previous = null;
    long rows = 0;
    for (Path path : files) {
      ParquetFile file = ParquetFile.open(path, bytesRead, shapes);
      if (!file.schema().equals(previous)) {
        merged = merged.merge(file.column(), "", /* mayGrow= */ true);
      }
      previous = file.schema();
      rows += file.rowCount();
    }
    this.stored = merged;
    this.partitions = new Partitions(root, files, merged.partNames());
    this.rowCount = rows;
  }

  /**
   * Opens a file, or the files in and under a folder, and reads their footers.
   *
   * @throws ParquetFileException if a file cannot be read, or two files have a column of types that
   *     do not merge
   */
  public static ParquetTable open(Path fileOrFolder) {
    return new ParquetTable(fileOrFolder, new Shapes(/* cutsTimes= */ false));
  }

  /**
   * Opens the files again, as a table that drops the digits of a time that its SQL type does not
   * hold. This one fails on such a value.
   */
  public ParquetTable cuttingTimes() {
    return new ParquetTable(root, new Shapes(/* cutsTimes= */ true));
  }

  @Override
  @API(status = API.Status.INTERNAL)
  public boolean needsExactTypes() {
    return row().needsExactTypes();
  }

  /** Returns how many bytes this table has read from its files so far, footers included. */
  public long bytesRead() {
    return bytesRead.sum();
  }

  @Override
  public RelDataType getRowType(RelDataTypeFactory types) {
    return row().rowType(types);
  }

  private Column row() {
    return stored.withParts(
        Stream.concat(stored.parts().stream(), partitions.columns().stream()).toList());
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
    return ExactTable.super.scan(root, rowType);
  }

  @Override
  public Enumerable<Batch> batches(
      DataContext root, RelDataType rowType, List<LeafFilter> filters) {
    return new AbstractEnumerable<>() {
      @Override
      public Enumerator<Batch> enumerator() {
        return new Batches(new Batch(rowType, (int) Math.min(rowCount + 1, BATCH_ROWS)), filters);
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

  /** Reads the files in turn. None is open between two batches. */
  private final class Batches implements Enumerator<Batch> {
    private final Batch batch;
    private final List<LeafFilter> filters;
    private int nextFile;
    private BooleanSupplier fill = () -> false;

    Batches(Batch batch, List<LeafFilter> filters) {
      this.batch = batch;
      this.filters = filters;
    }

    @Override
    public boolean moveNext() {
      while (!fill.getAsBoolean()) {
        close();
        if (nextFile == files.size()) {
          return false;
        }
        Path path = files.get(nextFile++);
        RelDataType row = batch.row().type();
        if (Partitions.mayPass(
            partitions.of(path, row, name -> !stored.partNames().contains(name)), filters)) {
          ParquetFile file = ParquetFile.open(path, bytesRead, shapes);
          // Fails if the file has changed its types since the table was opened.
          stored.merge(file.column(), "", /* mayGrow= */ false);
          Map<String, @Nullable Object> constants = partitions.of(path, row, file::lacks);
          if (Partitions.mayPass(constants, filters)) {
            fill = file.fill(batch, constants, filters);
          }
        }
      }
      return true;
    }

    @Override
    public Batch current() {
      return batch;
    }

    @Override
    public void reset() {
      close();
      nextFile = 0;
    }

    @Override
    public void close() {
      fill = () -> false;
    }
  }
}
