package dev.whittle.parquet;

import static java.util.Objects.requireNonNull;

import dev.whittle.rules.scan.LeafFilter;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.calcite.avatica.util.ByteString;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.filter2.columnindex.RowRanges;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.internal.column.columnindex.ColumnIndex;
import org.apache.parquet.internal.column.columnindex.OffsetIndex;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.PrimitiveType;
import org.jspecify.annotations.Nullable;

/**
 * Tests one filter against the statistics of one file. parquet-java has already dropped those that
 * old writers got wrong.
 *
 * @param leaf the leaf that the filter reads, or null if the file lacks it
 * @param path the file's own names on the way there
 */
record Skipping(LeafFilter filter, @Nullable Scalar leaf, List<String> path) {
  static Skipping of(LeafFilter filter, Shape.Struct row, RelDataType rowType) {
    RelDataType type = rowType;
    List<String> path = new ArrayList<>();
    Shape shape = row;
    for (String name : filter.path()) {
      shape = shape instanceof Shape.Struct struct ? struct.find(List.of(name)).get(0) : null;
      type = requireNonNull(type.getField(name, true, false)).getType();
      if (shape != null) {
        path.add(shape.stored().getName());
      }
    }
    return new Skipping(
        filter,
        shape instanceof Scalar scalar ? scalar.narrow(type) : null,
        shape == null ? List.of() : path);
  }

  private @Nullable ColumnChunkMetaData chunk(BlockMetaData group) {
    return group.getColumns().stream()
        .filter(chunk -> chunk.getPath().toList().equals(path))
        .findAny()
        .orElse(null);
  }

  boolean mayPass(BlockMetaData group) {
    ColumnChunkMetaData chunk = chunk(group);
    if (path.isEmpty() || chunk == null) {
      return !path.isEmpty() || filter.passesNull();
    }
    Statistics<?> statistics = chunk.getStatistics();
    return statistics == null
        || mayPass(
            statistics,
            statistics.isNumNullsSet() && statistics.getNumNulls() == group.getRowCount());
  }

  private boolean mayPass(Statistics<?> statistics, boolean isAllNull) {
    if (filter.passesNull()
        && (isAllNull || !statistics.isNumNullsSet() || statistics.getNumNulls() > 0)) {
      return true;
    }
    if (isAllNull || !filter.passesValues()) {
      return false;
    }
    Object least = statistics.hasNonNullValue() ? bound(statistics.genericGetMin()) : null;
    Object greatest = statistics.hasNonNullValue() ? bound(statistics.genericGetMax()) : null;
    return least == null || greatest == null || filter.mayPass(least, greatest);
  }

  /**
   * Returns null where the stored order is not SQL's. A text stays bytes, as a writer may have cut
   * it short.
   */
  private @Nullable Object bound(Object stored) {
    if (leaf == null
        || leaf.stored().getPrimitiveTypeName() == PrimitiveType.PrimitiveTypeName.INT96) {
      return null;
    }
    if (stored instanceof Binary bytes && leaf.typeName() != SqlTypeName.DECIMAL) {
      return leaf.stored().getPrimitiveTypeName() == PrimitiveType.PrimitiveTypeName.BINARY
              && leaf.typeName() == SqlTypeName.VARCHAR
          ? new ByteString(bytes.getBytes())
          : null;
    }
    try {
      return leaf.decode().apply(stored);
    } catch (UnsupportedOperationException outOfRange) {
      return null;
    }
  }

  /** Returns the rows of the pages that may pass, or null if the file has no index of them. */
  @Nullable RowRanges pages(BlockMetaData group, ParquetFileReader reader) throws IOException {
    ColumnChunkMetaData chunk = chunk(group);
    ColumnIndex index = chunk == null ? null : reader.readColumnIndex(chunk);
    OffsetIndex offsets = index == null ? null : reader.readOffsetIndex(chunk);
    if (chunk == null || index == null || offsets == null) {
      return null;
    }
    List<Boolean> allNull = index.getNullPages();
    List<Long> nulls = index.getNullCounts();
    List<ByteBuffer> least = index.getMinValues();
    List<ByteBuffer> greatest = index.getMaxValues();
    IntStream passing =
        IntStream.range(0, offsets.getPageCount())
            .filter(
                page -> {
                  Statistics.Builder statistics =
                      Statistics.getBuilderForReading(chunk.getPrimitiveType())
                          .withNumNulls(nulls == null ? -1 : nulls.get(page));
                  if (!allNull.get(page)) {
                    statistics
                        .withMin(Binary.fromConstantByteBuffer(least.get(page)).getBytes())
                        .withMax(Binary.fromConstantByteBuffer(greatest.get(page)).getBytes());
                  }
                  return mayPass(statistics.build(), allNull.get(page));
                });
    return org.apache.parquet.internal.filter2.columnindex.RowRanges.create(
        group.getRowCount(), passing.iterator(), offsets);
  }
}
