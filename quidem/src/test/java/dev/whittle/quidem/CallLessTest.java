package dev.whittle.quidem;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.whittle.fixture.Fixtures;
import dev.whittle.fixture.Functions;
import example.engine.Engine;
import example.engine.Physical;
import java.util.Arrays;
import java.util.List;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.metadata.DefaultRelMetadataProvider;
import org.apache.calcite.sql.parser.SqlParseException;
import org.apache.calcite.tools.Frameworks;
import org.apache.calcite.tools.Programs;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Counts the calls that the example engine makes, with the default choice. It has no windows. */
class CallLessTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      20  | SELECT COUNT(*) FROM t WHERE F(a) > 100 AND c = 1
      20  | SELECT COUNT(*) FROM t WHERE F(a) > 900 OR c <> 1
      100 | SELECT COUNT(*) FROM t WHERE F(c) > 0 AND 120 / c > 30
      100 | SELECT COUNT(*) FROM t WHERE TICK() > 0 AND c = 1
      20  | SELECT SUM(v) FROM (SELECT c, F(a) AS v FROM t WHERE F(a) > 100) AS q WHERE c = 1
      50  | SELECT SUM(CASE WHEN F(a) > 100 AND b = 1 THEN 1 ELSE 0 END) FROM t
      3   | SELECT F(a) FROM t ORDER BY c * 1000 + a DESC LIMIT 3
      2   | SELECT F(a) FROM t ORDER BY a LIMIT 2 OFFSET 50
      3   | SELECT SUM(v) FROM (SELECT a, F(a) AS v FROM t) AS q WHERE a IN (SELECT id FROM n)
      3   | SELECT SUM(q.v + u.k) FROM (SELECT a, F(a) AS v FROM t) AS q JOIN (SELECT id, COUNT(*) AS k FROM n GROUP BY id) AS u ON q.a = u.id
      3   | SELECT SUM(q.v + t.a) FROM (SELECT id, F(id) AS v FROM n) AS q JOIN t ON q.id = t.c
      5   | SELECT c, F(c), COUNT(*) FROM t GROUP BY c, F(c)
      2   | SELECT DISTINCT b, F(b) FROM t
      5   | SELECT c, MAX(F(c)), SUM(a) FROM t GROUP BY c
      100 | SELECT b, F(b), COUNT(*) FROM t GROUP BY GROUPING SETS ((b, F(b)), (F(b)))
      """)
  void aCallRunsOnlyOnTheRowsThatNeedIt(int calls, String query) throws SqlParseException {
    List<String> expected = rows(plan(query, Engine.Way.NOT_AT_ALL));
    Physical plan = plan(query, Engine.Way.AROUND_VOLCANO);
    assertEquals(expected, rows(plan));
    assertEquals(calls, Functions.calls(), RelOptUtil.toString(plan));
  }

  private static Physical plan(String query, Engine.Way way) throws SqlParseException {
    Engine engine =
        new Engine(Fixtures.addTo(Frameworks.createRootSchema(false)), way, false, false);
    RelNode plan = engine.convert(query);
    return engine.optimize(
        Programs.subQuery(DefaultRelMetadataProvider.INSTANCE)
            .run(plan.getCluster().getPlanner(), plan, plan.getTraitSet(), List.of(), List.of()));
  }

  private static List<String> rows(Physical plan) {
    Functions.reset();
    return plan.run().stream().map(Arrays::toString).sorted().toList();
  }
}
