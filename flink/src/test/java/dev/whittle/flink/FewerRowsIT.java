package dev.whittle.flink;

import static dev.whittle.flink.Session.Mode.BATCH;
import static dev.whittle.flink.Session.Mode.STREAMING;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests that costly calls run on fewer rows, and that a batch job reads the same rows once. */
class FewerRowsIT {
  private static final Feed T = Workloads.feed(100, i -> Row.of(i + 1, (i + 1) % 2, (i + 1) % 5));
  private static final Feed N = Workloads.feed(3, i -> Row.of(i + 1));

  private static void tables(Session session) {
    session
        .table("t", "a INT NOT NULL, b INT NOT NULL, c INT NOT NULL", T)
        .table("n", "id INT NOT NULL", N);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      20  | SELECT COUNT(*) FROM t WHERE twice(a) > 20 AND c = 1
      20  | SELECT COUNT(*) FROM t WHERE twice(a) > 180 OR c <> 1
      100 | SELECT COUNT(*) FROM t WHERE twice(c) > 0 AND 120 / c > 30
      100 | SELECT COUNT(*) FROM t WHERE draw(a) > 0 AND c = 1
      20  | SELECT SUM(v) FROM (SELECT c, twice(a) AS v FROM t WHERE twice(a) > 20) WHERE c = 1
      50  | SELECT SUM(CASE WHEN twice(a) > 20 AND b = 1 THEN 1 ELSE 0 END) FROM t
      3   | SELECT twice(a) FROM t ORDER BY c * 1000 + a DESC LIMIT 3
      2   | SELECT twice(a) FROM t ORDER BY a LIMIT 2 OFFSET 50
      5   | SELECT c, v FROM (SELECT c, twice(a) AS v, ROW_NUMBER() OVER (PARTITION BY c ORDER BY a DESC) AS rn FROM t) WHERE rn = 1
      3   | SELECT SUM(v) FROM (SELECT a, twice(a) AS v FROM t) WHERE a IN (SELECT id FROM n)
      3   | SELECT SUM(q.v + u.k) FROM (SELECT a, twice(a) AS v FROM t) q JOIN (SELECT id, COUNT(*) AS k FROM n GROUP BY id) u ON q.a = u.id
      3   | SELECT SUM(q.v + t.a) FROM (SELECT id, twice(id) AS v FROM n) q JOIN t ON q.id = t.c
      5   | SELECT c, twice(c), COUNT(*) FROM t GROUP BY c, twice(c)
      2   | SELECT DISTINCT b, twice(b) FROM t
      5   | SELECT c, MAX(twice(c)), SUM(a) FROM t GROUP BY c
      100 | SELECT b, twice(b), COUNT(*) FROM t GROUP BY GROUPING SETS ((b, twice(b)), (twice(b)))
      """)
  void inBatchACallRunsOnlyOnTheRowsThatNeedIt(long calls, String query) {
    Comparison both = Comparison.ofModule(BATCH, FewerRowsIT::tables, query);
    assertEquals(calls, both.whittle().calls(), both.plan()::toString);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT l.x, r.x FROM g l JOIN g r ON l.a = r.a",
        "SELECT l.x, r.x FROM g l JOIN g r ON l.a = r.a + 1",
        "SELECT l.x, r.x FROM g l JOIN g r ON l.a = r.a JOIN t ON t.c = l.a",
        "SELECT l.x, r.x FROM g l JOIN (SELECT a, COUNT(*) AS k FROM t GROUP BY a) u ON l.a = u.a JOIN g r ON r.a = u.k",
        "SELECT l.x, r.x FROM v l JOIN (SELECT a, MIN(a) AS k FROM t GROUP BY a) u ON l.a = u.a JOIN v r ON r.a = u.k",
        "(SELECT * FROM v ORDER BY a LIMIT 3) UNION ALL SELECT * FROM v",
        "SELECT * FROM v WHERE a IN (SELECT id FROM n) UNION ALL SELECT * FROM v",
        "SELECT * FROM v UNION ALL SELECT * FROM v UNION ALL SELECT MAX(a), MAX(x) FROM v",
        "SELECT * FROM (SELECT SUM(x) FROM v), (SELECT MIN(x) FROM v), (SELECT x FROM v ORDER BY x LIMIT 1)"
      })
  void inBatchAViewThatFlinkRunsOnceStillRunsOnce(String query) {
    String views =
        "WITH v AS (SELECT a, twice(a) AS x FROM t),"
            + " g AS (SELECT a, twice(m) AS x FROM (SELECT a, MAX(c) AS m FROM t GROUP BY a)) ";
    Comparison both = Comparison.ofModule(BATCH, FewerRowsIT::tables, views + query);
    assertTrue(both.whittle().calls() <= both.stock().calls(), both.plan()::toString);
  }

  @Test
  void inStreamingOnlyTheOrderOfTestsChanges() {
    Comparison.ofModule(
            STREAMING, FewerRowsIT::tables, "SELECT a FROM t WHERE twice(a) > 20 AND c = 1")
        .assertCalls(100, 20);
    for (String query :
        List.of(
            "SELECT c, twice(c), COUNT(*) FROM t GROUP BY c, twice(c)",
            "SELECT a FROM t WHERE c = 1 UNION ALL SELECT b FROM t WHERE c = 2")) {
      assertEquals(
          Session.stock(STREAMING).with(FewerRowsIT::tables).plan(query),
          Session.module(STREAMING).with(FewerRowsIT::tables).plan(query));
    }
  }

  @Test
  void ofTwoCostlyTestsTheCheaperRunsFirst() {
    Comparison.ofModule(
            STREAMING,
            session ->
                session
                    .with(FewerRowsIT::tables)
                    .set(WhittleOptions.FUNCTION_COSTS.key(), "echo=5000, twice=200"),
            "SELECT a FROM t WHERE echo(CAST(a AS STRING)) > '' AND twice(a) <= 20")
        .assertCalls(200, 110);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT (SELECT SUM(a) FROM t WHERE c = 1), (SELECT COUNT(*) FROM t WHERE c = 7) FROM n",
        "SELECT * FROM (SELECT b, SUM(a) FROM t WHERE a < 2 GROUP BY b) x LEFT JOIN (SELECT b, COUNT(*) FROM t WHERE a > 99 GROUP BY b) y ON x.b = y.b",
        "SELECT a FROM t WHERE c = 1 UNION ALL SELECT b FROM t WHERE c = 2",
        "SELECT b, c, SUM(a) FROM t GROUP BY b, c UNION ALL SELECT b, CAST(NULL AS INT), SUM(a) FROM t GROUP BY b",
        "SELECT c, SUM(a) FROM t GROUP BY c HAVING SUM(a) * 5 > (SELECT SUM(a) FROM t)",
        "SELECT c, SUM(a) FROM t GROUP BY c HAVING SUM(a) > (SELECT 0.2 * SUM(a) FROM t)",
        "SELECT (SELECT 2 * COUNT(*) FROM t WHERE c = 7), (SELECT MAX(a) FROM t WHERE c = 1) FROM n",
        "WITH w AS (SELECT c, b, SUM(a) AS s FROM t GROUP BY c, b) SELECT x.s FROM w x JOIN n ON n.id = x.c JOIN w y ON x.c = y.c"
            + " WHERE x.b = 0 AND y.b = 1 AND CASE WHEN x.s > 0 THEN y.s / x.s END >= CASE WHEN y.s > 0 THEN x.s / y.s END",
        "SELECT (SELECT SUM(b) FROM t WHERE a <= 20), (SELECT SUM(b) FROM t WHERE a BETWEEN 21 AND 40), (SELECT SUM(b) FROM t WHERE a > 100) FROM n",
        "WITH w AS (SELECT 1 AS arm, c, b, SUM(a) AS s FROM t GROUP BY c, b UNION ALL SELECT 2, id, 0, COUNT(*) FROM n GROUP BY id)"
            + " SELECT x.s, y.s FROM w x JOIN w y ON x.c = y.c WHERE x.arm = 1 AND y.arm = 1 AND x.b = 0 AND y.b = 1"
      })
  void inBatchTwinsTakeOneScan(String query) {
    List<String> plan = Comparison.ofModule(BATCH, FewerRowsIT::tables, query).plan();
    assertEquals(
        1, plan.stream().filter(line -> line.contains("Scan(table=[[t")).count(), plan::toString);
  }

  @Test
  void aMistakeInAnOptionIsNamed() {
    Session session =
        Session.module(BATCH)
            .with(FewerRowsIT::tables)
            .set(WhittleOptions.DISABLED_RULES.key(), "NoRule");
    assertTrue(
        assertThrows(IllegalArgumentException.class, () -> session.plan("SELECT a FROM t"))
            .getMessage()
            .startsWith("There is no rule 'NoRule'"));
  }
}
