package dev.whittle.parquet;

import com.google.common.collect.Streams;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds the files of a table. */
final class Folder {
  private static final Pattern HIVE_TRANSACTION =
      Pattern.compile("(base|(delete_)?delta)_\\d{7,}(_\\w+)?");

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
      Stream.iterate(path.toRealPath().getParent(), Objects::nonNull, Path::getParent)
          .forEach(above -> refuseTableFormat(above, path));
      List<Path> files = new ArrayList<>();
      for (Path entry :
          all.filter(entry -> !isBookkeeping(path.relativize(entry))).sorted().toList()) {
        BasicFileAttributes attributes = Files.readAttributes(entry, BasicFileAttributes.class);
        if (attributes.isDirectory()) {
          refuseTableFormat(entry, path);
        } else if (attributes.size() > 0) {
          files.add(entry);
        }
      }
      if (files.isEmpty()) {
        throw new ParquetFileException(path, "the folder has no Parquet files");
      }
      return files;
    } catch (IOException | UncheckedIOException e) {
      throw new ParquetFileException(path, "cannot list the folder: " + e.getMessage(), e);
    }
  }

  private static void refuseTableFormat(Path folder, Path table) {
    String[] snapshots =
        folder.resolve("metadata").toFile().list((parent, name) -> name.contains(".metadata.json"));
    String format =
        Files.isDirectory(folder.resolve("_delta_log"))
            ? "Delta"
            : Files.isDirectory(folder.resolve(".hoodie"))
                ? "Hudi"
                : snapshots != null && snapshots.length > 0
                    ? "Iceberg"
                    : Files.isDirectory(folder.resolve("_spark_metadata"))
                        ? "Spark's streaming"
                        : folder.startsWith(table)
                                && HIVE_TRANSACTION
                                    .matcher(String.valueOf(folder.getFileName()))
                                    .matches()
                            ? "Hive's transactional"
                            : null;
    if (format != null) {
      throw new ParquetFileException(
          table,
          "%s tables are not supported: the files of %s include deleted, old or uncommitted rows"
              .formatted(format, folder.equals(table) ? "this one" : folder));
    }
  }

  /**
   * Writers leave such things as {@code _SUCCESS} and {@code .part-0.crc} beside the data. A
   * partition's key may begin with an underscore.
   */
  private static boolean isBookkeeping(Path relative) {
    return Streams.stream(relative)
        .map(Path::toString)
        .anyMatch(name -> name.startsWith(".") || (name.startsWith("_") && !name.contains("=")));
  }
}
