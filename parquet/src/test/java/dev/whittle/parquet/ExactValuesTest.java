package dev.whittle.parquet;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.base.Throwables;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import org.apache.calcite.jdbc.CalciteConnection;
import org.apache.calcite.schema.SchemaPlus;
import org.apache.calcite.schema.impl.ViewTable;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Digits that Calcite's default types lack, on a connection with no properties for them. */
class ExactValuesTest {
  @TempDir private static Path folder;
  private static Path file;

  @BeforeAll
  static void write() throws SQLException {
    file =
        Engines.write(
            folder.resolve("t.parquet"),
            """
            SELECT i AS id, TIMESTAMP '2025-03-09 12:00:00' + to_microseconds(1400 - 100 * i) AS ts, {'ts': ts} AS event, [ts] AS stamps,
              make_timestamp_ns(epoch_ns(ts) + i % 2) AS ns, ts::TIMESTAMP_MS AS ms, ts AT TIME ZONE 'UTC' AS tz, TIME '01:02:03.000004' AS clock,
              (i + 99.5)::DECIMAL(38, 18) AS amount
            FROM range(15) AS r(i)""",
            "");
  }

  private static Connection connect(String url, ParquetTable table) throws SQLException {
    Connection connection =
        DriverManager.getConnection(
            url + "unquotedCasing=TO_LOWER;caseSensitive=false;fun=all;timeZone=UTC");
    SchemaPlus schema = connection.unwrap(CalciteConnection.class).getRootSchema();
    schema.add("t", table);
    schema.add(
        "v",
        ViewTable.viewMacro(
            schema, "SELECT \"id\", \"ts\" FROM \"t\"", List.of(), List.of("v"), false));
    return connection;
  }

  private static List<String> rows(String url, ParquetTable table, String sql) throws SQLException {
    try (Connection connection = connect(url, table)) {
      return Engines.rows(connection, sql);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT COUNT(DISTINCT ts), COUNT(DISTINCT ns), COUNT(DISTINCT t.event.ts), COUNT(DISTINCT tz) FROM t",
        "SELECT COUNT(*) FROM t AS a JOIN t AS b ON a.ts = b.ts",
        "SELECT a.id, b.id FROM t AS a JOIN t AS b ON a.ts = b.ns",
        "SELECT a.id, b.id FROM t AS a JOIN t AS b ON a.ts = b.ms",
        "SELECT id FROM t ORDER BY ts LIMIT 1",
        "SELECT id, ts, t.event, stamps FROM t",
        "SELECT MIN(ts), MAX(t.event.ts) FROM t",
        "SELECT id FROM t WHERE ts > TIMESTAMP '2025-03-09 12:00:00.000300'",
        "SELECT id FROM t WHERE ts = '2025-03-09 12:00:00.0003'",
        "SELECT id FROM t WHERE ts <= TIMESTAMP '2025-03-09 12:00:00' OR stamps[1] >= TIMESTAMP '2025-03-09 12:00:00.001'",
        "SELECT id FROM t WHERE ts BETWEEN TIMESTAMP '2025-03-09 12:00:00.0002' AND TIMESTAMP '2025-03-09 12:00:00.0004'",
        "SELECT id FROM t WHERE ts IN (TIMESTAMP '2025-03-09 12:00:00.0002', TIMESTAMP '2025-03-09 12:00:00')",
        "SELECT id FROM t WHERE ts IN (SELECT ms FROM t)",
        "SELECT id FROM t JOIN (VALUES (TIMESTAMP '2025-03-09 12:00:00.0002'), (TIMESTAMP '2025-03-09 12:00:00.0011')) AS w(x) ON ts = x",
        "SELECT id FROM t WHERE ts > DATE '2025-03-09' AND ts < TIMESTAMP '9999-12-31 00:00:00'",
        "SELECT COUNT(*) FROM (SELECT ts FROM t UNION SELECT ms FROM t) AS u",
        "SELECT id, CASE WHEN id < 5 THEN ts ELSE ms END, COALESCE(NULLIF(ts, ms), ts), GREATEST(ts, ms) FROM t",
        "SELECT id, ts + INTERVAL '1' DAY, ts - INTERVAL '1' MONTH, EXTRACT(MICROSECOND FROM ts), EXTRACT(HOUR FROM ts), CAST(ts AS DATE) FROM t",
        "SELECT id, RANK() OVER (ORDER BY ts), LAG(ts) OVER (ORDER BY id) FROM t",
        "SELECT id, COUNT(*) OVER (ORDER BY ts RANGE INTERVAL '1' SECOND PRECEDING) FROM t",
        "SELECT id, amount + 1 FROM t WHERE amount > 100 AND amount < 104.75",
        "SELECT SUM(amount) FROM t"
      })
  void sameAsDuckDb(String sql) throws SQLException {
    assertEquals(Engines.duckDb(file, sql), rows(Engines.WHITTLE, ParquetTable.open(file), sql));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          SELECT CAST(ns AS VARCHAR), ns FROM t WHERE id = 1 | [2025-03-09 12:00:00.001300001, 2025-03-09 12:00:00.001300001]
          SELECT UNIX_MICROS(ts), EXTRACT(NANOSECOND FROM ns) FROM t WHERE id = 1 | [1741521600001300, 1300001]
          SELECT FLOOR(ts TO SECOND), CEIL(ts TO SECOND), CAST(ts AS TIMESTAMP(4)) FROM t WHERE id = 13 | [2025-03-09 12:00:00.0, 2025-03-09 12:00:01.0, 2025-03-09 12:00:00.0001]
          SELECT TIMESTAMPDIFF(MICROSECOND, MIN(ts), MAX(ts)), TIMESTAMPDIFF(SECOND, MIN(ts), MAX(ns)) FROM t | [1400, 0]
          SELECT COUNT(*) FROM t WHERE tz = ts AND ns < TIMESTAMP '9999-12-31 00:00:00' | [15]
          SELECT COUNT(DISTINCT ts) FROM v | [15]
          SELECT * FROM t MATCH_RECOGNIZE (ORDER BY ts MEASURES COUNT(*) AS n, LAST(p.ts) AS e AFTER MATCH SKIP PAST LAST ROW PATTERN (s p+) WITHIN INTERVAL '1' SECOND DEFINE p AS p.ts > PREV(p.ts)) | [15, 2025-03-09 12:00:00.0014]
          """)
  void theWholeValue(String sql, String row) throws SQLException {
    assertEquals(List.of(row), rows(Engines.WHITTLE, ParquetTable.open(file), sql));
  }

  @ParameterizedTest
  @ValueSource(strings = {"ts", "ns", "tz"})
  void aValueThatWasReadFindsItsRow(String column) throws SQLException {
    try (Connection connection = connect(Engines.WHITTLE, ParquetTable.open(file))) {
      ResultSet row =
          connection.createStatement().executeQuery("SELECT " + column + " FROM t WHERE id = 3");
      PreparedStatement find =
          connection.prepareStatement("SELECT COUNT(*), MIN(id) FROM t WHERE " + column + " = ?");
      assertTrue(row.next());
      find.setTimestamp(1, row.getTimestamp(1));
      ResultSet found = find.executeQuery();
      assertTrue(found.next());
      assertEquals(List.of(1, 3), List.of(found.getInt(1), found.getInt(2)));
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          jdbc:whittle: | SELECT FORMAT_TIMESTAMP('%E4S', tz) FROM t | cast it to TIMESTAMP(3)
          jdbc:whittle: | SELECT clock FROM t                        | cuttingTimes()
          jdbc:calcite: | SELECT COUNT(DISTINCT ts) FROM t           | cuttingTimes()
          """)
  void whatWouldBeCutIsRefused(String url, String sql, String advice) {
    String message =
        Throwables.getStackTraceAsString(
            assertThrows(Exception.class, () -> rows(url, ParquetTable.open(file), sql)));
    assertTrue(message.contains(advice), message);
  }

  @Test
  void timesAreCutOnRequest() throws SQLException {
    assertEquals(
        List.of("[2, 1]"),
        rows(
            Engines.STOCK,
            ParquetTable.open(file).cuttingTimes(),
            "SELECT COUNT(DISTINCT ts), COUNT(DISTINCT clock) FROM t"));
  }
}
