package example.ignite;

import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.Supplier;

/** Makes a query over the grid's tables, in which a few calls stand again and again. */
final class RandomQuery {
  private static final List<String> COLUMNS = List.of("id", "x", "k", "n");

  private final Random random;
  private int aliases;

  RandomQuery(long seed) {
    random = new Random(new SplittableRandom(seed).nextLong());
  }

  /** Returns a query whose columns are those of a table. */
  String query(int depth) {
    String a = "t" + aliases++;
    String b = "t" + aliases++;
    boolean joins = random.nextInt(5) < 2;
    List<String> tables = joins ? List.of(a, b) : List.of(a);
    List<String> calls = List.of(call(tables), call(tables), call(List.of(a)));
    String from = source(depth) + " " + a;
    if (joins) {
      from +=
          " %s JOIN %s %s ON %s"
              .formatted(
                  any("", "", "LEFT", "RIGHT", "FULL"),
                  any("dim", "few", source(depth)),
                  b,
                  on(a, b, calls));
    }
    Supplier<String> value = () -> value(tables, calls);
    String where = random.nextInt(4) == 0 ? "" : " WHERE " + condition(tables, calls, 2);
    if (random.nextInt(8) == 0) {
      where += (where.isEmpty() ? " WHERE " : " AND ") + subQuery(a, calls);
    }
    if (random.nextInt(5) == 0) {
      String key = value.get();
      return "SELECT CAST(COUNT(*) AS INT) id, %s x, MAX(%s) k, CAST(COUNT(%s %s) AS INT) n FROM %s%s GROUP BY %s"
          .formatted(key, value.get(), any("", "DISTINCT"), value.get(), from, where, key);
    }
    String select =
        "SELECT %s.id, %s x, %s k, %s n FROM %s%s"
            .formatted(a, value.get(), value.get(), value.get(), from, where);
    return switch (random.nextInt(10)) {
      case 0 -> "(%s ORDER BY 1, 2, 3, 4 LIMIT %d)".formatted(select, 1 + random.nextInt(30));
      case 1 -> select + any(" UNION ALL ", " UNION ") + query(0);
      default -> select;
    };
  }

  private String source(int depth) {
    return depth > 0 && random.nextInt(3) == 0
        ? "(" + query(depth - 1) + ")"
        : any("ev", "dim", "dim", "few");
  }

  private String on(String a, String b, List<String> calls) {
    String key = "%s.%s = %s.%s".formatted(a, any("k", "id", "n"), b, any("id", "id", "k"));
    return any(
        key,
        key,
        key + " AND " + condition(List.of(a, b), calls, 0),
        calls.get(2) + any(" = ", " < ") + b + ".x");
  }

  private String subQuery(String outer, List<String> calls) {
    String table = any("dim", "few");
    return any(
        "EXISTS (SELECT 1 FROM %s s WHERE s.k = %s.k AND f(s.x) > 2 AND f(s.x) < 30)"
            .formatted(table, outer),
        "%s IN (SELECT f(x) FROM %s WHERE f(x) > 1)".formatted(calls.get(2), table),
        "%s.x > (SELECT MIN(x) FROM %s WHERE k = 1) + (SELECT COUNT(*) FROM %2$s WHERE k = 2)"
            .formatted(outer, table));
  }

  private String condition(List<String> tables, List<String> calls, int depth) {
    if (depth > 0 && random.nextBoolean()) {
      return "(%s %s %s)"
          .formatted(
              condition(tables, calls, depth - 1),
              any("AND", "AND", "OR"),
              condition(tables, calls, depth - 1));
    }
    return any(any(calls), column(tables))
        + any(" > ", " > ", " < ", " <> ", " = ").concat(String.valueOf(random.nextInt(15)));
  }

  private String value(List<String> tables, List<String> calls) {
    return switch (random.nextInt(6)) {
      case 0, 1 -> column(tables);
      case 2 -> "CASE WHEN %s THEN %s END".formatted(condition(tables, calls, 1), any(calls));
      case 3 -> "COALESCE(%s, %s)".formatted(column(tables), any(calls));
      default -> any(calls) + any("", " + 1");
    };
  }

  private String call(List<String> tables) {
    return any("f(%s)", "f(%s)", "f(%s)", "f(f(%s))", "g(%s)", "g(%s + 14)", "tick(%s)")
        .formatted(column(tables));
  }

  private String column(List<String> tables) {
    return any(tables) + "." + any(COLUMNS);
  }

  private String any(String... choices) {
    return any(List.of(choices));
  }

  private String any(List<String> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
