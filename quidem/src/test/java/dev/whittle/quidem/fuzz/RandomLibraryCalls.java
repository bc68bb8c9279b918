package dev.whittle.quidem.fuzz;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;

/**
 * Makes a query of calls from the {@link Library}. DuckDB cannot run it, so it keeps to the plain
 * shapes on which stock Calcite is a sound oracle.
 */
final class RandomLibraryCalls {
  private final Choices choose;
  private final List<String> columns;

  /** What has been made so far, so that calls repeat and nest. */
  private final ListMultimap<Library.Type, String> values = ArrayListMultimap.create();

  private final List<String> numbers = new ArrayList<>();
  private final boolean joins;

  RandomLibraryCalls(Choices choose) {
    this.choose = choose;
    this.joins = choose.oneIn(4);
    this.columns = joins ? List.of("a.f0", "a.f1", "b.f1") : List.of("a.f0", "a.f1", "a.f2");
  }

  Sql query() {
    String from = joins ? " FROM t0 AS a JOIN t1 AS b ON a.f2 = b.f2" : " FROM t0 AS a";
    String where =
        choose.nextBoolean()
            ? " WHERE COALESCE(" + number() + ", 0) <> " + choose.of("1", "50")
            : "";
    String query =
        switch (choose.nextInt(6)) {
          case 0 ->
              "SELECT MAX(%s) AS f0, COUNT(DISTINCT %s) AS f1%s%s GROUP BY a.f2"
                  .formatted(number(), number(), from, where);
          case 1 ->
              "SELECT %s AS f0, CASE WHEN a.f0 > 1 THEN %s END AS f1%s%s"
                  .formatted(number(), number(), from, where);
          case 2 ->
              "SELECT %s AS f0%s%s ORDER BY a.f0%s LIMIT 2"
                  .formatted(number(), from, where, joins ? ", b.f0" : "");
          default -> "SELECT %s AS f0, %s AS f1%s%s".formatted(number(), number(), from, where);
        };
    return new Sql(Sql.CALCITE_ONLY + query);
  }

  private String number() {
    if (numbers.isEmpty() || !choose.oneIn(3)) {
      numbers.add(choose.part(() -> call()));
    }
    return choose.of(numbers);
  }

  private String call() {
    int index = choose.nextInt(Library.NAMES.size());
    while (Library.signatures(Library.NAMES.get(index)).isEmpty()) {
      index = (index + 1) % Library.NAMES.size();
    }
    Library.Signature signature = choose.of(Library.signatures(Library.NAMES.get(index)));
    String call =
        signature.operands().stream()
            .map(this::operand)
            .collect(joining(", ", '"' + signature.name() + "\"(", ")"));
    for (Library.Type type : Library.Type.values()) {
      if (type.sql.equals(signature.result().toString())) {
        values.put(type, call);
      }
    }
    return digest(call, signature.result());
  }

  /** Returns a number that changes with a value. */
  private String digest(String value, RelDataType type) {
    if (type.getSqlTypeName() == SqlTypeName.ARRAY && choose.nextBoolean()) {
      return digest(value + "[1]", type.getComponentType());
    }
    if (SqlTypeUtil.isCollection(type) || SqlTypeUtil.isMap(type)) {
      return "CARDINALITY(" + value + ")";
    }
    return SqlTypeUtil.isAtomic(type)
        ? "ASCII(MD5(CAST(" + value + " AS VARCHAR)))"
        : "CASE WHEN " + value + " IS NULL THEN 1 ELSE 2 END";
  }

  private String operand(Library.Type type) {
    if (choose.oneIn(10)) {
      return "NULL";
    }
    if (values.get(type).isEmpty() || choose.nextBoolean()) {
      String number = choose.oneIn(6) ? choose.of("1", "2") : choose.of(columns);
      values.put(type, template(type).formatted(number));
    }
    return choose.of(values.get(type));
  }

  private String template(Library.Type type) {
    return switch (type) {
      case INTEGER -> "%s";
      case TEXT ->
          choose.of(
              "CAST(%s AS VARCHAR)",
              "('a b' || CAST(%s AS VARCHAR))", "('[' || CAST(%s AS VARCHAR) || ']')", "'%.1s'");
      case NUMBERS -> "ARRAY[3, %s, 1]";
      case TEXTS -> "ARRAY[CAST('b' AS VARCHAR), CAST(%s AS VARCHAR)]";
      case MAP -> "MAP[CAST('a' AS VARCHAR), %s]";
      case DECIMAL -> "CAST(%s * 1.25 AS DECIMAL(7, 2))";
      case DOUBLE, UNSIGNED -> "CAST(%s AS " + type.sql + ")";
      case BOOLEAN -> "(%s > 1)";
      case DATE -> "DATE_FROM_UNIX_DATE(%s * 400)";
      case TIMESTAMP -> "TIMESTAMP_SECONDS(%s * 90061)";
      case BINARY -> "FROM_HEX('0' || CAST(%s AS VARCHAR))";
    };
  }
}
