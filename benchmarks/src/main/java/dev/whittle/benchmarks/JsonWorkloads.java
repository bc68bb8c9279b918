package dev.whittle.benchmarks;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Paths of JSON documents. The checksum is the length of all values. */
final class JsonWorkloads {
  private static final List<String> PATHS =
      List.of("f1", "f5", "f9", "f13", "f17", "f21", "f25", "user.geo.city");

  private JsonWorkloads() {}

  static List<Workload> all() {
    return List.of(
        paths("json", 10_000, 28),
        paths("json-10x", 10_000, 298),
        Engines.both(
            "json-one-path",
            10_000,
            () -> logs(10_000, 28),
            "SELECT CHAR_LENGTH(JSON_VALUE(doc, '$.f5')) FROM t"));
  }

  private static Workload paths(String name, int rows, int fields) {
    Supplier<RowTable> table = () -> logs(rows, fields);
    String sql =
        PATHS.stream()
            .map("CHAR_LENGTH(JSON_VALUE(doc, '$.%s'))"::formatted)
            .collect(joining(", ", "SELECT ", " FROM t WHERE JSON_VALUE(doc, '$.kind') = 'click'"));
    return Engines.both(name, rows, table, sql)
        .with("loop", () -> loop(table.get().rows()))
        .with(
            "duckdb", Engines.duckDb("", table, sql.replace("JSON_VALUE", "json_extract_string")));
  }

  private static RowTable logs(int rows, int fields) {
    return new RowTable(
        List.of("DOC"),
        rows,
        random ->
            new Object[] {
              IntStream.range(0, fields)
                  .mapToObj(
                      f ->
                          (f % 2 == 0 ? "\"f%d\": %d" : "\"f%d\": \"value %d\"")
                              .formatted(f, random.nextInt(1_000_000)))
                  .collect(
                      joining(
                          ", ",
                          "{",
                          ", \"user\": {\"id\": 7, \"geo\": {\"city\": \"Oslo\"}}, \"kind\": \"%s\"}"
                              .formatted(random.nextBoolean() ? "click" : "view")))
            });
  }

  /** Streams each document once. It knows that no other object has a key of these names. */
  private static Callable<Long> loop(Object[][] rows) {
    JsonFactory json = new JsonFactory();
    return () -> {
      long sum = 0;
      for (Object[] row : rows) {
        long length = 0;
        boolean isClick = false;
        try (JsonParser parser = json.createParser((String) row[0])) {
          for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
            if (token == JsonToken.FIELD_NAME) {
              switch (parser.currentName()) {
                case "f1", "f5", "f9", "f13", "f17", "f21", "f25", "city" ->
                    length += parser.nextTextValue().length();
                case "kind" -> isClick = parser.nextTextValue().equals("click");
                default -> {}
              }
            }
          }
        }
        sum += isClick ? length : 0;
      }
      return sum;
    };
  }
}
