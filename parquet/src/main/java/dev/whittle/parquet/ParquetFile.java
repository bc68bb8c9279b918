package dev.whittle.parquet;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.base.Throwables;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Iterator;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.atomic.LongAdder;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.MessageColumnIO;
import org.apache.parquet.io.RecordReader;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/** One open file. Whatever goes wrong in it comes out as a {@link ParquetFileException}. */
final class ParquetFile implements AutoCloseable {
  private static final String MAGIC = "PAR1";
  private static final String ENCRYPTED_MAGIC = "PARE";

  private final Path path;
  private final ParquetFileReader reader;
  private final Shape.Struct row;

  private ParquetFile(Path path, ParquetFileReader reader) {
    this.path = path;
    this.reader = reader;
    this.row = Shapes.struct(reader.getFileMetaData().getSchema());
  }

  static ParquetFile open(Path path, LongAdder bytesRead) {
    try {
      checkMagic(path);
      ParquetReadOptions options =
          ParquetReadOptions.builder(new PlainParquetConfiguration())
              .withCodecFactory(new Codecs())
              .usePageChecksumVerification()
              .build();
      return new ParquetFile(
          path, ParquetFileReader.open(new CountingFile(path, bytesRead), options));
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

  Shape.Struct row() {
    return row;
  }

  long rowCount() {
    return reader.getRecordCount();
  }

  /** Checks that the file has the same leaves as another, in any order. */
  void checkColumns(Shape.Struct expected, String other) {
    Map<String, String> theirs = new TreeMap<>();
    Map<String, String> ours = new TreeMap<>();
    expected.addLeaves("", theirs);
    row.addLeaves("", ours);
    theirs.forEach(
        (leaf, type) -> {
          String own = ours.remove(leaf);
          if (!type.equals(own)) {
            throw new ParquetFileException(
                path,
                "column %s is %s here, but %s in %s"
                    .formatted(leaf, Objects.requireNonNullElse(own, "missing"), type, other));
          }
        });
    if (!ours.isEmpty()) {
      throw new ParquetFileException(
          path, "column " + Collections.min(ours.keySet()) + " is missing in " + other);
    }
  }

  /** Returns the rows, with the fields of {@code rowType}. A file is read once. */
  Iterator<@Nullable Object[]> rows(RelDataType rowType) {
    try {
      return new Rows(row.narrow(rowType));
    } catch (RuntimeException e) {
      throw failure(path, e);
    }
  }

  @Override
  public void close() {
    try {
      reader.close();
    } catch (IOException e) {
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
  private final class Rows implements Iterator<@Nullable Object[]> {
    private final MessageColumnIO columns;
    private final RowMaterializer materializer;
    private long leftInFile = rowCount();
    private long leftInGroup;
    private @Nullable RecordReader<@Nullable Object[]> group;

    Rows(Shape.Struct wanted) {
      MessageType stored = reader.getFileMetaData().getSchema();
      MessageType requested = new MessageType(stored.getName(), wanted.stored().getFields());
      checkCodecs(requested);
      reader.setRequestedSchema(requested);
      columns =
          new ColumnIOFactory(reader.getFileMetaData().getCreatedBy())
              .getColumnIO(requested, stored);
      materializer = new RowMaterializer(wanted);
    }

    private void checkCodecs(MessageType requested) {
      for (BlockMetaData block : reader.getRowGroups()) {
        for (ColumnChunkMetaData chunk : block.getColumns()) {
          if (requested.containsPath(chunk.getPath().toArray())
              && !Codecs.supports(chunk.getCodec())) {
            throw new ParquetFileException(
                path,
                "the " + chunk.getCodec() + " codec is not supported; write with ZSTD or SNAPPY");
          }
        }
      }
    }

    @Override
    public boolean hasNext() {
      return leftInFile > 0;
    }

    @Override
    public @Nullable Object[] next() {
      try {
        while (group == null || leftInGroup == 0) {
          PageReadStore pages = reader.readNextRowGroup();
          leftInGroup = pages.getRowCount();
          group = columns.getRecordReader(pages, materializer);
        }
        leftInGroup--;
        leftInFile--;
        return group.read();
      } catch (IOException | RuntimeException e) {
        throw failure(path, e);
      }
    }
  }
}
