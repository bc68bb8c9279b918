package dev.whittle.parquet;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Tables as Spark, Flink, Hive and DuckDB lay them out. */
class FoldersTest {
  @TempDir private Path folder;

  @Test
  void partitionsAreTypedColumns() throws Exception {
    Engines.write(
        folder,
        "SELECT i AS id, i % 3 AS day_no, ['a b/1', 'é+%', NULL][i % 3 + 1] AS kind, DATE '2025-01-01' + (i % 2)::INT AS due FROM range(12) AS r(i)",
        ", PARTITION_BY (day_no, kind, due), OVERWRITE");
    assertTrue(Files.isDirectory(folder.resolve("day_no=0/kind=a%20b%2F1")));
    assertSameRows("SELECT id, day_no + 1, kind, due FROM t");
    assertSameRows("SELECT id FROM t WHERE kind IS NULL AND due > DATE '2025-01-01'");
  }

  @Test
  void aKeyThatOnlySomeFilesStoreIsInAllRows() throws Exception {
    write("n=1/a.parquet", "SELECT 1 AS id, 1 AS n");
    write("n=2/a.parquet", "SELECT 2 AS id");
    ParquetTable table = ParquetTable.open(folder);
    assertEquals(List.of("[1, 1]", "[2, 2]"), rows(table, "SELECT id, n FROM t"));
    assertEquals(List.of("[2]"), rows(table, "SELECT id FROM t WHERE n > 1"));
  }

  @Test
  void aKeyWithAFractionIsANumber() throws Exception {
    write("p=9.5/v=1.1/a.parquet", "SELECT 1 AS id");
    write("p=100.0/v=1.10/a.parquet", "SELECT 2 AS id");
    assertEquals(
        List.of("[100.0, 2]"),
        rows(ParquetTable.open(folder), "SELECT MAX(p), COUNT(DISTINCT v) FROM t"));
  }

  @Test
  void aKeyIsUtf8InAnyLocale() throws Exception {
    for (String city : List.of("M%C3%BCnchen", "M%C3%B6nchen")) {
      Path partition =
          Files.createDirectories(Path.of(URI.create(folder.toUri() + "city=" + city)));
      Files.move(write("a.parquet", "SELECT 1 AS id"), partition.resolve("a.parquet"));
    }
    assertEquals(
        List.of("[Mönchen]", "[München]"), rows(ParquetTable.open(folder), "SELECT city FROM t"));
  }

  @Test
  void hivesTransactionsAreRefused() throws Exception {
    write("day=1/delta_0000002_0000002_0000/a.parquet", "SELECT 1 AS id");
    assertTrue(
        assertThrows(ParquetFileException.class, () -> ParquetTable.open(folder))
            .getMessage()
            .contains("Hive's transactional"));
  }

  @Test
  void hivesNameForNull() throws Exception {
    write("n=__HIVE_DEFAULT_PARTITION__/a.parquet", "SELECT 1 AS id");
    write("n=5/a.parquet", "SELECT 2 AS id");
    assertEquals(
        List.of("[1, null]", "[2, 6]"), rows(ParquetTable.open(folder), "SELECT id, n + 1 FROM t"));
  }

  @Test
  void aFilterOnAPartitionLeavesOtherFoldersUnopened() throws Exception {
    write("day_no=1/a.parquet", "SELECT 1 AS id");
    Path other = write("day_no=2/a.parquet", "SELECT 2 AS id");
    ParquetTable table = ParquetTable.open(folder);
    Files.delete(other);
    assertEquals(List.of("[1]"), rows(table, "SELECT id FROM t WHERE day_no < 2"));
  }

  @Test
  void aSchemaThatGrew() throws Exception {
    write(
        "a.parquet",
        "SELECT 1::SMALLINT AS id, {'x': 2} AS s, [{'p': 1}] AS l, 0.5::FLOAT AS f, 1.5::DECIMAL(4, 1) AS d");
    write(
        "b.parquet",
        "SELECT 1::BIGINT << 40 AS \"ID\", {'y': 'b', 'x': 3::BIGINT} AS s, [{'p': 2, 'q': 3}] AS l, 0.1::DOUBLE AS f, 2.25::DECIMAL(9, 2) AS d, TRUE AS extra");
    write("c.parquet", "SELECT 3 AS id");
    assertSameRows("SELECT id, s, l, f, d, extra FROM t");
    assertSameRows("SELECT t.s.y, l[1].q, t.s IS NULL FROM t");
    assertSameRows("SELECT id FROM t WHERE extra IS NULL OR t.s.y = 'b'");
  }

  @Test
  void aFileOfNoBytesIsSkipped() throws Exception {
    write("b.parquet", "SELECT 1 AS id");
    Files.createFile(folder.resolve("a.parquet"));
    assertEquals(List.of("[1]"), rows(ParquetTable.open(folder), "SELECT id FROM t"));
  }

  @Test
  void eachOfManyFilesCostsTheSame() throws Exception {
    Path first = write("0.parquet", "SELECT 1 AS id");
    long one = ParquetTable.open(folder).bytesRead();
    int files = Integer.getInteger("parquet.files", 1_000);
    for (int i = 1; i < files; i++) {
      Files.copy(first, folder.resolve(i + ".parquet"));
    }
    ParquetTable table = ParquetTable.open(folder);
    assertEquals(files * one, table.bytesRead());
    assertEquals(List.of("[" + files + "]"), rows(table, "SELECT SUM(id) FROM t"));
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void noFileIsOpenBetweenRowsOrAfterAFailure() throws Exception {
    Path file = write("a.parquet", "FROM range(5000) AS r(id)");
    ParquetTable table = ParquetTable.open(folder);
    try (Connection connection = Engines.connect(Engines.WHITTLE, table);
        Statement statement = connection.createStatement()) {
      ResultSet rows = statement.executeQuery("SELECT id FROM t");
      assertTrue(rows.next());
      statement.cancel();
      assertFalse(openFiles().contains(file));
    }
    assertThrows(Exception.class, () -> rows(table, "SELECT 1 / (id - 3000) FROM t"));
    assertFalse(openFiles().contains(file));
  }

  private static List<Path> openFiles() throws IOException {
    List<Path> open = new ArrayList<>();
    for (File descriptor : new File("/proc/self/fd").listFiles()) {
      open.add(descriptor.getCanonicalFile().toPath());
    }
    return open;
  }

  private Path write(String name, String query) throws IOException, SQLException {
    Files.createDirectories(folder.resolve(name).getParent());
    return Engines.write(folder.resolve(name), query, "");
  }

  private static List<String> rows(ParquetTable table, String sql) throws SQLException {
    return Engines.calcite(Engines.WHITTLE, table, sql);
  }

  private void assertSameRows(String sql) throws SQLException {
    List<String> expected = Engines.duckDb(folder.resolve("**/*.parquet"), sql);
    assertFalse(expected.isEmpty());
    assertEquals(expected, rows(ParquetTable.open(folder), sql), sql);
    assertEquals(expected, Engines.calcite(Engines.STOCK, ParquetTable.open(folder), sql), sql);
  }
}
