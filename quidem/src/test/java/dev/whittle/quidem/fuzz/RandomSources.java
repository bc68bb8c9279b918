package dev.whittle.quidem.fuzz;

import static dev.whittle.quidem.fuzz.Sql.either;

import dev.whittle.quidem.fuzz.RandomQueries.Query;
import dev.whittle.quidem.fuzz.Scope.Value;
import dev.whittle.quidem.fuzz.Tables.Table;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Makes random FROM clauses: tables, derived tables and joins of every kind. */
record RandomSources(RandomQueries queries, Tables tables) {
  /** The text of a FROM clause, and the columns that it gives. */
  record Source(String sql, List<Value> columns) {
    Source join(String before, Source right, String after) {
      return new Source(
          sql + before + right.sql + after,
          Stream.concat(columns.stream(), right.columns.stream()).toList());
    }
  }

  static List<Value> columns(String alias, List<Shape> shapes) {
    return IntStream.range(0, shapes.size())
        .mapToObj(i -> new Value(alias + ".f" + i, shapes.get(i)))
        .toList();
  }

  Source from(int depth) {
    return choose().part(() -> joined(depth));
  }

  private Source joined(int depth) {
    Source source = item(depth);
    for (int joins = choose().of(List.of(0, 0, 0, 1, 1, depth)); joins > 0; joins--) {
      Source left = source;
      source = choose().part(() -> join(left, depth));
    }
    return source;
  }

  private Source item(int depth) {
    return choose().part(() -> newItem(depth));
  }

  private Source newItem(int depth) {
    if (depth > 0 && choose().nextBoolean()) {
      return derived(queries.query(depth - 1, 2 + choose().nextInt(2), true));
    }
    return choose().oneIn(16)
        ? named("(VALUES (1, 2), (1, CAST(NULL AS INTEGER)), (3, 0))", Shape.PAIR.parts(), true)
        : table();
  }

  Source table() {
    Table table = tables.all().get(choose().of(List.of(0, 0, 0, 1, 1, 1, 2, 2, 3)));
    return named(table.name(), table.row().parts(), false);
  }

  private Source derived(Query query) {
    return named("(" + query.sql() + ")", query.columns(), false);
  }

  private Source named(String sql, List<Shape> shapes, boolean namesColumns) {
    String alias = "a" + queries.nextNumber();
    List<String> names = IntStream.range(0, shapes.size()).mapToObj(i -> "f" + i).toList();
    return new Source(
        sql + " AS " + alias + (namesColumns ? " (" + String.join(", ", names) + ")" : ""),
        columns(alias, shapes));
  }

  private Source join(Source left, int depth) {
    Scope scope = new Scope(queries, left.columns());
    return switch (choose().nextInt(14)) {
      case 0 -> left.join(" CROSS JOIN ", item(depth), "");
      case 10, 11 -> unnest(left, scope);
      case 12 ->
          left.join(
              choose().of(" JOIN LATERAL ", " LEFT JOIN LATERAL "),
              derived(
                  choose().oneIn(3)
                      ? queries.correlatedTotal(scope)
                      : queries.correlated(scope, 0, 2, true)),
              " ON TRUE");
      case 13 -> asOf(left);
      default -> on(left, scope, item(depth), depth);
    };
  }

  private Source on(Source left, Scope leftScope, Source right, int depth) {
    Scope both = new Scope(queries, left.join("", right, "").columns());
    String condition =
        leftScope.number(0)
            + choose().of(" = ", " = ", " = ", " < ", " IS NOT DISTINCT FROM ")
            + new Scope(queries, right.columns()).number(0)
            + (choose().oneIn(4) ? " AND " + both.condition(choose().oneIn(4) ? depth : 0) : "");
    return left.join(
        choose()
            .of(" JOIN ", " JOIN ", " LEFT JOIN ", " LEFT JOIN ", " RIGHT JOIN ", " FULL JOIN "),
        right,
        " ON " + condition);
  }

  private Source unnest(Source left, Scope scope) {
    if (scope.arrays().isEmpty()) {
      return left;
    }
    Value array = choose().of(scope.arrays());
    Shape element = array.shape().parts().get(0);
    String sql =
        either("UNNEST(", "LATERAL (SELECT UNNEST(")
            + (element.isNested() || !choose().oneIn(3)
                ? array.sql()
                : "COALESCE(%s, ARRAY[%s])".formatted(array.sql(), scope.leaf()))
            + either(")", ", max_depth := 2))");
    return left.join(
        " CROSS JOIN ",
        named(sql, element.isNested() ? element.parts() : List.of(element), true),
        "");
  }

  /** Matches on the right side's unique column, so that no two candidates are tied. */
  private Source asOf(Source left) {
    List<Value> numbers = left.columns().stream().filter(c -> !c.shape().isNested()).toList();
    if (numbers.isEmpty()) {
      return left;
    }
    Source right =
        choose().oneIn(4)
            ? named("(VALUES (2, 0, 1))", Collections.nCopies(3, Shape.NUMBER), true)
            : table();
    return left.join(
        choose().nextBoolean() ? either(" LEFT ASOF JOIN ", " ASOF LEFT JOIN ") : " ASOF JOIN ",
        right,
        "%s%s >= %s%s%s = %s"
            .formatted(
                either(" MATCH_CONDITION ", " ON "),
                choose().of(numbers).sql(),
                right.columns().get(0).sql(),
                either(" ON ", " AND "),
                choose().of(numbers).sql(),
                right.columns().get(2).sql()));
  }

  private Choices choose() {
    return queries.choices();
  }
}
