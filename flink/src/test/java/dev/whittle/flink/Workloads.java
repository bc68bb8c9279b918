package dev.whittle.flink;

import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.TimeoutException;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.flink.types.Row;

/** The tables and queries whose figures the example prints and the tests hold. */
final class Workloads {
  static final int ROWS = 2_000;

  static final String THREE_USES =
      "SELECT twice(amount) + 1 AS x, twice(amount) + 2 AS y FROM events WHERE twice(amount) > 0";

  static final String ROLLUP =
      IntStream.rangeClosed(1, 9)
          .mapToObj(
              ("COUNT(DISTINCT CASE WHEN twice(amount) <= %1$d THEN id END),"
                      + " SUM(CASE WHEN twice(amount) <= %1$d THEN amount END)")
                  ::formatted)
          .collect(Collectors.joining(", ", "SELECT flag, ", " FROM events GROUP BY flag"));

  static final String JOIN =
      """
      SELECT o.ship.city, c.profile.tier
      FROM orders o JOIN customers c ON o.id = c.id""";

  /** One match, from the first event to the last. */
  static final String LONG_MATCH = match("B.flag = 0");

  /** The guard holds for the last event only. */
  static final String GUARDED_MATCH = match("B.flag = 0 AND total(A.amount) > 100");

  static final String TOP_N =
      """
      SELECT id, ship.city FROM (
        SELECT *, ROW_NUMBER() OVER (PARTITION BY MOD(id, 500) ORDER BY id DESC) AS n FROM orders) WHERE n <= 3""";

  static final String DEDUPLICATION =
      """
      SELECT id, ship.city FROM (
        SELECT *, ROW_NUMBER() OVER (PARTITION BY id ORDER BY PROCTIME() DESC) AS n FROM orders) WHERE n = 1""";

  static final String JSON =
      IntStream.of(1, 5, 9, 13, 17, 21, 25)
          .mapToObj("JSON_VALUE(doc, '$.f%d')"::formatted)
          .collect(
              Collectors.joining(
                  ", ",
                  "SELECT ",
                  ", JSON_VALUE(doc, '$.user.geo.city') FROM logs WHERE JSON_VALUE(doc, '$.kind') = 'click'"));

  /** Nexmark's query 21: the channel's ID, from its name or else from the URL. */
  static final String CHANNELS =
      """
      SELECT id, channel, CASE LOWER(channel) WHEN 'apple' THEN '0' WHEN 'google' THEN '1' WHEN 'facebook' THEN '2' WHEN 'baidu' THEN '3'
        ELSE REGEXP_EXTRACT(url, '(&|^)channel_id=([^&]*)', 2) END
      FROM bids WHERE REGEXP_EXTRACT(url, '(&|^)channel_id=([^&]*)', 2) IS NOT NULL OR LOWER(channel) IN ('apple', 'google', 'facebook', 'baidu')""";

  /** Nexmark's query 22: the directories of the URL. */
  static final String DIRECTORIES =
      "SELECT id, channel, SPLIT_INDEX(url, '/', 3), SPLIT_INDEX(url, '/', 4), SPLIT_INDEX(url, '/', 5) FROM bids";

  /** One record in a hundred passes the cheap test. */
  static final String RARE =
      "SELECT id FROM logs WHERE SHA2(SHA2(doc, 512), 512) > '8' AND JSON_VALUE(doc, '$.kind') = 'click' AND id < 10";

  static final String SPLIT_DISTINCT = "table.optimizer.distinct-agg.split.enabled";

  final Feed events;
  final Feed orders;
  final Feed customers;

  Workloads(int rows) {
    this(rows, UUID.randomUUID().toString());
  }

  Workloads(int rows, String id) {
    String unread = "x".repeat(500);
    events =
        new Feed(
            id + "-events",
            feed(rows, i -> Row.of(i, 1 + i % 5, i == rows - 1 ? 0 : 1, time(i))).rows);
    orders =
        new Feed(id + "-orders", feed(rows, i -> Row.of(i, Row.of("city" + i % 7, unread))).rows);
    customers = new Feed(id + "-customers", feed(rows, i -> Row.of(i, Row.of(i % 3, unread))).rows);
  }

  static Feed feed(int count, IntFunction<Row> row) {
    return new Feed(IntStream.range(0, count).mapToObj(row).toList());
  }

  static LocalDateTime time(int seconds) {
    return LocalDateTime.of(2020, 1, 1, 0, 0).plusSeconds(seconds);
  }

  private static String match(String definitionOfB) {
    return """
        SELECT * FROM events MATCH_RECOGNIZE (
          ORDER BY ts
          MEASURES S.id AS first_id, B.id AS last_id
          AFTER MATCH SKIP PAST LAST ROW
          PATTERN (S A+? B)
          DEFINE S AS S.id = 0, A AS A.amount > 0, B AS %s)"""
        .formatted(definitionOfB);
  }

  List<Feed> feeds() {
    return List.of(events, orders, customers);
  }

  void create(Session session) {
    session
        .table(
            "events",
            "id INT, amount INT, flag INT, ts TIMESTAMP(3), WATERMARK FOR ts AS ts",
            events)
        .table("orders", "id INT, ship ROW<city STRING, note STRING>", orders)
        .table("customers", "id INT, profile ROW<tier INT, bio STRING>", customers);
  }

  long joinState(Session session) throws InterruptedException, TimeoutException {
    return state(session, JOIN, "Join");
  }

  /**
   * Returns the checkpointed bytes of an operator of a streaming query, once it holds every row.
   */
  long state(Session session, String query, String operator)
      throws InterruptedException, TimeoutException {
    feeds().forEach(feed -> feed.holdAt(feed.rows.size()));
    Job job = session.set("execution.checkpointing.interval", "1 h").start(query);
    job.awaitRunning();
    for (Feed feed : feeds()) {
      feed.awaitHeld();
    }
    long bytes = job.checkpoint(operator);
    feeds().forEach(Feed::release);
    job.await();
    return bytes;
  }

  /** Starts a job, and returns it once its sources wait in the middle of their rows. */
  Job holdHalfway(Supplier<Job> start) throws InterruptedException, TimeoutException {
    feeds().forEach(feed -> feed.holdAt(feed.rows.size() / 2));
    Job job = start.get().awaitRunning();
    for (Feed feed : feeds()) {
      feed.awaitHeld();
    }
    return job;
  }

  /** Runs a job halfway, and returns the address of its savepoint. */
  String suspend(Supplier<Job> start, Path folder) throws InterruptedException, TimeoutException {
    String savepoint = holdHalfway(start).suspend(folder);
    feeds().forEach(Feed::release);
    return savepoint;
  }

  /**
   * Half of the bids come through one of four large channels. The others name theirs in the URL.
   */
  static void createBids(Session session) {
    List<String> large = List.of("Google", "Facebook", "Baidu", "Apple");
    session.table(
        "bids",
        "id INT, channel STRING, url STRING",
        feed(
            400_000,
            i ->
                Row.of(
                    i,
                    i % 2 == 0 ? large.get(i / 2 % 4) : "channel-" + i % 10_000,
                    "https://www.example.com/d%x/e%x/f%x/item.htm?query=1"
                            .formatted(i % 4_001, i % 4_003, i % 4_007)
                        + (i % 2 == 0 ? "" : "&channel_id=" + i % 10_000))));
  }

  /** Creates documents of some 30 fields: so many that the start of a task counts for little. */
  static void createLogs(Session session) {
    session.table(
        "logs",
        "id INT, doc STRING",
        feed(
            100_000,
            i ->
                Row.of(
                    i % 1_000,
                    IntStream.range(0, 28)
                        .mapToObj(f -> "\"f" + f + "\": \"value " + i * f + "\"")
                        .collect(
                            Collectors.joining(
                                ", ",
                                "{",
                                ", \"user\": {\"geo\": {\"city\": \"Oslo\"}}, \"kind\": \"click\"}")))));
  }
}
