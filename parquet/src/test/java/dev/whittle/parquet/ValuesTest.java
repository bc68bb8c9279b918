package dev.whittle.parquet;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Struct;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Values that stock Calcite refuses or gets wrong give DuckDB's rows in the driver. */
class ValuesTest {
  @TempDir private static Path folder;
  private static Path file;

  @BeforeAll
  static void write() throws SQLException {
    file =
        Engines.write(
            folder.resolve("t.parquet"),
            """
        SELECT i AS id, ['東京', 'Tromsø', '🐢'][i % 3 + 1] AS city, MAP {i % 2: 'v' || i} AS m,
          CASE WHEN i > 0 THEN [[1, 2], NULL, []] END AS grid, {'a': i % 2, 'g': {'b': NULLIF(i % 3, 0)}} AS s,
          TIMESTAMPTZ '2025-03-09 00:00:00+00' + i * INTERVAL 4 HOUR AS ts, {'ts': ts} AS event
        FROM range(12) AS r(i)""",
            "");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT id FROM t WHERE city = '東京'",
        "SELECT id, city || '市' FROM t WHERE city IN ('🐢', 'Tromsø') OR city LIKE '東%'",
        "SELECT CASE WHEN id > 3 THEN '東' ELSE city END, REPLACE(city, '京', 'x') FROM t",
        "SELECT id, m[1] FROM t",
        "SELECT grid FROM t",
        "SELECT s, COUNT(*) FROM t GROUP BY s",
        "SELECT a.id, b.id FROM t AS a JOIN t AS b ON a.s IS NOT DISTINCT FROM b.s",
        "SELECT MIN(s), MAX(s) FROM t"
      })
  void sameQuery(String sql) throws SQLException {
    assertEquals(
        Engines.duckDb(file, sql), Engines.calcite(Engines.WHITTLE, ParquetTable.open(file), sql));
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTC", "Asia/Tokyo", "America/New_York", "Asia/Kolkata"})
  void anInstantIsTheSameLocalTimeEverywhere(String zone) throws SQLException {
    String sql =
        """
        SELECT id, CAST(CAST(%1$s AS TIMESTAMP) AS VARCHAR), EXTRACT(HOUR FROM %1$s), EXTRACT(DAY FROM %1$s), CAST(CAST(%1$s AS DATE) AS VARCHAR),
          %1$s > TIMESTAMP '2025-03-09 18:00:00', %1$s >= DATE '2025-03-10'
        FROM t""";
    String url = Engines.WHITTLE + "timeZone=" + zone;
    String local = "(ts AT TIME ZONE '" + zone + "')";
    ParquetTable table = ParquetTable.open(file);
    for (String column : List.of("ts", "t.event.ts")) {
      assertEquals(
          Engines.duckDb(file, sql.formatted(local)),
          Engines.calcite(url, table, sql.formatted(column)));
    }
    try (Connection connection = Engines.connect(url, table);
        ResultSet row =
            connection
                .createStatement()
                .executeQuery(
                    "SELECT ts, event, CAST(CAST(ts AS TIMESTAMP) AS VARCHAR) FROM t WHERE id = 3")) {
      assertTrue(row.next());
      assertEquals(row.getString(3) + ".000000", row.getString(1));
      assertEquals(Instant.parse("2025-03-09T12:00:00Z"), row.getTimestamp(1).toInstant());
      assertEquals(row.getObject(1), ((Struct) row.getObject(2)).getAttributes()[0]);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTC", "Asia/Tokyo", "America/New_York"})
  void theCalendarOfAnInstantIsTheLocalOne(String zone) throws SQLException {
    String local = "(ts AT TIME ZONE '" + zone + "')";
    assertEquals(
        Engines.duckDb(
            file,
            """
            SELECT id, CAST(CAST(date_trunc('day', %1$s) AS TIMESTAMP) AS VARCHAR), CAST(%1$s + INTERVAL 1 MONTH AS VARCHAR),
              CAST(last_day(%1$s - INTERVAL 1 MONTH) AS VARCHAR), strftime(%1$s, '%%H'), %1$s >= DATE '2025-03-10',
              %1$s > TIMESTAMP '2025-03-09 18:00:00', '2025-03-09 18:00:00',
              CAST((epoch(ts) - epoch(TIMESTAMP '2025-03-08 00:00:00' AT TIME ZONE '%2$s')) / 3600 AS INT)
            FROM t WHERE id > 2"""
                .formatted(local, zone)),
        Engines.calcite(
            Engines.WHITTLE + "fun=bigquery;caseSensitive=false;timeZone=" + zone,
            ParquetTable.open(file),
            """
            SELECT id, CAST(CAST(TIMESTAMP_TRUNC(ts, DAY) AS TIMESTAMP(0)) AS VARCHAR), CAST(CAST(ts + INTERVAL '1' MONTH AS TIMESTAMP(0)) AS VARCHAR),
              CAST(LAST_DAY(ts - INTERVAL '1' MONTH) AS VARCHAR), FORMAT_TIMESTAMP('%H', ts), ts >= '2025-03-10',
              ts > TIMESTAMP WITH LOCAL TIME ZONE '2025-03-09 18:00:00',
              CAST(CAST(TIMESTAMP WITH LOCAL TIME ZONE '2025-03-09 18:00:00' AS TIMESTAMP(0)) AS VARCHAR),
              TIMESTAMPDIFF(HOUR, TIMESTAMP '2025-03-08 00:00:00', ts)
            FROM t WHERE id > 2"""));
  }
}
