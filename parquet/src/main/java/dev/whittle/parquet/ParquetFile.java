package dev.whittle.parquet;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.base.Throwables;
import dev.whittle.rules.scan.Batch;
import dev.whittle.rules.scan.LeafFilter;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import org.apache.parquet.CorruptDeltaByteArrays;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.filter2.columnindex.RowRanges;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.ColumnPath;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/**
 * One file, whose footer has been read. Whatever goes wrong in it comes out as a {@link
 * ParquetFileException}.
 */
final class ParquetFile {
  private static final String MAGIC = "PAR1";
  private static final String ENCRYPTED_MAGIC = "PARE";

  private final Path path;
  private final ParquetFileReader reader;
  private final Shape.Struct row;

  private final CountingFile bytes;

  private ParquetFile(Path path, CountingFile bytes, ParquetFileReader reader, Shapes shapes) {
    this.bytes = bytes;
    this.path = path;
    this.reader = reader;
    this.row = shapes.struct(reader.getFileMetaData().getSchema());
  }

  static ParquetFile open(Path path, LongAdder bytesRead, Shapes shapes) {
    try (CountingFile bytes = new CountingFile(path, bytesRead)) {
      checkMagic(path);
      ParquetReadOptions options =
          ParquetReadOptions.builder(new PlainParquetConfiguration())
              .withCodecFactory(new Codecs())
              .usePageChecksumVerification()
              .build();
      return new ParquetFile(path, bytes, ParquetFileReader.open(bytes, options), shapes);
    } catch (IOException | RuntimeException e) {
      throw failure(path, e);
    }
  }

  /** Parquet's own check cannot tell a file that was cut from one of another kind. */
  private static void checkMagic(Path path) throws IOException {
    try (FileChannel file = FileChannel.open(path)) {
      String head = magicAt(file, 0);
      if (file.size() == 0) {
        throw new ParquetFileException(path, "the file is empty");
      }
      if (head.equals(ENCRYPTED_MAGIC)) {
        throw new ParquetFileException(path, "encrypted files are not supported");
      }
      if (!head.equals(MAGIC)) {
        throw new ParquetFileException(path, "not a Parquet file");
      }
      long tail = Math.max(file.size() - MAGIC.length(), MAGIC.length());
      if (!magicAt(file, tail).equals(MAGIC)) {
        throw new ParquetFileException(path, "the file is cut short: it has no footer");
      }
    }
  }

  private static String magicAt(FileChannel file, long position) throws IOException {
    ByteBuffer bytes = ByteBuffer.allocate(MAGIC.length());
    file.read(bytes, position);
    return new String(bytes.array(), ISO_8859_1);
  }

  Column column() {
    return row.column("", path.toString());
  }

  boolean lacks(String column) {
    return row.find(List.of(column)).get(0) == null;
  }

  MessageType schema() {
    return reader.getFileMetaData().getSchema();
  }

  long rowCount() {
    return reader.getRecordCount();
  }

  /**
   * Returns a step that fills {@code batch} with the next rows, and says whether there were any. A
   * file is read once.
   *
   * @param constants the values of the columns that its folders give
   */
  BooleanSupplier fill(
      Batch batch, Map<String, @Nullable Object> constants, List<LeafFilter> filters) {
    try {
      return new Groups(
          batch,
          Leaf.of(row, batch, constants),
          filters.stream()
              .filter(filter -> !constants.containsKey(filter.path().get(0)))
              .map(filter -> Skipping.of(filter, row, batch.row().type()))
              .toList());
    } catch (RuntimeException e) {
      throw failure(path, e);
    }
  }

  private static ParquetFileException failure(Path path, Exception error) {
    if (error instanceof ParquetFileException known) {
      return known;
    }
    if (error instanceof NoSuchFileException) {
      return new ParquetFileException(path, "no such file", error);
    }
    if (error instanceof AccessDeniedException) {
      return new ParquetFileException(path, "no permission to read the file", error);
    }
    if (error instanceof UnsupportedOperationException) {
      return new ParquetFileException(path, String.valueOf(error.getMessage()), error);
    }
    Throwable root = Throwables.getRootCause(error);
    String detail =
        Objects.toString(root.getMessage(), "")
            .lines()
            .findFirst()
            .orElse(root.getClass().getSimpleName());
    return new ParquetFileException(path, "the file is damaged: " + detail, error);
  }

  /** Reads one row group at a time. */
  private final class Groups implements BooleanSupplier {
    /**
     * Choosing pages takes the slower reader, so it must spare this many rows for each that is
     * read.
     */
    private static final int WORTH_CHOOSING = 4;

    private final Batch batch;
    private final List<Leaf> leaves;
    private final List<Skipping> filters;
    private final List<Leaf.Reader> readers = new ArrayList<>();
    private final Set<ColumnPath> paths;
    private int nextGroup;
    private long leftInGroup;

    Groups(Batch batch, List<Leaf> leaves, List<Skipping> filters) {
      this.batch = batch;
      this.leaves = leaves;
      this.filters = filters;
      List<ColumnDescriptor> columns =
          leaves.stream().flatMap(leaf -> leaf.schema().getColumns().stream()).toList();
      this.paths =
          columns.stream()
              .map(column -> ColumnPath.get(column.getPath()))
              .collect(Collectors.toSet());
      reader.setRequestedSchema(columns);
    }

    @Override
    public boolean getAsBoolean() {
      try (bytes) {
        while (leftInGroup == 0 && nextGroup < reader.getRowGroups().size()) {
          open(nextGroup++);
        }
        batch.setSize((int) Math.min(leftInGroup, batch.row().nulls().length));
        leftInGroup -= batch.size();
        for (Leaf.Reader leaf : readers) {
          leaf.read(batch.size());
        }
        return batch.size() > 0;
      } catch (IOException | RuntimeException e) {
        throw failure(path, e);
      }
    }

    private void open(int index) throws IOException {
      BlockMetaData group = reader.getRowGroups().get(index);
      readers.clear();
      if (group.getRowCount() == 0 || !filters.stream().allMatch(filter -> filter.mayPass(group))) {
        return;
      }
      List<ColumnChunkMetaData> chunks =
          group.getColumns().stream().filter(chunk -> paths.contains(chunk.getPath())).toList();
      chunks.forEach(this::checkCodec);
      RowRanges chosen =
          chunks.stream().allMatch(chunk -> chunk.getOffsetIndexReference() != null)
              ? fewestPages(group)
              : null;
      leftInGroup = chosen == null ? group.getRowCount() : chosen.rowCount();
      if (leaves.isEmpty() || leftInGroup == 0) {
        return;
      }
      PageReadStore pages =
          chosen == null ? reader.readRowGroup(index) : reader.readFilteredRowGroup(index, chosen);
      // Old writers let such a page depend on the one before.
      boolean isDirect =
          chosen == null
              && !CorruptDeltaByteArrays.requiresSequentialReads(
                  reader.getFileMetaData().getCreatedBy(),
                  chunks.stream()
                          .anyMatch(
                              chunk -> chunk.getEncodings().contains(Encoding.DELTA_BYTE_ARRAY))
                      ? Encoding.DELTA_BYTE_ARRAY
                      : Encoding.PLAIN);
      for (Leaf leaf : leaves) {
        readers.add(
            isDirect && leaf.shape() instanceof Scalar scalar && leaf.target() != null
                ? new ScalarReader(leaf, scalar, leaf.target(), pages)
                : leaf.assembling(pages, reader.getFileMetaData()));
      }
    }

    private @Nullable RowRanges fewestPages(BlockMetaData group) throws IOException {
      RowRanges fewest = null;
      for (Skipping filter : filters) {
        RowRanges rows = filter.pages(group, reader);
        if (rows != null
            && rows.rowCount()
                <= (fewest == null ? group.getRowCount() / WORTH_CHOOSING : fewest.rowCount())) {
          fewest = rows;
        }
      }
      return fewest;
    }

    private void checkCodec(ColumnChunkMetaData chunk) {
      if (!Codecs.supports(chunk.getCodec())) {
        throw new ParquetFileException(
            path, "the " + chunk.getCodec() + " codec is not supported; write with ZSTD or SNAPPY");
      }
    }
  }
}
