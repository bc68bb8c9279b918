package dev.whittle.quidem.fuzz;

import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Makes a query whose sub-plans read the same rows, and differ in a filter, a column or a key. */
final class RandomTwins {
  private final Choices choose;
  private final String source;
  private int tags;

  RandomTwins(Choices choose) {
    this.choose = choose;
    this.source = choose.part(this::source);
  }

  /** Its columns are ID, which is unique in a table, and A and B, which may be NULL. */
  private String source() {
    String table = "T" + choose.nextInt(4);
    String other = "T" + choose.nextInt(4);
    return switch (choose.nextInt(6)) {
      case 3, 4 ->
          "(SELECT l.f0 AS id, l.f1 AS a, r.f2 AS b FROM %s AS l %s JOIN %s AS r ON l.f1 = r.%s)"
              .formatted(
                  table,
                  choose.of("", "LEFT", "RIGHT", "FULL"),
                  other,
                  choose.of("f0", "f1", "f0", "f1", "f1 AND SEEN(8, l.f0, r.f0) > 0"));
      case 5 ->
          "(SELECT f0 AS id, f1 AS a, f2 AS b FROM %s UNION %s SELECT f0, f2, f1 FROM %s)"
              .formatted(table, choose.of("ALL", ""), other);
      default -> "(SELECT f0 AS id, f1 AS a, f2 AS b FROM %s)".formatted(table);
    };
  }

  Sql query() {
    return new Sql(
        switch (choose.nextInt(11)) {
          case 0 ->
              "SELECT %s FROM %s"
                  .formatted(
                      some(", ", this::scalar),
                      choose.of("(VALUES (1)) AS v (x)", "T0 WHERE f0 = 1", "T1 WHERE f1 > 9"));
          case 1 ->
              "SELECT * FROM "
                  + some(
                      ", ",
                      () ->
                          "(SELECT %s AS m, %s AS n FROM %s) AS t%d"
                              .formatted(measure(), measure(), rows(), tags++));
          case 2, 3 -> joinedGroups();
          case 4 -> slices();
          case 5 ->
              union(() -> "SELECT %s AS p, %s AS q FROM %s".formatted(value(), value(), rows()));
          case 6 -> rollup();
          case 7 -> total();
          case 8 -> buckets();
          case 9 -> choose.nextBoolean() ? guardedByThird() : comparedWithTotals();
          default -> factor();
        });
  }

  private String joinedGroups() {
    String keys = choose.of("a", "b", "a, b");
    Supplier<String> groups =
        () ->
            "(SELECT %s, %s AS m FROM %s GROUP BY %1$s %s)"
                .formatted(keys, measure(), rows(), choose.of("", "", "HAVING COUNT(*) > 1"));
    String on =
        Stream.of(keys.split(", "))
            .filter(key -> !choose.oneIn(8))
            .map(
                key -> "x.%s %s y.%1$s".formatted(key, choose.of("=", "=", "IS NOT DISTINCT FROM")))
            .collect(Collectors.joining(" AND ", "", choose.of("", "", " AND x.m < y.m")))
            .replaceFirst("^ AND |^$", "TRUE AND ")
            .replaceFirst(" AND $", "");
    return choose.oneIn(5)
        ? "SELECT * FROM %s AS x WHERE %s EXISTS (SELECT 1 FROM %s AS y WHERE %s)"
            .formatted(choose.part(groups), choose.of("", "NOT"), choose.part(groups), on)
        : "SELECT * FROM %s AS x %s JOIN %s AS y ON %s%s"
            .formatted(
                choose.part(groups),
                joinType(),
                choose.part(groups),
                on,
                above("x." + keys.charAt(0), "y." + keys.charAt(0), "y.m"));
  }

  /** Mostly, the filters have no row in common and the measures are the same. */
  private String buckets() {
    String measures = measure() + " AS m, " + measure() + " AS n";
    String column = choose.of("a", "b", "id");
    return Stream.of(
            choose.of("<= 0", "IS NULL"),
            choose.of("= 1", "BETWEEN 1 AND 2"),
            choose.of("BETWEEN 3 AND 4", "= 3", "> 1"),
            "> 4")
        .limit(3 + choose.nextInt(2))
        .map(
            range ->
                "(SELECT %s FROM %s AS s WHERE %s %s %s) AS t%d"
                    .formatted(
                        choose.oneIn(12) ? measure() : measures,
                        source,
                        column,
                        range,
                        choose.oneIn(3) ? "AND " + test() : "",
                        tags++))
        .collect(Collectors.joining(", ", "SELECT * FROM ", ""));
  }

  /** A third table drops rows before two aggregates meet. */
  private String guardedByThird() {
    Supplier<String> groups =
        () -> "(SELECT a, %s AS m FROM %s GROUP BY a)".formatted(measure(), rows());
    return "SELECT x.a, x.m, y.m FROM %s AS x JOIN T%d AS u ON x.m = u.f1 JOIN %s AS y ON x.a = y.a AND %s"
        .formatted(
            choose.part(groups),
            choose.nextInt(4),
            choose.part(groups),
            choose.of(
                "x.m < y.m + 1",
                "SEEN(0, COALESCE(x.a, 9), x.m + y.m) > 0",
                "y.m > u.f2",
                "CASE WHEN x.m > 0 THEN MOD(y.m, x.m) END = 0"));
  }

  /** Two totals test the rows of a table, which a further table may filter first. */
  private String comparedWithTotals() {
    return "SELECT u.f0 FROM T%d AS u %s WHERE u.f0 <= %s AND %s > %s"
        .formatted(
            choose.nextInt(4),
            choose.of("", "JOIN T%d AS v ON v.f1 = u.f2".formatted(choose.nextInt(4))),
            choose.part(this::scalar),
            choose.of(
                "u.f1", "SEEN(9, COALESCE(u.f0, 9), u.f1)", "RISKY(9, COALESCE(u.f0, 9), u.f1)"),
            choose.part(this::scalar));
  }

  private String scalar() {
    String value = choose.of("%s", "%s", "%s", "SEEN(7, 9, %s)", "RISKY(7, 9, %s)");
    return "(SELECT %s FROM %s)".formatted(value.formatted(measure()), rows());
  }

  private String slices() {
    return """
        WITH w AS (SELECT a, b, %s AS m FROM %s GROUP BY a, b)
        SELECT x.a, x.m, y.m FROM (SELECT * FROM w WHERE b %s) AS x %s JOIN (SELECT * FROM w WHERE b %s) AS y ON x.a = y.a%s"""
        .formatted(
            measure(),
            rows(),
            choose.of("= 0", "= 1", "> 0"),
            joinType(),
            choose.of("= 2", "= 1", "IS NULL"),
            above("x.a", "y.a", "y.b"));
  }

  private String rollup() {
    String rows = rows();
    String measure = measure();
    String none = "CAST(NULL AS INTEGER)";
    return union(
        () -> {
          List<String> keys = Stream.of("a", "b").filter(key -> choose.nextBoolean()).toList();
          return "SELECT %s AS p, %s AS q, %s FROM %s %s"
              .formatted(
                  keys.contains("a") ? "a" : none,
                  keys.contains("b") ? "b" : none,
                  choose.oneIn(8) ? measure() : measure,
                  choose.oneIn(8) ? rows() : rows,
                  keys.isEmpty() ? "" : "GROUP BY " + String.join(", ", keys));
        });
  }

  private String total() {
    String test = choose.of("=", ">", "<=");
    if (choose.nextBoolean()) {
      return "WITH w AS (SELECT a, b, %s AS m FROM %s GROUP BY a, b) SELECT * FROM w AS x WHERE m %s (SELECT %s FROM w AS y WHERE %s)"
          .formatted(
              measure(),
              rows(),
              test,
              choose.of("MAX(m)", "SUM(m) - 1", "COUNT(*)", "MIN(m)"),
              choose.of("TRUE", "x.a = y.a", "x.a = y.a AND y.b > 0", "y.m > 1"));
    }
    String rows = rows();
    return "SELECT a, %s FROM %s GROUP BY a HAVING %s * 2 %s (SELECT %s FROM %s)"
        .formatted(measure(), rows, measure(), test, measure(), choose.oneIn(3) ? rows() : rows);
  }

  private String factor() {
    String groups = "(SELECT a, %s AS m FROM %s GROUP BY a)".formatted(measure(), rows());
    String form =
        choose.of(
            "SELECT u.f0 AS p, z.m AS q FROM %s",
            "SELECT u.f2 AS p, SUM(z.m) AS q FROM %s GROUP BY u.f2");
    return union(
        () ->
            form.formatted(
                "T%d AS u JOIN %s AS z ON u.%s = z.a"
                    .formatted(choose.nextInt(4), groups, choose.of("f1", "f2"))));
  }

  private String union(Supplier<String> arm) {
    String all = some(choose.of(" UNION ALL ", " UNION ALL ", " UNION "), arm);
    return choose
        .of("%s", "%s", "SELECT p, COUNT(*), SUM(q) FROM (%s) AS u GROUP BY p")
        .formatted(choose.oneIn(4) ? "SELECT * FROM (" + all + ") AS o" + above("p", "q") : all);
  }

  /** Sometimes gives a filter of the whole, which a host takes into each part. */
  private String above(String... columns) {
    return choose.oneIn(2) ? " WHERE " + choose.of(columns) + comparison() : "";
  }

  private String some(String separator, Supplier<String> part) {
    return IntStream.range(0, 2 + choose.nextInt(3))
        .mapToObj(i -> choose.part(part))
        .collect(Collectors.joining(separator));
  }

  private String joinType() {
    return choose.of("", "LEFT", "RIGHT", "FULL");
  }

  private String rows() {
    return source
        + " AS s"
        + switch (choose.nextInt(5)) {
          case 0 -> "";
          case 1 -> " WHERE " + test() + choose.of(" AND ", " OR ") + test();
          default -> " WHERE " + test();
        };
  }

  private String test() {
    return choose.part(() -> value() + comparison());
  }

  private String comparison() {
    return choose.of(" > 0", " = 1", " = 2", " < 2", " IS NULL", " <> 1", " > 9");
  }

  private String measure() {
    return choose.part(
        () ->
            "CAST(%s AS INTEGER)"
                .formatted(
                    choose
                        .of(
                            "COUNT(*)",
                            "SUM(%s)",
                            "MAX(%s)",
                            "MIN(%s)",
                            "COUNT(%s)",
                            "COUNT(DISTINCT %s)",
                            "SUM(DISTINCT %s)",
                            "SUM(%s) FILTER (WHERE b > 0)")
                        .formatted(value())));
  }

  private String value() {
    String column = choose.of("a", "b", "id");
    return switch (choose.nextInt(12)) {
      case 8 -> "COALESCE(%s, 1)".formatted(column);
      case 9 -> "SEEN(%d, COALESCE(id, 9), %s)".formatted(choose.nextInt(2), column);
      case 10 -> "(%s + 1)".formatted(column);
      case 11 ->
          choose.oneIn(3) ? "RISKY(%d, COALESCE(id, 9), %s)".formatted(2 + tags++, column) : "1";
      default -> column;
    };
  }
}
