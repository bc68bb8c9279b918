package dev.whittle.parquet;

import static dev.whittle.parquet.Engines.WHITTLE;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.base.Throwables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A file that cannot be read gets a message that names it and the cause. */
class BadFilesTest {
  @TempDir private Path folder;

  @Test
  void missing() {
    assertRefused(folder.resolve("gone.parquet"), "no such file or folder");
  }

  @Test
  void empty() throws IOException {
    assertRefused(folder, "the folder has no Parquet files");
    assertRefused(Files.createFile(folder.resolve("a.parquet")), "the file is empty");
  }

  @Test
  void ofAnotherKind() throws IOException {
    assertRefused(
        Files.writeString(folder.resolve("a.csv"), "id,name\n1,x\n"), "not a Parquet file");
    assertRefused(
        Files.writeString(folder.resolve("b.parquet"), "PARE....PARE"),
        "encrypted files are not supported");
  }

  @Test
  void cutAnywhere() throws Exception {
    Path file = numbers("a.parquet");
    byte[] whole = Files.readAllBytes(file);
    for (int length : new int[] {4, 7, whole.length / 2, whole.length - 1}) {
      Files.write(file, Arrays.copyOf(whole, length));
      assertRefused(file, "the file is cut short: it has no footer");
    }
  }

  @Test
  void damagedFooter() throws Exception {
    Path file = numbers("a.parquet");
    overwrite(file, (int) Files.size(file) - 108, 100);
    String message =
        assertThrows(ParquetFileException.class, () -> ParquetTable.open(file)).getMessage();
    assertTrue(message.startsWith(file + ": the file is damaged: "), message);
  }

  @Test
  void damagedPage() throws Exception {
    Path file = numbers("a.parquet");
    overwrite(file, 4, 100);
    String message = failureOf(ParquetTable.open(file), "SELECT * FROM t");
    assertTrue(message.startsWith(file + ": the file is damaged: "), message);
  }

  @Test
  void unsupportedTypeFailsOnlyTheQueriesThatReadIt() throws SQLException {
    Path file =
        Engines.write(folder.resolve("a.parquet"), "SELECT 1 AS id, INTERVAL 1 DAY AS span", "");
    ParquetTable table = ParquetTable.open(file);
    assertEquals(List.of("[1]"), Engines.calcite(WHITTLE, table, "SELECT id FROM t"));
    assertEquals(
        file + ": column span has the type INTERVAL, which is not supported",
        failureOf(table, "SELECT * FROM t"));
  }

  @Test
  void typesThatDoNotMerge() throws SQLException {
    Path first = Engines.write(folder.resolve("a.parquet"), "SELECT {'x': 1, 'y': 2} AS s", "");
    Path second = folder.resolve("b.parquet");
    Engines.write(second, "SELECT {'x': 1, 'y': 'two'} AS s", "");
    assertEquals(second + ": column s.y is VARCHAR here, but INTEGER in " + first, refusal(folder));
    Engines.write(second, "SELECT [1] AS s", "");
    assertEquals(second + ": column s is ARRAY here, but ROW in " + first, refusal(folder));
  }

  @ParameterizedTest
  @CsvSource({
    "_delta_log/00000.json, Delta",
    ".hoodie/hoodie.properties, Hudi",
    "metadata/v1.metadata.json, Iceberg",
    "_spark_metadata/0, Spark's streaming"
  })
  void tableFormats(String marker, String format) throws Exception {
    Files.createDirectories(folder.resolve(marker).getParent());
    Files.writeString(folder.resolve(marker), "{}");
    Files.createDirectories(folder.resolve("data"));
    numbers("data/a.parquet");
    assertRefused(
        folder,
        format
            + " tables are not supported: the files of this one include deleted, old or uncommitted rows");
    assertTrue(refusal(folder.resolve("data")).contains(format + " tables are not supported"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"DATE '12000-01-01'", "'infinity'::TIMESTAMP", "TIME '24:00:00'"})
  void valueOutOfRange(String value) throws SQLException {
    Path file =
        Engines.write(folder.resolve("a.parquet"), "SELECT 1 AS id, " + value + " AS v", "");
    ParquetTable table = ParquetTable.open(file);
    assertEquals(List.of("[1]"), Engines.calcite(WHITTLE, table, "SELECT id FROM t"));
    assertEquals(
        file + ": column v has a value that is out of range for its SQL type",
        failureOf(table, "SELECT v FROM t"));
  }

  @Test
  void changedAfterOpening() throws Exception {
    Path file = numbers("a.parquet");
    ParquetTable table = ParquetTable.open(file);
    Engines.write(file, "SELECT 'one' AS n", "");
    assertEquals(
        file + ": column n is VARCHAR here, but BIGINT in the table as it was opened",
        failureOf(table, "SELECT n FROM t"));
    Files.delete(file);
    assertEquals(file + ": no such file", failureOf(table, "SELECT n FROM t"));
  }

  private Path numbers(String name) throws SQLException {
    return Engines.write(folder.resolve(name), "FROM range(1000) AS r(n)", "");
  }

  private static void overwrite(Path file, int from, int count) throws IOException {
    byte[] bytes = Files.readAllBytes(file);
    Arrays.fill(bytes, from, from + count, (byte) -1);
    Files.write(file, bytes);
  }

  private static void assertRefused(Path path, String problem) {
    assertEquals(path + ": " + problem, refusal(path));
  }

  private static String refusal(Path path) {
    return assertThrows(ParquetFileException.class, () -> ParquetTable.open(path)).getMessage();
  }

  private static String failureOf(ParquetTable table, String sql) {
    Exception error = assertThrows(Exception.class, () -> Engines.calcite(WHITTLE, table, sql));
    return Throwables.getCausalChain(error).stream()
        .filter(ParquetFileException.class::isInstance)
        .findFirst()
        .orElseThrow(() -> new AssertionError(error))
        .getMessage();
  }
}
