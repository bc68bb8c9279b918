package dev.whittle.quidem.fuzz;

import static java.util.stream.Collectors.joining;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;

/**
 * Puts structs, and arrays of them, where operators have keys. DuckDB is the oracle. It takes NULL
 * fields for equal where SQL leaves {@code =} unknown, so it compares field by field there.
 */
class StructFuzzTest {
  @Test
  void structKeysGiveDuckDbsRows() throws SQLException {
    long first = Long.getLong("fuzz.seed", 0);
    long end = first + Long.getLong("fuzz.queries", 100);
    int failures = 0;
    for (long start = first; start < end; start += 100) {
      Tables tables = Tables.random(start / 100);
      try (Engines engines = new Engines(tables)) {
        for (long seed = start; seed < Math.min(end, start + 100); seed++) {
          Sql sql = new Sql(new Queries(new Choices(seed), tables).query());
          Outcome ours = engines.whittle(sql, List.of());
          Outcome expected = engines.duckDb(sql);
          if (!ours.hasRowsOf(expected)) {
            failures++;
            System.out.printf(
                "seed %d: %s%n  Whittle: %s%n  DuckDB:  %s%n", seed, sql, ours, expected);
          }
        }
      }
    }
    assertEquals(0, failures);
  }

  /**
   * A key of the table {@code t}, and what to append to it for each of its numbers; none if it
   * holds a collection.
   */
  private record Key(String sql, List<String> leaves) {}

  private record Queries(Choices choose, Tables tables) {
    String query() {
      Tables.Table table = choose.of(tables.all().subList(0, 3));
      Key key = key(table.row());
      String rows = "(SELECT t.f0 AS id, t.f1 AS n, %s AS k FROM %s t%s)";
      String left =
          rows.formatted(
              key.sql, table.name(), choose.of("", " CROSS JOIN (VALUES (1), (2)) AS v(copy)"));
      String right =
          rows.formatted(
              key.sql, table.name(), choose.of("", " WHERE t.f0 > 1", " WHERE t.f1 > 0"));
      return key.leaves.isEmpty() || choose.nextBoolean()
          ? byIdentity(left, right)
          : byEquality(left, right, key);
    }

    private Key key(Shape row) {
      String number = choose.of("t.f1", "t.f2", "t.f3.f1", "MOD(t.f0, 2)");
      String pair = pair(number, choose.of("t.f1", "t.f3.f1", "MOD(t.f0, 3)"));
      return switch (choose.nextInt(5)) {
        case 0 -> new Key("t.f3", leaves(row.parts().get(3)));
        case 1 -> new Key(pair, List.of(".p", ".q"));
        case 2 -> new Key("CASE WHEN t.f0 <> 1 THEN " + pair + " END", List.of(".p", ".q"));
        case 3 -> new Key("ARRAY[" + pair + ", " + pair(number, "1") + "]", List.of());
        default ->
            new Key(
                row(pair, "ROW(p INTEGER NULL, q INTEGER NULL)", number),
                List.of(".p.p", ".p.q", ".q"));
      };
    }

    private static String pair(String p, String q) {
      return row(p, "INTEGER NULL", q);
    }

    /** In Calcite, a ROW of nothing but NULLs is NULL. */
    private static String row(String p, String type, String q) {
      Sql first = new Sql(p);
      return Sql.either(
          "CAST(ROW(%s, %s) AS ROW(p %s, q INTEGER NULL))".formatted(first.forCalcite(), q, type),
          "CASE WHEN %1$s IS NOT NULL OR %2$s IS NOT NULL THEN {'p': %1$s, 'q': %2$s} END"
              .formatted(first.forDuckDb(), q));
    }

    private static List<String> leaves(Shape struct) {
      return struct.parts().stream().anyMatch(Shape::isNested)
          ? List.of()
          : struct.fieldNames().stream().map(name -> "." + name).toList();
    }

    /** Here a NULL field equals a NULL field, and sorts last. */
    private String byIdentity(String left, String right) {
      return choose
          .of(
              "SELECT COUNT(DISTINCT k), COUNT(k), COUNT(DISTINCT n) FROM %s l",
              "SELECT COUNT(*), MIN(id) FROM %s l GROUP BY "
                  + choose.of("k", "k, n", "ROLLUP (k, n)", "CUBE (n, k)"),
              "SELECT COUNT(*) FROM (SELECT DISTINCT k FROM %s l) x",
              "SELECT COUNT(*) FROM (SELECT k FROM %s l "
                  + choose.of("UNION", "INTERSECT", "EXCEPT", "INTERSECT ALL", "EXCEPT ALL")
                  + " SELECT k FROM %s r) x",
              "SELECT id FROM (SELECT id, k FROM %s l ORDER BY k "
                  + choose.of("NULLS LAST", "DESC NULLS FIRST")
                  + ", id LIMIT 3) x",
              "SELECT id, RANK() OVER (ORDER BY k NULLS LAST) FROM %s l",
              "SELECT id, COUNT(*) OVER (PARTITION BY k) FROM %s l",
              "SELECT l.id, r.id FROM %s l JOIN %s r ON l.k IS NOT DISTINCT FROM r.k",
              "SELECT l.id, r.id FROM %s l, %s r WHERE l.k IS DISTINCT FROM r.k")
          .formatted(left, right);
    }

    private String byEquality(String left, String right, Key key) {
      String fields =
          key.leaves.stream()
              .map(leaf -> "l.k" + leaf + " = r.k" + leaf)
              .collect(joining(" AND ", "(", ")"));
      String equal = Sql.either("l.k = r.k", fields);
      String in =
          Sql.either(
              "l.k IN (SELECT k FROM w)",
              "CASE WHEN EXISTS (FROM w r WHERE %1$s) THEN TRUE WHEN NOT EXISTS (FROM w r WHERE %1$s IS NULL) THEN FALSE END"
                  .formatted(fields));
      return "WITH v AS %s, w AS %s ".formatted(left, right)
          + choose.of(
              "SELECT l.id, r.id FROM v l "
                  + choose.of("", "LEFT", "RIGHT", "FULL")
                  + " JOIN w r ON "
                  + equal
                  + choose.of("", " AND l.n = r.n", " OR l.id < r.n"),
              "SELECT l.id, r.id, "
                  + choose.of(equal, Sql.either("l.k <> r.k", "NOT " + fields))
                  + " FROM v l, w r",
              "SELECT id FROM v l WHERE "
                  + choose.of("", "NOT")
                  + " EXISTS (SELECT 1 FROM w r WHERE "
                  + equal
                  + ")",
              "SELECT id, (SELECT COUNT(*) FROM w r WHERE " + equal + ") FROM v l",
              "SELECT id FROM v l WHERE " + choose.of("", "NOT") + " (" + in + ")",
              "SELECT id, " + in + " FROM v l");
    }
  }
}
