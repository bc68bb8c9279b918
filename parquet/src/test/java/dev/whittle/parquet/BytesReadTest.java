package dev.whittle.parquet;

import static dev.whittle.parquet.Engines.WHITTLE;
import static java.util.stream.Collectors.joining;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A scan reads the footer and the chunks that the plan needs, and not a byte more. */
class BytesReadTest {
  @TempDir private static Path folder;
  private static Path file;

  @BeforeAll
  static void write() throws SQLException {
    file =
        Engines.write(
            folder.resolve("t.parquet"),
            """
            SELECT i AS id, {'note': md5(i::TEXT), 'a': i % 50, 'geo': {'lat': i / 7, 'lon': i % 9}} AS s,
              [{'label': sha1(i::TEXT), 'sku': i % 300}] AS items,
              MAP {'k': {'x': i % 700, 'y': sha256(i::TEXT)}} AS attrs
            FROM range(5000) AS r(i)""",
            ", ROW_GROUP_SIZE 2048");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          SELECT COUNT(*) FROM t                                          | ""
          SELECT SUM(id) FROM t                                           | id
          SELECT t.s.geo.lat FROM t                                       | lat
          SELECT t.s.geo FROM t                                           | lat lon
          SELECT t.s.geo.lat FROM t WHERE t.s.a > 3                       | lat a
          SELECT COUNT(*) FROM t WHERE t.s.a > 3                          | a
          SELECT id, s IS NULL FROM t                                     | id a
          SELECT t.s.note, s IS NULL FROM t                               | note
          SELECT items[1].sku FROM t                                      | sku
          SELECT CARDINALITY(items) FROM t                                | sku
          SELECT attrs['k'].x FROM t                                      | key x
          SELECT t.s.a FROM t JOIN (VALUES 1, 2) AS v(id) ON t.id = v.id  | id a
          """)
  void readsJustTheseLeaves(String sql, String leaves) throws SQLException {
    assertEquals(sizeOf(leaves), bytesBeyondFooter(WHITTLE, sql), sql);
  }

  @Test
  void readsEverythingWithTheRuleOff() throws SQLException {
    assertEquals(
        sizeOf("id note a lat lon label sku key x y"),
        bytesBeyondFooter(WHITTLE + "disabledRules=NestedScanRule", "SELECT t.s.a FROM t"));
  }

  private static long bytesBeyondFooter(String url, String sql) throws SQLException {
    ParquetTable table = ParquetTable.open(file);
    long footer = table.bytesRead();
    Engines.calcite(url, table, sql);
    return table.bytesRead() - 2 * footer;
  }

  /** Asks DuckDB how large the leaves' chunks are. */
  private static long sizeOf(String leaves) throws SQLException {
    String names = Arrays.stream(leaves.split(" ")).collect(joining("', '", "'", "'"));
    List<String> sum =
        Engines.duckDb(
            file,
            """
            SELECT COALESCE(SUM(total_compressed_size), 0) FROM parquet_metadata('%s')
            WHERE string_split(path_in_schema, ', ')[-1] IN (%s)"""
                .formatted(file, names));
    return Long.parseLong(sum.get(0).replaceAll("\\D", ""));
  }
}
