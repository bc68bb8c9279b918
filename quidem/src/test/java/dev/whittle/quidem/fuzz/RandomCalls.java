package dev.whittle.quidem.fuzz;

import static dev.whittle.quidem.fuzz.Sql.either;

/** Makes random aggregate and window calls, each of which gives an INTEGER. */
record RandomCalls(Choices choose, Scope scope, boolean usesValuesWhole) {
  String aggregate() {
    return choose.part(() -> newAggregate());
  }

  private String newAggregate() {
    String distinct = choose.oneIn(3) ? "DISTINCT " : "";
    String filter = choose.oneIn(5) ? " FILTER (WHERE " + scope.condition(0) + ")" : "";
    String call =
        switch (choose.nextInt(13)) {
          case 12 ->
              choose.nextBoolean()
                  ? either("COUNT(DISTINCT NEXT_ID())", "COUNT(*)") + filter
                  : "COUNT(DISTINCT CAST(%s - 1 AS DOUBLE) * (%s - 2))%s"
                      .formatted(scope.leaf(), scope.leaf(), filter);
          case 0 -> "COUNT(*)" + filter;
          case 1 ->
              "%s(AVG(%s%s)%s)".formatted(either("", "trunc"), distinct, scope.number(0), filter);
          case 2 ->
              "%s(%sCAST(%s AS %s))%s"
                  .formatted(
                      choose.of("SUM", "MAX"),
                      distinct,
                      scope.number(0),
                      choose.of("BIGINT", "DECIMAL(7, 2)", "DOUBLE"),
                      filter);
          case 3 -> "COUNT(%s)%s".formatted(usesValuesWhole ? scope.value().sql() : "1", filter);
          case 4 -> "MIN(%sCAST(%s AS VARCHAR))%s".formatted(distinct, scope.number(0), filter);
          case 10 ->
              "%s(%s(%sCAST(ABS(%s) AS %s))%s)"
                  .formatted(
                      either("", "trunc"),
                      choose.of("AVG", "SUM", "MAX"),
                      distinct,
                      scope.number(0),
                      Scope.unsigned(),
                      filter);
          case 11 ->
              "CASE WHEN %s(%s)%s IS NULL THEN 0 ELSE 1 END"
                  .formatted(choose.of("MIN", "MAX", "ANY_VALUE"), struct(), filter);
          default -> "%s(%s%s)%s".formatted(function(), distinct, scope.number(0), filter);
        };
    return "CAST(" + call + " AS INTEGER)";
  }

  private String struct() {
    Scope.Value value = scope.value();
    return usesValuesWhole && value.shape().kind() == Shape.Kind.STRUCT
        ? value.sql()
        : scope.leaf();
  }

  /** A call that depends on the order of ties gets an order that has none. */
  String window() {
    String partition = choose.nextBoolean() ? "PARTITION BY " + scope.leaf() + " " : "";
    String call =
        switch (choose.nextInt(5)) {
          case 0 ->
              "%s(%s%s) OVER (%s)"
                  .formatted(
                      function(), choose.oneIn(8) ? "DISTINCT " : "", scope.number(0), partition);
          case 1 -> "%s(%s) OVER (%s%s)".formatted(function(), scope.number(0), partition, order());
          case 2 ->
              "%s() OVER (%s%s)".formatted(choose.of("RANK", "DENSE_RANK"), partition, order());
          case 3 ->
              "%s OVER (%sORDER BY %s)"
                  .formatted(
                      choose.nextBoolean() ? "LAG(" + scope.leaf() + ")" : "ROW_NUMBER()",
                      partition,
                      scope.totalOrder(scope.columns()));
          default ->
              "%s(%s) OVER (%sORDER BY %s ROWS 1 PRECEDING)"
                  .formatted(
                      function(), scope.leaf(), partition, scope.totalOrder(scope.columns()));
        };
    return "CAST(" + call + " AS INTEGER)";
  }

  private String order() {
    return "ORDER BY " + scope.leaf() + scope.direction();
  }

  private String function() {
    return choose.of("COUNT", "SUM", "MIN", "MAX");
  }
}
