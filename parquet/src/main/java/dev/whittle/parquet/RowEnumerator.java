package dev.whittle.parquet;

import java.nio.file.Path;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import org.apache.calcite.linq4j.Enumerator;
import org.apache.calcite.rel.type.RelDataType;
import org.jspecify.annotations.Nullable;

/** Reads a table's files in turn, with one open at a time. */
final class RowEnumerator implements Enumerator<@Nullable Object[]> {
  private final List<Path> files;
  private final Shape.Struct columns;
  private final RelDataType rowType;
  private final LongAdder bytesRead;

  private int nextFile;
  private @Nullable ParquetFile file;
  private Iterator<@Nullable Object[]> rows = Collections.emptyIterator();
  private @Nullable Object[] current = {};

  RowEnumerator(List<Path> files, Shape.Struct columns, RelDataType rowType, LongAdder bytesRead) {
    this.files = files;
    this.columns = columns;
    this.rowType = rowType;
    this.bytesRead = bytesRead;
  }

  @Override
  public @Nullable Object[] current() {
    return current;
  }

  @Override
  public boolean moveNext() {
    try {
      while (!rows.hasNext()) {
        close();
        if (nextFile == files.size()) {
          return false;
        }
        file = ParquetFile.open(files.get(nextFile++), bytesRead);
        file.checkColumns(columns, "the table as it was opened");
        rows = file.rows(rowType);
      }
      current = rows.next();
      return true;
    } catch (ParquetFileException e) {
      // Not all of Calcite's operators close an input that has failed.
      close();
      throw e;
    }
  }

  @Override
  public void reset() {
    close();
    nextFile = 0;
  }

  @Override
  public void close() {
    rows = Collections.emptyIterator();
    if (file != null) {
      file.close();
      file = null;
    }
  }
}
