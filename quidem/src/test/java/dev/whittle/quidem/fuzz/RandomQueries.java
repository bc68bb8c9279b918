package dev.whittle.quidem.fuzz;

import static java.util.stream.Collectors.joining;

import dev.whittle.quidem.fuzz.RandomSources.Source;
import dev.whittle.quidem.fuzz.Scope.Value;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Makes one random statement. Its rows do not depend on the plan, though their order may. */
final class RandomQueries {
  /** A query whose columns are F0, F1 and so on. */
  record Query(String sql, List<Shape> columns) {}

  private final Choices choose;
  private final RandomSources sources;
  private final boolean usesValuesWhole;
  private int numbers;

  /**
   * Creates a generator.
   *
   * @param usesValuesWhole whether a struct, an array or a map may be an operand or a result
   */
  RandomQueries(Choices choose, Tables tables, boolean usesValuesWhole) {
    this.choose = choose;
    this.sources = new RandomSources(this, tables);
    this.usesValuesWhole = usesValuesWhole;
  }

  Choices choices() {
    return choose;
  }

  boolean usesValuesWhole() {
    return usesValuesWhole;
  }

  /** Returns a number that no other alias or scope has. */
  int nextNumber() {
    return numbers++;
  }

  Sql statement() {
    if (choose.oneIn(6)) {
      return new RandomLibraryCalls(choose).query();
    }
    if (choose.oneIn(10)) {
      int width = 1 + choose.nextInt(3);
      Scope output =
          new Scope(this, RandomSources.columns("o", Collections.nCopies(width, Shape.NUMBER)));
      return new Sql(
          "SELECT * FROM (%s) AS o ORDER BY %s"
              .formatted(query(1, width, false).sql(), output.totalOrder(output.columns())));
    }
    if (choose.oneIn(20)) {
      return choose.nextBoolean() ? recursion() : largeSum();
    }
    if (!choose.oneIn(16)) {
      return query(choose.of(List.of(0, 1, 1, 1, 2)));
    }
    Scope target = new Scope(this, RandomSources.columns(Tables.TARGET, Shape.PAIR.parts()));
    // Calcite cannot run an UPDATE of its own.
    return new Sql(
        choose.oneIn(3)
            ? "DELETE FROM target WHERE " + target.condition(1)
            : "INSERT INTO target " + query(1, 2, false).sql());
  }

  private Sql recursion() {
    Scope step = new Scope(this, RandomSources.columns("r", Shape.PAIR.parts()));
    Source start = sources.table();
    return new Sql(
        "WITH RECURSIVE r (f0, f1) AS (SELECT 0, CAST(NULLIF(%s, 9) AS INTEGER) FROM %s UNION ALL SELECT r.f0 + 1, %s FROM r WHERE r.f0 < 3 AND r.f0 < (SELECT %s)) SELECT * FROM r"
            .formatted(
                new Scope(this, start.columns()).leaf(), start.sql(), step.number(0), total()));
  }

  private String total() {
    Source source = sources.table();
    return new RandomCalls(choose, new Scope(this, source.columns()), false).aggregate()
        + " FROM "
        + source.sql();
  }

  /** Two of the values fit an INTEGER, and three may not. */
  private Sql largeSum() {
    Source source = sources.from(0);
    Scope scope = new Scope(this, source.columns());
    String over = choose.oneIn(3) ? " OVER (PARTITION BY " + scope.leaf() + ")" : "";
    return new Sql(
        "SELECT CAST(%s(%s(715827881 + %s)%s) AS INTEGER) AS f0 FROM %s%s"
            .formatted(
                Sql.either("", "trunc"),
                choose.of("SUM", "AVG"),
                scope.leaf(),
                over,
                source.sql(),
                over.isEmpty()
                    ? choose.of(
                        "", " GROUP BY " + scope.leaf(), " GROUP BY ROLLUP (" + scope.leaf() + ")")
                    : ""));
  }

  Sql query(int depth) {
    return new Sql(query(depth, 1 + choose.nextInt(3), false).sql());
  }

  /** Returns a query of {@code width} columns, which are all numbers unless {@code nested}. */
  Query query(int depth, int width, boolean nested) {
    return choose.part(() -> newQuery(depth, width, nested));
  }

  private Query newQuery(int depth, int width, boolean nested) {
    if (choose.oneIn(12)) {
      return firstRows(width, nested);
    }
    if (depth == 0 || !choose.oneIn(7)) {
      return select(sources.from(depth), depth, width, nested);
    }
    if (nested) {
      Source source = sources.from(depth - 1);
      Scope scope = new Scope(this, source.columns());
      List<Value> columns = columns(scope, width, true, 0);
      Supplier<String> branch = () -> list(columns) + " FROM " + source.sql() + where(scope, 0);
      return new Query(branch.get() + " UNION ALL " + branch.get(), shapes(columns));
    }
    return new Query(
        "(%s) %s (%s)"
            .formatted(
                query(depth - 1, width, false).sql(),
                choose.of(
                    "UNION ALL", "UNION", "INTERSECT", "EXCEPT", "INTERSECT ALL", "EXCEPT ALL"),
                query(depth - 1, width, false).sql()),
        Collections.nCopies(width, Shape.NUMBER));
  }

  /** The order needs no selected column, so a planner can compute those for only the first rows. */
  private Query firstRows(int width, boolean nested) {
    Source table = sources.table();
    Scope scope = new Scope(this, table.columns());
    String where = where(scope, 0);
    List<Value> columns = columns(scope, width, nested, 0);
    return new Query(
        "%s FROM %s%s ORDER BY %s LIMIT 2"
            .formatted(list(columns), table.sql(), where, table.columns().get(0).sql()),
        shapes(columns));
  }

  private Query select(Source source, int depth, int width, boolean nested) {
    Scope scope = new Scope(this, source.columns());
    String from = " FROM " + source.sql() + where(scope, depth);
    int kind = choose.nextInt(10);
    if (kind >= 7) {
      return aggregate(scope, from, width);
    }
    List<Value> columns = columns(scope, width, nested && kind != 4, kind == 5 ? 0 : depth);
    String sql = list(columns) + from;
    if (kind == 4) {
      sql = sql.replaceFirst("SELECT", "SELECT DISTINCT");
    } else if (kind == 5) {
      columns.set(0, number(new RandomCalls(choose, scope, usesValuesWhole).window()));
      sql = list(columns) + from;
    } else if (kind == 6) {
      List<Value> outputs = new ArrayList<>();
      for (Value column : columns) {
        // Calcite takes no field of an alias, and fails to match a repeated parameter.
        outputs.add(
            column.shape().isNested() ? column : number(String.valueOf(outputs.size() + 1)));
      }
      if (!shapes(columns).contains(Shape.PAIR)) {
        sql +=
            " ORDER BY " + scope.totalOrder(outputs) + choose.of(" LIMIT 3", " LIMIT 2 OFFSET 1");
      }
    }
    return new Query(sql, shapes(columns));
  }

  private List<Value> columns(Scope scope, int width, boolean nested, int depth) {
    List<Value> columns = new ArrayList<>();
    List<Value> values = scope.columns().stream().filter(c -> c.shape().isNested()).toList();
    while (columns.size() < width) {
      columns.add(
          choose.part(
              () ->
                  switch (nested ? choose.nextInt(8) : 0) {
                    case 0, 1, 2 -> number(scope.number(depth));
                    case 3 -> scope.value();
                    case 4 ->
                        new Value(
                            "CAST(ROW((%s), (%s)) AS ROW(f0 INTEGER%3$s, f1 INTEGER%3$s))"
                                .formatted(
                                    scope.number(0), scope.number(0), Sql.either(" NULL", "")),
                            Shape.PAIR);
                    default -> values.isEmpty() ? scope.value() : choose.of(values);
                  }));
    }
    return columns;
  }

  private Query aggregate(Scope scope, String from, int width) {
    List<String> keys = Stream.generate(scope::leaf).limit(choose.nextInt(3)).distinct().toList();
    RandomCalls calls = new RandomCalls(choose, scope, usesValuesWhole);
    List<Value> columns = new ArrayList<>();
    while (columns.size() < width) {
      columns.add(
          number(
              switch (keys.isEmpty() ? 0 : choose.nextInt(8)) {
                case 5, 6 -> choose.of(keys);
                case 7 -> "CAST(GROUPING(" + choose.of(keys) + ") AS INTEGER)";
                default -> calls.aggregate();
              }));
    }
    String all = String.join(", ", keys);
    String grouping =
        keys.isEmpty()
            ? ""
            : " GROUP BY "
                + choose
                    .of(
                        "%s",
                        "%s",
                        "ROLLUP (%s)",
                        "CUBE (%s)",
                        "GROUPING SETS (%s)",
                        "GROUPING SETS ((%1$s), (), (%1$s))")
                    .formatted(all);
    String having = choose.oneIn(5) ? " HAVING " + calls.aggregate() + " > 1" : "";
    return new Query(list(columns) + from + grouping + having, shapes(columns));
  }

  String scalarSubQuery(Scope outer, int depth) {
    Source source = sources.from(depth);
    Scope scope = new Scope(this, source.columns());
    return "(SELECT %s FROM %s%s)"
        .formatted(
            new RandomCalls(choose, scope, usesValuesWhole).aggregate(),
            source.sql(),
            correlation(scope, outer));
  }

  String subQueryTest(Scope outer, int depth) {
    String test =
        choose.nextBoolean()
            ? choose.of("EXISTS", "NOT EXISTS")
            : outer.leaf() + choose.of(" IN", " NOT IN", " > SOME", " <= ALL");
    return test + " (" + correlated(outer, depth, 1, false).sql() + ")";
  }

  /** Returns a query that may read the columns of {@code outer}. */
  Query correlated(Scope outer, int depth, int width, boolean nested) {
    Source source = sources.from(depth);
    Scope scope = new Scope(this, source.columns());
    List<Value> columns = columns(scope, width, nested, 0);
    return new Query(
        list(columns) + " FROM " + source.sql() + correlation(scope, outer), shapes(columns));
  }

  /** Returns such a query that has a row even for no input, or has several parts. */
  Query correlatedTotal(Scope outer) {
    Supplier<String> total =
        () -> {
          Source source = sources.table();
          Scope scope = new Scope(this, source.columns());
          return "SELECT %s AS f0 FROM %s%s"
              .formatted(
                  new RandomCalls(choose, scope, usesValuesWhole).aggregate(),
                  source.sql(),
                  correlation(scope, outer));
        };
    String sql =
        switch (choose.nextInt(4)) {
          case 0 -> total.get();
          case 1 -> total.get() + " HAVING COUNT(*) < 2";
          case 2 -> total.get() + choose.of(" UNION ALL ", " UNION ", " EXCEPT ") + total.get();
          default ->
              "WITH w AS (%s) SELECT x.f0 + y.f0 AS f0 FROM w AS x, w AS y"
                  .formatted(correlated(outer, 0, 1, false).sql());
        };
    return new Query(sql, List.of(Shape.NUMBER));
  }

  private String correlation(Scope inner, Scope outer) {
    if (choose.nextInt(3) == 0) {
      return where(inner, 0);
    }
    return " WHERE "
        + inner.leaf()
        + choose.of(" = ", " = ", " < ")
        + outer.leaf()
        + (choose.oneIn(3) ? " AND " + inner.condition(0) : "");
  }

  private String where(Scope scope, int depth) {
    return choose.part(() -> choose.nextBoolean() ? " WHERE " + scope.condition(depth) : "");
  }

  private static Value number(String sql) {
    return new Value(sql, Shape.NUMBER);
  }

  private static String list(List<Value> columns) {
    return IntStream.range(0, columns.size())
        .mapToObj(i -> columns.get(i).sql() + " AS f" + i)
        .collect(joining(", ", "SELECT ", ""));
  }

  private static List<Shape> shapes(List<Value> columns) {
    return columns.stream().map(Value::shape).toList();
  }
}
