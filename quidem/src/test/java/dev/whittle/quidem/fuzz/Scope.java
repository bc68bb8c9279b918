package dev.whittle.quidem.fuzz;

import static dev.whittle.quidem.fuzz.Sql.either;

import dev.whittle.quidem.fuzz.Shape.Kind;
import dev.whittle.quidem.property.RandomExpressions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Makes random expressions over the columns that one clause can see. */
final class Scope {
  private static final Pattern PLACEHOLDER = Pattern.compile("\\b(ID|[XYZ])\\b");

  /** SQL text, and the shape of what it gives. */
  record Value(String sql, Shape shape) {}

  private final RandomQueries queries;
  private final Choices choose;
  private final List<Value> columns;
  private final RandomExpressions expressions;
  private final RandomCollections collections;

  /** What the placeholders of {@link RandomExpressions} stand for, so that calls repeat. */
  private final Map<String, String> placeholders = new HashMap<>();

  Scope(RandomQueries queries, List<Value> columns) {
    this.queries = queries;
    this.choose = queries.choices();
    this.columns = columns;
    this.expressions = new RandomExpressions(choose);
    this.collections = new RandomCollections(choose, this);
    placeholders.put("ID", String.valueOf(queries.nextNumber()));
  }

  List<Value> columns() {
    return columns;
  }

  /** Returns a column, or a part of one at any depth. */
  Value value() {
    Value value = choose.of(columns);
    while (value.shape().isNested() && choose.oneIn(3)) {
      value = part(value);
    }
    return value;
  }

  /** Returns a number that is read from a column. */
  String leaf() {
    return choose.part(() -> newLeaf());
  }

  /** Returns one of a few leaves, so that calls on it repeat. */
  String repeatedLeaf() {
    return bind(choose.of("X", "Y"));
  }

  private String newLeaf() {
    Value value = choose.of(columns);
    while (value.shape().isNested()) {
      value = part(value);
    }
    return value.sql();
  }

  private Value part(Value value) {
    List<Shape> parts = value.shape().parts();
    int field = choose.nextInt(parts.size());
    String hop =
        switch (value.shape().kind()) {
          case ARRAY -> choose.of("[1]", "[2]", "[4]");
          case MAP -> choose.of("['a']", "['b']");
          default -> ".f" + field;
        };
    return new Value(value.sql() + hop, parts.get(field));
  }

  /** Returns every array that can be reached through structs. */
  List<Value> arrays() {
    List<Value> found = new ArrayList<>(columns);
    for (int i = 0; i < found.size(); i++) {
      Value value = found.get(i);
      for (int f = 0;
          value.shape().kind() == Kind.STRUCT && f < value.shape().parts().size();
          f++) {
        found.add(new Value(value.sql() + ".f" + f, value.shape().parts().get(f)));
      }
    }
    return found.stream().filter(value -> value.shape().kind() == Kind.ARRAY).toList();
  }

  /** Returns a number, where {@code depth} is how deeply sub-queries may nest. */
  String number(int depth) {
    return choose.part(() -> newNumber(depth));
  }

  private String newNumber(int depth) {
    return switch (choose.nextInt(queries.usesValuesWhole() ? 23 : 20)) {
      case 10, 11, 12 -> bind(expressions.number(1).sql());
      case 13, 14 -> bind(expressions.number(2).sql());
      case 15 -> "CASE WHEN %s THEN %s END".formatted(condition(0), leaf());
      case 16 -> Sql.parameter(choose.of("1", "2", "NULL"));
      case 17 -> depth > 0 ? queries.scalarSubQuery(this, depth - 1) : leaf();
      case 18 -> detour().formatted(leaf());
      case 19 -> ofArray();
      case 20, 21, 22 -> collections.number();
      default -> leaf();
    };
  }

  /**
   * Goes through other types, or through a non-deterministic call that does not change the value.
   */
  private String detour() {
    return choose.of(
        "(%s * 2 - 1)",
        "NULLIF(%s, 1)",
        "MOD(%s, 2)",
        "CAST(CAST(%s AS DECIMAL(7, 2)) * 2 AS INTEGER)",
        "CAST(ABS(CAST(%s AS DOUBLE) - 2) AS INTEGER)",
        "CAST(CAST(%s AS VARCHAR) || '0' AS INTEGER)",
        "CAST(CAST(%s AS BIGINT) + 1 AS INTEGER)",
        "CAST(CAST(ABS(%s) AS " + unsigned() + ") AS INTEGER)",
        "COALESCE(NULL, %s)",
        "(%s + NULL)",
        "CASE WHEN " + either("ABS(RAND(7) - RAND(7)) < 1e-9", "TRUE") + " THEN %s END",
        "CAST(EXTRACT(HOUR FROM "
            + either("TIMESTAMP WITH LOCAL TIME ZONE", "TIMESTAMPTZ")
            + " '2024-11-03 00:30:00' + %s * INTERVAL '1' HOUR) AS INTEGER)",
        "CASE WHEN TICK() > 0 THEN %s END");
  }

  static String unsigned() {
    return either("INTEGER UNSIGNED", "UINTEGER");
  }

  private String ofArray() {
    List<Value> arrays = arrays();
    if (arrays.isEmpty() || !queries.usesValuesWhole()) {
      return leaf();
    }
    Value array = choose.of(arrays);
    return choose.nextBoolean()
        ? "%s[%s + 1]%s"
            .formatted(array.sql(), leaf(), array.shape().parts().get(0).identity().get(0))
        : "CAST(%s(%s) AS INTEGER)".formatted(either("CARDINALITY", "len"), array.sql());
  }

  String condition(int depth) {
    return choose.part(() -> newCondition(depth));
  }

  private String newCondition(int depth) {
    return switch (choose.nextInt(17)) {
      case 16 -> "(NOT (%1$s) OR %1$s)".formatted(comparison());
      case 3, 4 -> value().sql() + choose.of(" IS NULL", " IS NOT NULL");
      case 5, 6 -> bind(expressions.condition(0).sql());
      case 7, 8 -> bind(expressions.condition(1).sql());
      case 9 -> "(%s AND %s)".formatted(condition(depth), condition(0));
      case 10 -> "(%s OR %s IS NULL)".formatted(comparison(), value().sql());
      case 11 -> leaf() + choose.of(" IN (0, 2)", " NOT IN (1, 3)", " BETWEEN 1 AND 2");
      case 12 -> lambda();
      case 13, 14, 15 -> depth > 0 ? queries.subQueryTest(this, depth - 1) : comparison();
      default -> comparison();
    };
  }

  private String comparison() {
    return number(0)
        + choose.of(" > ", " <> ", " <= ", " = ", " IS DISTINCT FROM ")
        + (choose.nextBoolean() ? leaf() : choose.of("1", "2"));
  }

  private String lambda() {
    List<Value> arrays =
        arrays().stream().filter(a -> !a.shape().parts().get(0).isNested()).toList();
    String array =
        arrays.isEmpty() || !queries.usesValuesWhole()
            ? "ARRAY[%s, %s]".formatted(leaf(), leaf())
            : choose.of(arrays).sql();
    return "%s%s, %se%s %s%s"
        .formatted(
            either("\"EXISTS\"(", "(len(list_filter("),
            array,
            either("", "lambda "),
            either(" ->", ":"),
            choose.of("e > 1", "e IS NULL", "e + 1 > 1 AND e + 1 < 4", "ABS(e) = 1 OR ABS(e) = 3"),
            either(")", ")) > 0)"));
  }

  private String bind(String term) {
    return PLACEHOLDER
        .matcher(term)
        .replaceAll(
            name ->
                Matcher.quoteReplacement(placeholders.computeIfAbsent(name.group(), n -> leaf())));
  }

  /** Returns sort keys under which only rows with the same {@code values} are tied. */
  String totalOrder(List<Value> values) {
    String direction = direction();
    return String.join(
        ", ",
        values.stream()
            .flatMap(v -> v.shape().identity().stream().map(key -> v.sql() + key + direction))
            .toList());
  }

  String direction() {
    return choose.of(" NULLS LAST", " NULLS FIRST", " DESC NULLS FIRST", " DESC NULLS LAST");
  }
}
