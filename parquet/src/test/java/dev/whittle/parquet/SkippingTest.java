package dev.whittle.parquet;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Row groups and pages are skipped by their statistics, and that never changes the rows. */
class SkippingTest {
  private static final int ROWS = 3_000;
  private static final List<String> TEXTS =
      List.of("", "a", "a ", "ab", "z", "é", "東京", "\uFFFC", "🐢");
  private static final List<Double> DOUBLES =
      List.of(
          Double.NEGATIVE_INFINITY,
          -1.5,
          -0.0,
          0.0,
          0.1,
          2.0,
          Double.POSITIVE_INFINITY,
          Double.NaN);

  @TempDir private static Path folder;
  private static ParquetTable table;

  /** Each column runs through its values in order, so that pages differ, with NULLs in between. */
  @BeforeAll
  static void write() throws IOException {
    table =
        Written.table(
            folder.resolve("t.parquet"),
            """
        required int64 id; optional int32 u (INTEGER(32, false)); optional double d; optional binary text (STRING);
        optional int32 price (DECIMAL(9, 2)); optional int64 at (TIMESTAMP(MICROS, false)); optional group s { optional int32 n; }""",
            writer ->
                writer
                    .withRowGroupRowCountLimit(1_000)
                    .withPageRowCountLimit(50)
                    .withMinRowCountForPageSizeCheck(10)
                    .withColumnIndexTruncateLength(2)
                    .withDictionaryEncoding(false),
            ROWS,
            (row, i) -> {
              row.add("id", (long) i);
              if (i % 400 < 290 && i % 170 > 0) {
                row.append("u", i * 1_400_000)
                    .append("d", DOUBLES.get(i / 70 % DOUBLES.size()))
                    .append("text", TEXTS.get(i / 130 % TEXTS.size()))
                    .append("price", i - 1_500)
                    .append("at", i * 400L - 600_000)
                    .addGroup("s")
                    .append("n", i / 10);
              }
            });
  }

  @Test
  void randomFiltersGiveTheRowsOfAFullScan() throws SQLException {
    Random random = new Random(1);
    for (int i = 0; i < Integer.getInteger("fuzz.queries", 120); i++) {
      String condition =
          term(random)
              + (random.nextInt(3) > 0
                  ? ""
                  : (random.nextBoolean() ? " AND " : " OR ") + term(random));
      // No table is offered a condition that is an aggregate's filter.
      assertEquals(
          Engines.calcite(
              Engines.WHITTLE,
              table,
              "SELECT COUNT(*) FILTER (WHERE %1$s), SUM(id) FILTER (WHERE %1$s) FROM t"
                  .formatted(condition)),
          Engines.calcite(
              Engines.WHITTLE, table, "SELECT COUNT(*), SUM(id) FROM t WHERE " + condition),
          condition);
    }
  }

  private static String term(Random random) {
    int kind = random.nextInt(7);
    String column = List.of("id", "u", "d", "text", "price", "t.\"at\"", "t.s.n").get(kind);
    Supplier<String> value =
        () ->
            switch (kind) {
              case 0 -> random.nextInt(ROWS) + (random.nextBoolean() ? "" : ".5");
              case 1 -> String.valueOf(random.nextInt(ROWS) * 1_400_000L);
              case 2 -> List.of("-1.5", "0", "0.1", "2e0", "1e300").get(random.nextInt(5));
              case 3 -> "'" + TEXTS.get(random.nextInt(TEXTS.size())) + "'";
              case 4 -> BigDecimal.valueOf(random.nextInt(ROWS) - 1_500, 2).toString();
              case 5 ->
                  "TIMESTAMP '%s.%03d'"
                      .formatted(
                          random.nextBoolean() ? "1969-12-31 23:59:59" : "1970-01-01 00:00:00",
                          random.nextInt(1_000));
              default -> String.valueOf(random.nextInt(ROWS / 10));
            };
    return column
        + switch (random.nextInt(10)) {
          case 0 -> random.nextBoolean() ? " IS NULL" : " IS NOT NULL";
          case 1 -> " BETWEEN " + value.get() + " AND " + value.get();
          case 2 ->
              (random.nextBoolean() ? " IN (" : " NOT IN (")
                  + value.get()
                  + ", "
                  + value.get()
                  + ")";
          default ->
              List.of(" = ", " <> ", " < ", " <= ", " > ", " >= ").get(random.nextInt(6))
                  + value.get();
        };
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"id BETWEEN 1510 AND 1520", "t.s.n = 7", "u > 4190000000", "price < -14.9"})
  void narrowFiltersReadLittle(String condition) throws SQLException {
    long footer = bytesOf("SELECT COUNT(*) FROM t");
    long all = bytesOf("SELECT * FROM t") - footer;
    long some = bytesOf("SELECT * FROM t WHERE " + condition) - footer;
    assertTrue(some < all / 5, some + " of " + all);
  }

  private static long bytesOf(String sql) throws SQLException {
    long before = table.bytesRead();
    Engines.calcite(Engines.WHITTLE, table, sql);
    return table.bytesRead() - before;
  }
}
