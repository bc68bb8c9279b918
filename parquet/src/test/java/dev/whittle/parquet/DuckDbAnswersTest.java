package dev.whittle.parquet;

import static dev.whittle.parquet.Engines.STOCK;
import static dev.whittle.parquet.Engines.WHITTLE;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Files that DuckDB writes give DuckDB's own answers. */
class DuckDbAnswersTest {
  /** At each level, some values are NULL, some are empty, and some hold only NULLs. */
  private static final String ORDERS =
      """
      SELECT i::INT AS id, (i % 7)::INT AS k,
        CASE WHEN i % 5 = 0 THEN NULL ELSE {
          'city': CASE WHEN i % 4 > 0 THEN 'Tromsø ' || i % 3 END,
          'geo': CASE WHEN i % 3 > 0 THEN
              {'lat': CASE WHEN i % 4 > 0 THEN i / 4 END, 'lon': CASE WHEN i % 4 > 0 THEN -i END} END,
          'paid': CASE WHEN i % 4 > 0 THEN (i / 8)::DECIMAL(9, 2) END,
          'due': CASE WHEN i % 4 > 0 THEN DATE '1969-12-01' + i::INT END} END AS ship,
        CASE WHEN i % 6 = 0 THEN NULL ELSE list_transform(range(i % 4), lambda j:
          CASE WHEN (i + j) % 7 > 0 THEN {'note': 'n' || j, 'sku': i * 10 + j, 'sizes': range(j)} END)
          END AS items,
        CASE i % 4 WHEN 0 THEN NULL WHEN 1 THEN MAP {}
          ELSE MAP {'a': {'x': i, 'y': 'y' || i}, 'b': NULL} END AS attrs,
        CASE WHEN i % 9 > 0 THEN [[i, NULL], NULL, []] END AS grid
      FROM range(60) AS r(i)""";

  @TempDir private static Path folder;
  private static Path orders;

  @BeforeAll
  static void writeOrders() throws SQLException {
    orders = Engines.write(folder.resolve("orders.parquet"), ORDERS, "");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT id, k, ship, items, attrs FROM t",
        "SELECT COUNT(*) FROM t",
        "SELECT 1 FROM t",
        "SELECT k, COUNT(*), MAX(id) FROM t GROUP BY k",
        "SELECT t.ship.geo.lon, t.ship.due, id FROM t",
        "SELECT ship.city FROM t WHERE ship.geo.lat > 3",
        "SELECT t.ship.geo, t.ship.geo.lat FROM t",
        "SELECT id, t.ship IS NULL, t.ship.geo IS NOT NULL FROM t",
        "SELECT t.ship.city FROM t WHERE t.ship.geo IS NULL",
        "SELECT t.ship.city, SUM(t.ship.paid) FROM t GROUP BY t.ship.city",
        "SELECT id, items[1].sku, items[2].sizes[1] FROM t",
        "SELECT items[k + 1].note FROM t",
        "SELECT items[1].sku, items[2] FROM t",
        "SELECT id, items IS NULL, items[1] IS NULL FROM t",
        "SELECT id, attrs['a'].x, attrs['b'].x, attrs['c'].x FROM t",
        "SELECT grid[1][1], grid[2], grid[3] FROM t",
        "SELECT a.ship.geo.lat, b.ship.geo.lon FROM t AS a JOIN t AS b ON a.k = b.id",
        "SELECT a.ship.city, b.items[1].sku FROM t AS a LEFT JOIN t AS b ON a.ship.geo.lon = -b.k",
        "SELECT a.ship.geo.lon FROM t AS a UNION ALL SELECT b.items[1].sku FROM t AS b",
        "SELECT x.ship.city FROM (SELECT * FROM t ORDER BY id DESC LIMIT 7) AS x",
        "SELECT id FROM t AS a WHERE EXISTS (SELECT 1 FROM t AS b WHERE b.ship.geo.lon = -a.k)",
        "SELECT id, SUM(t.ship.paid) OVER (PARTITION BY k ORDER BY id) FROM t",
      })
  void sameQuery(String sql) throws SQLException {
    assertSameRows(orders, sql, sql);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          SELECT id, CARDINALITY(items) FROM t | SELECT id, len(items) FROM t
          SELECT u.sku FROM (SELECT * FROM t WHERE id = 3) AS o, UNNEST(o.items) AS u | SELECT unnest(items).sku FROM t WHERE id = 3
          """)
  void sameQueryInEachDialect(String calcite, String duckDb) throws SQLException {
    assertSameRows(orders, calcite, duckDb);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          BOOLEAN         | true, false
          TINYINT         | -128, 127
          SMALLINT        | -32768, 32767
          INTEGER         | -2147483648, 2147483647
          BIGINT          | -9223372036854775808, 9223372036854775807
          UTINYINT        | 0, 255
          USMALLINT       | 0, 65535
          UINTEGER        | 0, 4294967295
          UBIGINT         | '0', '18446744073709551615'
          FLOAT           | -1.5, 3e38
          DOUBLE          | '-0.1', 'inf'
          DECIMAL(4, 1)   | -999.9, 0.5
          DECIMAL(18, 4)  | -99999999999999.9999, 1
          DECIMAL(38, 20) | '-999999999999999999.99999999999999999999', '0.00000000000000000001'
          VARCHAR         | '', 'żółw 🐢'
          BLOB            | '', '\\xFF\\x00'
          UUID            | 'f81d4fae-7dec-11d0-a765-00a0c91e6bf6', '00000000-0000-0000-0000-000000000001'
          ENUM('a', 'b')  | 'a', 'b'
          DATE            | '1969-12-31', '2400-02-29'
          TIMESTAMP       | '1969-12-31 23:59:59.999', '2025-03-30 02:30:00.12'
          TIMESTAMP_MS    | '1969-12-31 23:59:59.999', '2025-03-30 02:30:00.12'
          TIMESTAMP_NS    | '1969-12-31 23:59:59.999', '2025-03-30 02:30:00.12'
          """)
  void scalarType(String type, String values) throws SQLException {
    Path file = values(type, values);
    String sql = "SELECT v, t.s.v, t.s.v = v FROM t";
    assertSameRows(file, sql, sql);
  }

  @Test
  void timestampWithZoneIsAnInstant() throws SQLException {
    ParquetTable table = ParquetTable.open(values("TIMESTAMPTZ", "'2025-01-31 08:00:00+02'"));
    assertEquals(
        List.of("[2025-01-31 15:00:00]", "[null]"),
        Engines.calcite(
            WHITTLE + "timeZone=Asia/Tokyo",
            table,
            "SELECT CAST(CAST(v AS TIMESTAMP) AS VARCHAR) FROM t"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "COMPRESSION uncompressed",
        "COMPRESSION snappy, PARQUET_VERSION v2",
        "COMPRESSION gzip",
        "COMPRESSION zstd, PARQUET_VERSION v2",
        "COMPRESSION lz4_raw",
        "COMPRESSION brotli"
      })
  void codecsAndEncodingsOverSeveralRowGroups(String options) throws SQLException {
    Path file =
        Engines.write(
            folder.resolve("codec.parquet"),
            ORDERS.replace("range(60)", "range(5000)"),
            ", ROW_GROUP_SIZE 2048, " + options);
    String sql = "SELECT id, ship, items, attrs FROM t";
    assertEquals(Engines.duckDb(file, sql), Engines.calcite(WHITTLE, ParquetTable.open(file), sql));
  }

  @Test
  void folderOfFilesWhoseColumnsDifferInOrder() throws SQLException, IOException {
    Path parts = folder.resolve("my parts");
    Files.createDirectories(parts.resolve("later"));
    Engines.write(parts.resolve("a.parquet"), "SELECT 1 AS id, {'x': 2, 'y': 3} AS s", "");
    Engines.write(parts.resolve("b.parquet"), "SELECT 1 AS id, {'x': 2, 'y': 3} AS s LIMIT 0", "");
    Engines.write(parts.resolve("later/c.parquet"), "SELECT {'y': 6, 'x': 5} AS s, 4 AS id", "");
    Files.createFile(parts.resolve("_SUCCESS"));
    Files.createFile(parts.resolve(".a.parquet.crc"));
    ParquetTable table = ParquetTable.open(parts);

    assertEquals(
        List.of("[1, [2, 3]]", "[4, [5, 6]]"), Engines.calcite(WHITTLE, table, "SELECT * FROM t"));
    for (String sql : List.of("SELECT id, t.s.y FROM t", "SELECT COUNT(*) FROM t")) {
      assertEquals(
          Engines.duckDb(parts.resolve("**/[a-z].parquet"), sql),
          Engines.calcite(WHITTLE, table, sql));
    }
  }

  private static Path values(String type, String values) throws SQLException {
    return Engines.write(
        folder.resolve("values.parquet"),
        "SELECT v::%1$s AS v, {'v': v::%1$s} AS s FROM unnest([%2$s, NULL]) AS u(v)"
            .formatted(type, values),
        "");
  }

  private static void assertSameRows(Path file, String calcite, String duckDb) throws SQLException {
    List<String> expected = Engines.duckDb(file, duckDb);
    assertFalse(expected.isEmpty());
    ParquetTable table = ParquetTable.open(file);
    assertEquals(expected, Engines.calcite(WHITTLE, table, calcite), "Whittle: " + calcite);
    assertEquals(expected, Engines.calcite(STOCK, table, calcite), "stock: " + calcite);
  }
}
