package dev.whittle.flink;

import static dev.whittle.flink.Comparison.assertPlanHas;
import static dev.whittle.flink.Session.Mode.STREAMING;
import static org.apache.flink.table.api.Expressions.$;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.whittle.flink.Session.Mode;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Measures what joins carry, and compares their rows with stock Flink's. */
class NestedFieldsIT {
  private static final Workloads WORKLOADS = new Workloads(Workloads.ROWS);

  private static final String STRUCT =
      "s ROW<k INT, unread STRING, geo ROW<lat INT NOT NULL, lon INT>>";
  private static final String TIME = "ts TIMESTAMP(3), WATERMARK FOR ts AS ts";
  private static final Feed L = Workloads.feed(12, i -> row(i, i % 5));
  private static final Feed R = Workloads.feed(9, i -> row(i, 2 + i % 5));

  /** NULL at each depth. */
  private static Row row(int id, int key) {
    Row geo = id % 4 == 1 ? null : Row.of(id, id % 3 == 0 ? null : -id);
    Row struct = id % 6 == 5 ? null : Row.of(id == 2 ? null : key, "unread", geo);
    return Row.of(id, struct, Workloads.time(id));
  }

  private static void tables(Session session) {
    String columns = "id INT, %s, %s".formatted(STRUCT, TIME);
    session
        .table("l", columns + ", pt AS PROCTIME()", L)
        .table("r", columns, R)
        .table("versions", columns + ", PRIMARY KEY (id) NOT ENFORCED", R)
        .execute(
            "CREATE TABLE dim (id INT, %s) WITH ('connector' = 'memory', 'feed' = '%s', 'lookup' = '')"
                .formatted(STRUCT, R.id));
  }

  private static Comparison compare(Mode mode, String query) {
    return Comparison.of(mode, NestedFieldsIT::tables, query);
  }

  @ParameterizedTest
  @EnumSource
  void joinTakesInATenthOfTheBytes(Mode mode) {
    Comparison join =
        Comparison.of(mode, WORKLOADS::create, Workloads.JOIN)
            .assertPlanHas("project=[id, ship_city]")
            .assertPlanHas("project=[id, profile_tier]");
    long stock = join.stock().bytesInto("Join");
    long whittle = join.whittle().bytesInto("Join");
    assertTrue(whittle > 0 && stock >= 10 * whittle, stock + " against " + whittle);
  }

  @Test
  void joinHoldsAnEighthOfTheState() throws Exception {
    long stock = WORKLOADS.joinState(Session.stock(STREAMING).with(WORKLOADS::create));
    long whittle = WORKLOADS.joinState(Session.whittle(STREAMING).with(WORKLOADS::create));
    assertTrue(whittle > Workloads.ROWS && stock >= 8 * whittle, stock + " against " + whittle);
  }

  @ParameterizedTest
  @EnumSource
  void isOffByDefault(Mode mode) {
    assertEquals(
        Session.stock(mode).with(WORKLOADS::create).plan(Workloads.JOIN),
        Session.installed(mode).with(WORKLOADS::create).plan(Workloads.JOIN));
  }

  @ParameterizedTest
  @EnumSource
  void outerJoinsKeepNullsAtEveryDepth(Mode mode) {
    String query =
        """
        SELECT l.id, l.s.geo.lat, r.s.geo.lat, r.s.geo.lon IS NULL, v.s.geo
        FROM l FULL JOIN r ON l.s.k = r.s.k LEFT JOIN versions v ON r.id = v.s.k""";
    assertNarrow(compare(mode, query).plan());
  }

  @ParameterizedTest
  @EnumSource
  void semiAndAntiJoinsCarryLeaves(Mode mode) {
    String query =
        """
        SELECT id, l.s.geo.lon FROM l
        WHERE l.s.k IN (SELECT r.s.k FROM r) AND id NOT IN (SELECT v.id + 4 FROM versions v)""";
    assertNarrow(compare(mode, query).plan());
  }

  @ParameterizedTest
  @EnumSource
  void itemsAndNullTestsTravelInPlaceOfTheirValues(Mode mode) {
    Feed bags =
        Workloads.feed(
            8,
            i ->
                Row.of(
                    i,
                    i % 4 == 0
                        ? null
                        : Arrays.copyOf(new Row[] {Row.of(i, "a"), Row.of(-i, "b")}, i % 4),
                    i % 3 == 0 ? null : Map.of("k" + i % 2, i)));
    String query =
        """
        SELECT l.s IS NULL, l.s.geo IS NOT NULL, b.items[2].n, b.items[1], b.items[3] IS NULL,
          b.tags['k1'], b.tags IS NULL
        FROM l FULL JOIN bags b ON l.s.k = b.id""";
    String columns = "id INT, items ARRAY<ROW<n INT, t STRING>>, tags MAP<STRING, INT>";
    Comparison join =
        Comparison.of(
            mode, s -> s.with(NestedFieldsIT::tables).table("bags", columns, bags), query);
    assertNarrow(join.assertPlanHas("items_2_n").assertPlanHas("tags_k1").plan());
  }

  @Test
  void aggregateOverAUnionAndAJoinCarriesLeaves() {
    String query =
        """
        SELECT u.s.k, SUM(r.s.geo.lon)
        FROM (SELECT id, s FROM l UNION ALL SELECT id, s FROM r) u JOIN r ON u.id = r.id
        GROUP BY u.s.k""";
    assertNarrow(compare(STREAMING, query).plan());
  }

  @Test
  void intervalJoinCarriesLeaves() {
    String query =
        """
        SELECT l.s.geo.lon, r.s.geo.lon FROM l LEFT JOIN r ON l.s.k = r.s.k
        AND r.ts BETWEEN l.ts - INTERVAL '3' SECOND AND l.ts + INTERVAL '3' SECOND""";
    assertNarrow(compare(STREAMING, query).assertPlanHas("IntervalJoin").plan());
  }

  @Test
  void windowJoinCarriesLeaves() {
    String window = "(SELECT * FROM TABLE(TUMBLE(TABLE %s, DESCRIPTOR(ts), INTERVAL '5' SECONDS)))";
    String query =
        """
        SELECT a.s.geo.lon, b.s.geo.lon FROM %s a JOIN %s b
        ON a.s.k = b.s.k AND a.window_start = b.window_start AND a.window_end = b.window_end"""
            .formatted(window.formatted("l"), window.formatted("r"));
    assertNarrow(compare(STREAMING, query).assertPlanHas("WindowJoin").plan());
  }

  @Test
  void multiJoinCarriesLeaves() {
    String query =
        """
        SELECT l.s.k, r.s.geo.lon, v.s.geo.lon
        FROM l JOIN r ON l.id = r.id LEFT JOIN versions v ON l.id = v.id
        JOIN l m ON l.id = m.id AND m.s.k > 0""";
    List<String> plan =
        Comparison.of(
                STREAMING,
                s -> s.with(NestedFieldsIT::tables).set("table.optimizer.multi-join.enabled", true),
                query)
            .plan();
    assertNarrow(plan);
    assertEquals(
        1, plan.stream().filter(line -> line.startsWith("MultiJoin")).count(), plan::toString);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "versions FOR SYSTEM_TIME AS OF l.ts AS x ON l.s.k = x.id",
        "dim FOR SYSTEM_TIME AS OF l.pt AS x ON l.id = x.id AND x.s.k > 2"
      })
  void temporalAndLookupJoinsAreDeclined(String right) {
    String query = "SELECT l.s.geo.lon, x.s.geo.lon FROM l LEFT JOIN " + right;
    assertEquals(
        Session.stock(STREAMING).with(NestedFieldsIT::tables).plan(query),
        compare(STREAMING, query).plan());
  }

  @Test
  void joinWithATemporalTableFunctionIsDeclined() {
    Consumer<Session> setUp =
        session -> {
          tables(session);
          session.tables.createTemporarySystemFunction(
              "latest", session.tables.from("r").createTemporalTableFunction($("ts"), $("id")));
        };
    String query =
        "SELECT l.s.geo.lon, x.s.geo.lon FROM l, LATERAL TABLE(latest(l.ts)) x WHERE l.id = x.id";
    assertEquals(
        Session.stock(STREAMING).with(setUp).plan(query),
        Comparison.of(STREAMING, setUp, query).assertPlanHas("TemporalJoin").plan());
  }

  @Test
  void joinAboveALookupJoinCarriesLeaves() {
    String query =
        """
        SELECT l.s.geo.lon, x.s.geo.lon, r.s.geo.lon
        FROM l JOIN dim FOR SYSTEM_TIME AS OF l.pt AS x ON l.id = x.id JOIN r ON l.id = r.id""";
    assertNarrow(compare(STREAMING, query).assertPlanHas("LookupJoin").plan());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT g, COUNT(*) AS id FROM geos GROUP BY g",
        "SELECT g, id FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY g ORDER BY ts DESC) AS n"
            + " FROM geos) WHERE n = 1"
      })
  void rowThatIsAKeyStaysWhole(String keyed) {
    List<String> plan =
        Session.whittle(STREAMING)
            .with(NestedFieldsIT::tables)
            .execute("CREATE VIEW geos AS SELECT id, ts, l.s.geo AS g FROM l")
            .plan("SELECT x.g.lon, r.s.k FROM (%s) x JOIN r ON x.id = r.id".formatted(keyed));
    assertPlanHas("leftInputSpec=[HasUniqueKey]", plan);
    assertNarrow(plan);
  }

  /** Asserts that no join but a lookup has the struct among its columns. */
  private static void assertNarrow(List<String> plan) {
    List<String> joins =
        plan.stream().filter(line -> line.matches("(?!Lookup)\\w*Join\\(.*")).toList();
    assertFalse(joins.isEmpty(), plan::toString);
    for (String join : joins) {
      assertFalse(join.matches(".*select=\\[[^]]*\\bs\\d*\\b.*"), () -> String.join("\n", plan));
    }
  }
}
