package dev.whittle.parquet;

import com.google.common.collect.Streams;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Finds the files of a table. */
final class Folder {
  private Folder() {}

  /** Returns a file itself, or a folder's files in the order of their names. */
  static List<Path> files(Path path) {
    if (!Files.exists(path)) {
      throw new ParquetFileException(path, "no such file or folder");
    }
    if (!Files.isDirectory(path)) {
      return List.of(path);
    }
    try (Stream<Path> all = Files.walk(path, FileVisitOption.FOLLOW_LINKS)) {
      List<Path> files =
          all.filter(file -> !Files.isDirectory(file) && !isBookkeeping(path.relativize(file)))
              .sorted()
              .toList();
      if (files.isEmpty()) {
        throw new ParquetFileException(path, "the folder has no Parquet files");
      }
      return files;
    } catch (IOException | UncheckedIOException e) {
      throw new ParquetFileException(path, "cannot list the folder: " + e.getMessage(), e);
    }
  }

  /** Writers leave such things as {@code _SUCCESS} and {@code .part-0.crc} beside the data. */
  private static boolean isBookkeeping(Path relative) {
    return Streams.stream(relative)
        .map(Path::toString)
        .anyMatch(name -> name.startsWith(".") || name.startsWith("_"));
  }
}
