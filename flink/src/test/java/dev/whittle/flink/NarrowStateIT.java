package dev.whittle.flink;

import static dev.whittle.flink.Session.Mode.BATCH;
import static dev.whittle.flink.Session.Mode.STREAMING;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.whittle.flink.Session.Mode;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests that an unread field reaches no operator, and is not even read from the source. */
class NarrowStateIT {
  private static final String COLUMNS =
      "id INT NOT NULL, ship ROW<city STRING, zip INT, note STRING>, tags ARRAY<INT>, ts TIMESTAMP(3), pt AS PROCTIME(), WATERMARK FOR ts AS ts";
  private static final Feed ROWS =
      Workloads.feed(
          12,
          i ->
              Row.of(
                  i,
                  i == 5 ? null : Row.of("c" + i % 3, i % 4, "unread"),
                  new Integer[] {i, 7},
                  Workloads.time(i)));

  private static void create(Session session) {
    session
        .set(WhittleOptions.NARROW_STATE, true)
        .table("t", COLUMNS, ROWS)
        .table(
            "versions",
            "id INT PRIMARY KEY NOT ENFORCED, ship ROW<city STRING, zip INT, note STRING>, tags ARRAY<INT>, ts TIMESTAMP(3), WATERMARK FOR ts AS ts",
            ROWS)
        .execute(
            "CREATE TABLE dimension (id INT, other ROW<name STRING, n INT, more STRING>) WITH ('connector' = 'memory', 'lookup' = 'true', 'feed' = '%s')"
                .formatted(ROWS.id));
  }

  static Stream<Arguments> queries() {
    Stream<String> both =
        Stream.of(
            "SELECT ship.city FROM t WHERE ship.zip > 0",
            "SELECT id, ship.city, ship.zip FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY ship.zip ORDER BY id DESC) AS n FROM t) WHERE n <= 2",
            "SELECT ship.city FROM (SELECT * FROM t ORDER BY id LIMIT 7) WHERE id > 1",
            "SELECT ship.city, SUM(ship.zip) OVER (PARTITION BY MOD(id, 2) ORDER BY ts) FROM t",
            "SELECT ship.city, tag FROM t CROSS JOIN UNNEST(tags) AS u (tag)",
            "SELECT m.s.city, m.z FROM (SELECT id, ship, ts FROM t) MATCH_RECOGNIZE (ORDER BY ts MEASURES A.ship AS s, (B.ship).zip AS z PATTERN (A B) DEFINE B AS (B.ship).zip > (A.ship).zip) AS m",
            "SELECT t.ship.city, d.other.name FROM t JOIN dimension FOR SYSTEM_TIME AS OF t.pt AS d ON t.id = d.id");
    Stream<String> streaming =
        Stream.of(
            "SELECT id, ship.city FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY ship.zip ORDER BY ts DESC) AS n FROM t) WHERE n = 1",
            "SELECT t.ship.city, v.ship.zip FROM t LEFT JOIN versions FOR SYSTEM_TIME AS OF t.ts AS v ON t.ship.zip = v.id");
    return Stream.concat(
        both.flatMap(
            query -> Stream.of(Arguments.of(BATCH, query), Arguments.of(STREAMING, query))),
        streaming.map(query -> Arguments.of(STREAMING, query)));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT l[2] + id, r.t FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY v ORDER BY id) AS n FROM d) WHERE n < 3",
        "SELECT id, r.t FROM d WHERE m['k'] + v IS NULL OR id = 2",
        "SELECT x.l[2], x.l[2] IS NULL, y.r.t FROM d x JOIN d y ON x.id = y.id"
      })
  void missingElementOfANotNullTypeIsAsInStock(String query) {
    Comparison.ofModule(
            BATCH, s -> s.with(RandomQuery::create).set(WhittleOptions.NARROW_STATE, true), query)
        .assertPlanHas("r_t");
    Comparison.ofModule(
        BATCH, s -> s.with(RandomQuery::create).set(WhittleOptions.NESTED_FIELDS, true), query);
  }

  @Test
  void anOldLayoutOfSuchAnElementCanBeAskedFor() {
    Session session =
        Session.whittle(STREAMING)
            .with(RandomQuery::create)
            .set("table.optimizer.nested-projection-not-null-elements", true);
    Comparison.assertPlanHas(
        "l_2", session.plan("SELECT x.l[2], y.r.t FROM d x JOIN d y ON x.id = y.id"));
  }

  @ParameterizedTest
  @MethodSource("queries")
  void onlyLeavesLeaveTheSource(Mode mode, String query) {
    List<String> plan = Comparison.ofModule(mode, NarrowStateIT::create, query).plan();
    List<String> scans = plan.stream().filter(line -> line.startsWith("TableSourceScan")).toList();
    assertFalse(scans.isEmpty());
    assertTrue(
        scans.stream()
            .allMatch(scan -> scan.contains("ship_") && !scan.matches(".*\\bship\\b.*|.*note.*")),
        () -> String.join("\n", plan));
  }

  @ParameterizedTest
  @ValueSource(strings = {"Rank", "Deduplicate"})
  void stateIsAFifthAtMost(String operator) throws Exception {
    Workloads workloads = new Workloads(1_000);
    String query = operator.equals("Rank") ? Workloads.TOP_N : Workloads.DEDUPLICATION;
    long stock = workloads.state(Session.stock(STREAMING).with(workloads::create), query, operator);
    long narrow =
        workloads.state(
            Session.module(STREAMING)
                .set(WhittleOptions.NARROW_STATE, true)
                .with(workloads::create),
            query,
            operator);
    assertTrue(5 * narrow <= stock, narrow + " of " + stock);
  }
}
