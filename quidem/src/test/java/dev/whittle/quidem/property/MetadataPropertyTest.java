package dev.whittle.quidem.property;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.whittle.rules.WhittlePlanners;
import dev.whittle.rules.WhittlePrograms;
import dev.whittle.rules.walk.Plans;
import example.engine.Engine;
import example.engine.Shop;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.stream.LongStream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.logical.LogicalProject;
import org.apache.calcite.rel.metadata.RelMetadataQuery;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.parser.SqlParseException;
import org.apache.calcite.util.ImmutableBitSet;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Holds what Calcite's metadata claims of each operator of a rewritten plan to that operator's
 * rows.
 */
class MetadataPropertyTest {
  static LongStream seeds() {
    return LongStream.range(0, Long.getLong("seeds", 60));
  }

  private static String query(Random random) {
    Function<List<String>, String> any = options -> options.get(random.nextInt(options.size()));
    List<String> keys = List.of("id", "ch", "NULLIF(ch, 1)", "f(cid)");
    String key = any.apply(keys);
    List<String> calls =
        List.of(
            "COUNT(*)",
            "SUM(f(ts))",
            "COUNT(DISTINCT cid)",
            "COUNT(DISTINCT CASE WHEN f(ts) < 3 THEN ch END)",
            "COUNT(DISTINCT ts) FILTER (WHERE id > 5)");
    String source =
        any.apply(
            List.of(
                "events",
                "(SELECT id, MAX(cid) AS cid, MAX(ch) AS ch, MAX(ts) AS ts FROM events GROUP BY id)"));
    String where =
        " FROM "
            + source
            + " WHERE "
            + any.apply(
                List.of("id < 9", "id < 0", "f(ts) < 2 AND f(ts) > -1", "id < 20 AND ch = 1"));
    return random.nextInt(5) == 0
        ? "SELECT id, f(ts), f(ts) + 1" + where
        : "SELECT %s, %s, %s%s GROUP BY %s"
            .formatted(
                key,
                any.apply(calls),
                any.apply(calls),
                where,
                any.apply(List.of("%s", "ROLLUP (%s)", "CUBE (%s, cid)", "GROUPING SETS (%s, ts)"))
                    .formatted(key));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void claimsHold(long seed) throws SqlParseException {
    String sql = query(new Random(new SplittableRandom(seed).nextLong()));
    Engine engine = new Engine(Shop.schema(), Engine.Way.NOT_AT_ALL, true, false);
    long operators = Plans.operators(WhittlePrograms.optimize(engine.convert(sql))).count();
    for (int i = 0; i < operators; i++) {
      RelNode plan = engine.convert(sql);
      if (seed % 3 > 0) {
        WhittlePlanners.addMetadata(plan.getCluster());
      }
      check(Plans.operators(WhittlePrograms.optimize(plan)).toList().get(i), engine, sql);
    }
  }

  private static void check(RelNode rel, Engine engine, String sql) {
    RelMetadataQuery mq = rel.getCluster().getMetadataQuery();
    Set<ImmutableBitSet> keys =
        new HashSet<>(Objects.requireNonNullElse(mq.getUniqueKeys(rel), Set.of()));
    for (ImmutableBitSet columns :
        ImmutableBitSet.range(Math.min(7, rel.getRowType().getFieldCount())).powerSet()) {
      if (Boolean.TRUE.equals(mq.areColumnsUnique(rel, columns))) {
        keys.add(columns);
      }
    }
    double most = Objects.requireNonNullElse(mq.getMaxRowCount(rel), Double.POSITIVE_INFINITY);
    double least = Objects.requireNonNullElse(mq.getMinRowCount(rel), 0d);
    RexNode predicate =
        RexUtil.composeConjunction(
            rel.getCluster().getRexBuilder(), mq.getPulledUpPredicates(rel).pulledUpPredicates);
    List<RexNode> columns =
        new ArrayList<>(rel.getCluster().getRexBuilder().identityProjects(rel.getRowType()));
    columns.add(predicate);
    String where = " of " + sql + "\n" + RelOptUtil.toString(rel);

    List<Object[]> rows =
        engine
            .optimize(LogicalProject.create(rel, List.of(), columns, (List<String>) null, Set.of()))
            .run();
    assertTrue(least <= rows.size() && rows.size() <= most, "the row count" + where);
    assertTrue(
        rows.stream().allMatch(row -> Boolean.TRUE.equals(row[row.length - 1])), predicate + where);
    for (ImmutableBitSet key : keys) {
      assertEquals(
          rows.size(),
          rows.stream()
              .map(row -> key.asList().stream().map(column -> row[column]).toList())
              .distinct()
              .count(),
          "the key " + key + where);
    }
  }
}
