package dev.whittle.parquet;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** A Parquet file cannot be read. The message names the file and the cause, in one line. */
public final class ParquetFileException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  ParquetFileException(Path file, String problem) {
    this(file, problem, null);
  }

  ParquetFileException(Path file, String problem, @Nullable Throwable cause) {
    super(file + ": " + problem, cause);
  }
}
