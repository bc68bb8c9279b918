package dev.whittle.flink;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.whittle.flink.Session.Mode;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import org.apache.flink.util.ExceptionUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Runs random queries on stock Flink and with Whittle. {@code -Dfuzz.seed} and {@code
 * -Dfuzz.queries} say from where and how far.
 */
class FuzzIT {
  private enum Finding {
    SAME,
    STOCK_FAILS,
    OTHER_ROWS,
    NEW_ERROR,
    FURTHER_CALL
  }

  @Test
  void findsNoDifference() {
    long first = Long.getLong("fuzz.seed", 0);
    Map<Finding, List<Long>> seeds = new EnumMap<>(Finding.class);
    for (long seed = first; seed < first + Long.getLong("fuzz.queries", 10); seed++) {
      seeds.computeIfAbsent(judge(seed), finding -> new ArrayList<>()).add(seed);
    }
    seeds.forEach((finding, found) -> System.out.printf("%9d  %s%n", found.size(), finding));
    assertTrue(
        seeds.remove(Finding.SAME).size()
            > seeds.getOrDefault(Finding.STOCK_FAILS, List.of()).size(),
        "too few queries can run");
    seeds.remove(Finding.STOCK_FAILS);
    assertEquals(Map.of(), seeds);
  }

  /** Flink takes a missing element for NOT NULL, and writes -1 or NULL by where it stands. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "WITH g AS (SELECT v, ELEMENT(ARRAY_REMOVE(ARRAY[v], 1)) + 1 AS y FROM d GROUP BY v HAVING COUNT(*) > 0) SELECT * FROM g p LEFT JOIN g q ON p.v = q.v",
        "SELECT x, x + 1, d.id FROM (SELECT v, ARRAY_DISTINCT(ARRAY[COUNT(*), COUNT(*)])[2] AS x FROM d GROUP BY v) p JOIN d ON p.v = d.v"
      })
  void aMissingElementIsAsInStock(String query) {
    for (boolean fuses : List.of(false, true)) {
      Consumer<Session> setUp =
          session ->
              session
                  .with(RandomQuery::create)
                  .set("table.optimizer.join.broadcast-threshold", -1)
                  .set("table.exec.operator-fusion-codegen.enabled", fuses);
      assertEquals(
          Session.stock(Mode.BATCH).with(setUp).run(query).rows(),
          Session.whittle(Mode.BATCH).with(setUp).run(query).rows());
    }
  }

  private static Finding judge(long seed) {
    Random random = new Random(new SplittableRandom(seed).nextLong());
    Mode mode = random.nextBoolean() ? Mode.BATCH : Mode.STREAMING;
    // Without chaining, Flink may hash the rows between two Calcs.
    boolean chains = random.nextInt(3) > 0;
    Consumer<Session> setUp =
        session ->
            session
                .with(RandomQuery::create)
                .set("pipeline.operator-chaining.enabled", chains)
                .set("table.optimizer.join.broadcast-threshold", -1)
                .set("table.exec.operator-fusion-codegen.enabled", seed % 5 == 0);
    String query = new RandomQuery(random).query();
    Job stock;
    try {
      stock = Session.stock(mode).with(setUp).run(query);
    } catch (RuntimeException | AssertionError e) {
      return Finding.STOCK_FAILS;
    }
    Finding finding;
    Object detail;
    try {
      Job ours =
          (seed % 3 == 0 ? Session.whittle(mode) : Session.module(mode))
              .set(WhittleOptions.NARROW_STATE, seed % 2 == 0)
              .with(setUp)
              .run(query);
      finding =
          !ours.rows().equals(stock.rows())
              ? Finding.OTHER_ROWS
              : ours.calls() > stock.calls() && mode == Mode.BATCH
                  ? Finding.FURTHER_CALL
                  : Finding.SAME;
      detail = ours.rows() + ", " + ours.calls() + " calls";
    } catch (RuntimeException | AssertionError e) {
      finding = Finding.NEW_ERROR;
      detail = ExceptionUtils.stringifyException(e);
    }
    if (finding != Finding.SAME) {
      System.out.printf(
          "%s at seed %d, %s, chaining %s: %s%n  stock:   %s, %d calls%n  Whittle: %s%n",
          finding, seed, mode, chains, query, stock.rows(), stock.calls(), detail);
    }
    return finding;
  }
}
