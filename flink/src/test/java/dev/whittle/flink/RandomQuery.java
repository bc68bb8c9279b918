package dev.whittle.flink;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;

/** Makes one random query over the table of {@link #create}. Its rows do not depend on the plan. */
final class RandomQuery {
  private static final List<String> TEXTS =
      Arrays.asList(
          "{\"a\": 1, \"b\": \"2/3\", \"\u00e9\": 4}",
          "{\"a\": 3, \"b\": {\"c\": 1}}",
          "{\"a\": 1, \"b\": ",
          null,
          "http://h/1/2?k=3&j=",
          "",
          "{\"a\": null}",
          "[2]",
          "4/5//");

  private static final Feed ROWS =
      Workloads.feed(
          24,
          i ->
              Row.of(
                  (long) i,
                  (long) i % 5,
                  i % 4 == 3 ? null : i % 4,
                  "s" + i % 3,
                  Arrays.copyOf(new Long[] {(long) i, 2L}, i % 3),
                  i % 2 == 0 ? Map.of("k", (long) i) : Map.of(),
                  i % 5 == 4 ? null : Row.of((long) i % 3, "t"),
                  TEXTS.get(i / 2 % TEXTS.size())));

  private static final Feed UPSERTS =
      Workloads.feed(
          24,
          i ->
              Row.ofKind(
                  i == 22 ? RowKind.DELETE : RowKind.UPDATE_AFTER,
                  i % 9,
                  (long) i % 5,
                  TEXTS.get(i % TEXTS.size())));

  private static final Feed NAMES =
      Workloads.feed(9, i -> Row.of(i / 2, (long) i % 5, TEXTS.get(i % TEXTS.size())));

  private final Random random;

  /** The numbers made so far for one source, so that calls repeat. */
  private final List<String> made = new ArrayList<>();

  private List<String> columns = List.of();
  private boolean readsTable;

  RandomQuery(Random random) {
    this.random = random;
  }

  static void create(Session session) {
    session
        .table(
            "d",
            "id BIGINT NOT NULL, v BIGINT NOT NULL, a INT, s STRING NOT NULL, l ARRAY<BIGINT NOT NULL> NOT NULL,"
                + " m MAP<STRING NOT NULL, BIGINT NOT NULL> NOT NULL, r ROW<n BIGINT NOT NULL, t STRING>, doc STRING",
            ROWS)
        .table("u", "id INT PRIMARY KEY NOT ENFORCED, v BIGINT, doc STRING", UPSERTS)
        .execute(
            "CREATE TABLE n (id INT, v BIGINT, doc STRING) WITH ('connector' = 'memory', 'lookup' = 'true', 'feed' = '%s')"
                .formatted(NAMES.id));
  }

  String query() {
    return switch (random.nextInt(18)) {
      case 10, 11 ->
          "SELECT d.id, e.id FROM d %s JOIN d e ON d.v = e.v AND (%s %s %s)"
              .formatted(of("", "LEFT", "FULL"), texts("d", "e"), of("AND", "OR"), texts("d", "e"));
      case 12 ->
          "SELECT d.id, x, %s, CASE WHEN x > 1 THEN %s END FROM d CROSS JOIN UNNEST(d.l) AS w (x) WHERE x > 2 OR %s"
              .formatted(text("d"), text("d"), texts("d", "d"));
      case 13 ->
          "SELECT p.id, n.v FROM (SELECT *, PROCTIME() AS pt FROM d) p %s JOIN n FOR SYSTEM_TIME AS OF p.pt ON p.a = n.id AND (%s OR %s) AND %s"
              .formatted(
                  of("", "LEFT"),
                  texts("p", "n"),
                  texts("p", "n"),
                  of(texts("p", "p"), texts("n", "n")));
      case 14 ->
          "SELECT id, %s FROM %s AS d WHERE %s OR %s"
              .formatted(text("d"), of("u", "d"), texts("d", "d"), texts("d", "d"));
      case 15 ->
          "SELECT * FROM (SELECT v, %s FROM d WHERE %s GROUP BY v) p %s JOIN (SELECT v, %s FROM d WHERE %s GROUP BY v) q ON p.v = q.v"
              .formatted(measure(), test(), of("", "LEFT", "FULL"), measure(), test());
      case 16 ->
          of(
                  "SELECT * FROM (SELECT %1$s FROM d WHERE %2$s), (SELECT %3$s FROM d WHERE %4$s)",
                  "SELECT v, a, %1$s FROM d WHERE %2$s GROUP BY v, a UNION ALL SELECT v, CAST(NULL AS INT), %1$s FROM d WHERE %2$s GROUP BY v",
                  "SELECT id, r.n FROM d WHERE %2$s UNION ALL SELECT v, r.n FROM d WHERE %4$s",
                  "SELECT v, %1$s FROM d GROUP BY v HAVING %1$s * 4 > (SELECT %3$s FROM d)")
              .formatted(measure(), test(), measure(), test());
      case 17 -> {
        use(false, "v");
        yield "SELECT v, %1$s, MAX(%2$s), COUNT(*) FROM d GROUP BY v, %1$s"
            .formatted(number(1), number(2));
      }
      case 0 ->
          "SELECT k, COUNT(DISTINCT x), SUM(y) FROM (%s) GROUP BY %s"
              .formatted(select(), of("k", "ROLLUP (k)"));
      case 1 ->
          "WITH g AS (%s) SELECT * FROM g p %s JOIN g q ON p.k = q.k"
              .formatted(grouped(), of("", "LEFT"));
      case 2 -> "SELECT k, MAX(x), COUNT(y) FROM (%s) GROUP BY k".formatted(grouped());
      case 3 -> "SELECT * FROM (%s) p JOIN (%s) q ON p.k = q.k".formatted(grouped(), select());
      case 4 -> {
        use(true, "d.id", "d.v");
        String where = where();
        yield "SELECT %s, %s, e.r.n, e.l[2] + 1 FROM d %s JOIN d e ON d.v = e.id%s"
            .formatted(number(2), number(2), of("", "LEFT"), where);
      }
      case 5 -> {
        String inner = select();
        use(false, "k", "x", "y");
        yield "SELECT x IS NULL, x + 1, %s FROM (%s)%s".formatted(number(1), inner, where());
      }
      case 6, 7 -> {
        use(true, "d.id", "d.v");
        String source =
            of(
                "(SELECT * FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY v ORDER BY id) AS rn FROM d) WHERE rn < 3)",
                "(SELECT * FROM d ORDER BY id LIMIT 9)",
                "(SELECT * FROM d CROSS JOIN UNNEST(d.l) AS u (e))");
        yield "SELECT %s, d.r.t FROM %s AS d%s".formatted(list("d.r.n"), source, where());
      }
      default -> select();
    };
  }

  private String measure() {
    return of("COUNT(*)", "SUM(a)", "MAX(r.n)", "COUNT(DISTINCT a)", "MIN(id)", "SUM(id)");
  }

  private String test() {
    return of("a = 1", "a = 2", "a IS NULL", "a > 0", "a > 7", "TRUE", "v = 1 AND a < 2");
  }

  private String texts(String left, String right) {
    return text(left) + of(" < ", " <> ", " >= ") + text(right);
  }

  private String text(String table) {
    return of(
            "JSON_VALUE(%s.doc, '$.a')",
            "JSON_VALUE(%s.doc, '$.b' DEFAULT '2' ON ERROR)",
            "JSON_VALUE(%s.doc, 'lax $.\u00e9' DEFAULT '1' ON EMPTY)",
            "JSON_QUERY(%s.doc, '$.b')",
            "SPLIT_INDEX(%s.doc, '/', 1)",
            "SPLIT_INDEX(%s.doc, '/', 3)",
            "PARSE_URL(%s.doc, 'HOST')",
            "PARSE_URL(%s.doc, 'QUERY', 'k')",
            "SUBSTRING(%s.doc FROM 3 FOR 5)",
            "CAST(twice(CAST(%s.v AS INT)) AS STRING)")
        .formatted(table);
  }

  private String select() {
    use(true, "d.id", "d.v");
    return "SELECT %s FROM d%s".formatted(list("d.v"), where());
  }

  /** Has a Calc between a distribution and the operator that may rely on it. */
  private String grouped() {
    use(false, "k", "top_id", "n");
    return "SELECT %s FROM (SELECT v AS k, MAX(id) AS top_id, COUNT(*) AS n FROM d GROUP BY v) WHERE n > 0"
        .formatted(list("k"));
  }

  private void use(boolean table, String... names) {
    made.clear();
    readsTable = table;
    columns = List.of(names);
  }

  private String list(String key) {
    List<String> items =
        new ArrayList<>(
            List.of(key + " AS k", number(2) + " AS x", "(" + number(2) + " + 1) AS y"));
    Collections.shuffle(items, random);
    return String.join(", ", items);
  }

  private String where() {
    return random.nextBoolean()
        ? ""
        : " WHERE "
            + condition(2)
            + (random.nextInt(3) == 0 ? of(" AND ", " OR ") + condition(2) : "");
  }

  private String condition(int depth) {
    return number(depth) + of(" > 1", " <> 2", " IS NULL", " IS NOT NULL", " < 9");
  }

  private String number(int depth) {
    if (depth == 0) {
      return columns.get(random.nextInt(columns.size()));
    }
    if (!made.isEmpty() && random.nextBoolean()) {
      return made.get(random.nextInt(made.size()));
    }
    String form =
        readsTable && random.nextInt(4) == 0
            ? of(
                "d.l[2] + %s",
                "ARRAY_SORT(d.l)[1]",
                "d.m['k'] + %s",
                "d.r.n + %s",
                "CAST(twice(d.a) AS BIGINT)",
                "CAST(pair(d.a).n AS BIGINT)",
                "CAST(CHAR_LENGTH(UPPER(d.s)) AS BIGINT)",
                "ARRAY_CONCAT(d.l, ARRAY[%s])[3]",
                "MAP_VALUES(d.m)[1]")
            : of(
                "ARRAY_DISTINCT(ARRAY[%1$s, %1$s])[2]",
                "MAP[CAST(%1$s AS STRING), %1$s]['1']",
                "ELEMENT(ARRAY_REMOVE(ARRAY[%1$s], 1))",
                "ARRAY_REVERSE(ARRAY[%s, 7])[1]",
                "CAST(twice(CAST(%s AS INT)) AS BIGINT)",
                "CAST(REVERSE(CAST(ABS(%s) AS STRING)) AS BIGINT)",
                "TRY_CAST(SPLIT_INDEX(CAST(%s AS STRING), '1', 1) AS BIGINT)",
                "COALESCE(%s, 5)",
                "NULLIF(%s, 2)",
                "reused(%s)[1]",
                "CASE WHEN " + condition(0) + " THEN %s ELSE 3 END",
                "%s * 2");
    made.add("(" + form.formatted(number(random.nextInt(depth))) + ")");
    return made.get(made.size() - 1);
  }

  private String of(String... options) {
    return options[random.nextInt(options.length)];
  }
}
