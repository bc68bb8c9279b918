package dev.whittle.enumerable.jdbc;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.whittle.fixture.Fixtures;
import dev.whittle.fixture.Queries;
import dev.whittle.rules.WhittleRules;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Consumer;
import org.apache.calcite.plan.RelOptPlanner;
import org.apache.calcite.runtime.Hook;
import org.junit.jupiter.api.Test;

/** A narrowed table, in planners. */
class NarrowedScanTest {
  @Test
  void stockVolcanoNarrowsAndRunsWithTheRuleAlone() throws SQLException {
    String sql = "SELECT s.ship.geo.lon FROM shipments AS s WHERE s.items[2].sku > 5";
    Consumer<RelOptPlanner> addRule = planner -> planner.addRule(WhittleRules.NESTED_SCAN);
    try (Connection stock = Fixtures.stock("");
        Hook.Closeable hook = Hook.PLANNER.addThread(addRule)) {
      String plan = Queries.plan(stock, sql);
      assertTrue(plan.contains("[SHIPMENTS, read=["), plan);
      assertFalse(plan.contains("TAGS"), plan);
      assertEquals(List.of("11"), Queries.rows(stock, sql));
    }
  }

  @Test
  void scansOfTheSameTypeAreNotMixedUp() throws SQLException {
    try (Connection whittle = Fixtures.whittle("disabledRules=UnionFusionRule")) {
      assertEquals(
          List.of("60", "null", "-12", "11", "null", "-77"),
          Queries.rows(
              whittle,
              "SELECT s.ship.geo.lat FROM shipments AS s"
                  + " UNION ALL SELECT s.ship.geo.lon FROM shipments AS s"));
    }
  }

  @Test
  void theOrderOfTheTableStillSparesASort() throws SQLException {
    String sql = "SELECT id, s.items[1].sku FROM shipments AS s ORDER BY id";
    try (Connection whittle = Fixtures.whittle("")) {
      String plan = Queries.plan(whittle, sql);
      assertTrue(plan.contains("read=[ID, ITEMS.SKU]"), plan);
      assertFalse(plan.contains("Sort"), plan);
      assertEquals(List.of("1, 7", "2, null", "3, null"), Queries.rows(whittle, sql));
    }
  }
}
