package dev.whittle.rex;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/** Makes JSON texts, odd ones too, and calls on them. */
public final class RandomJson {
  private static final List<String> SCALARS =
      List.of(
          "1",
          "-0",
          "0.10",
          "1e2",
          "-0.0",
          "1E-7",
          "2147483648",
          "123456789012345678901234567890",
          "1e400",
          "1e99999999999",
          "0.1234567890123456789",
          "true",
          "false",
          "null",
          "\"\"",
          "\"x\"",
          "\"7\"",
          "\"true\"",
          "\"\\u00e9\\n\\\"\\ud83d\"",
          "\"{\\\"a\\\":1}\"",
          "\"\u6771\"");
  private static final List<String> FAULTS =
      List.of(
          "01",
          "NaN",
          "'x'",
          "\"\\q\"",
          "\"\t\"",
          "1,",
          "/* c */ 1",
          "+1",
          "\"" + "y".repeat(2_001) + "\"",
          "[".repeat(300) + "]".repeat(300),
          "[".repeat(1_100) + "]".repeat(1_100));

  private final Random random;

  public RandomJson(long seed) {
    random = new Random(new SplittableRandom(seed).nextLong());
  }

  public String text() {
    String value = random.nextInt(12) == 0 ? value(0) : container(3);
    return switch (random.nextInt(24)) {
      case 0 -> null;
      case 1 -> of("", " ");
      case 2 -> value.substring(0, random.nextInt(value.length()));
      case 3 -> value + of(" x", "{}", "]");
      case 4 -> of(" \n", "\ufeff") + value;
      default -> value;
    };
  }

  private String value(int depth) {
    List<String> choices = random.nextInt(60) == 0 ? FAULTS : SCALARS;
    return depth > 0 && random.nextInt(3) == 0
        ? container(depth)
        : choices.get(random.nextInt(choices.size()));
  }

  private String container(int depth) {
    boolean isArray = random.nextInt(4) == 0;
    return Stream.generate(
            () ->
                (isArray
                        ? ""
                        : of(
                            "\"b\":",
                            "\"a\" : ",
                            "\"\\u0061\":",
                            "\"c-d\":",
                            "\"0\":",
                            "\"\u00e9\":"))
                    + value(depth - 1))
        .limit(random.nextInt(5))
        .collect(joining(",", isArray ? "[" : "{", isArray ? "]" : "}"));
  }

  /**
   * Returns a call on the column {@code doc}. Unless it {@code mayFail}, no text makes it raise an
   * error.
   */
  public String call(boolean mayFail) {
    String path =
        "'"
            + of("", "", "lax ", "strict ", " LAX  ")
            + "$"
            + Stream.generate(
                    () ->
                        of(
                            ".a",
                            ".a",
                            ".b",
                            "['c-d']",
                            ".c-d",
                            ".\u00e9",
                            "[0]",
                            "[1]",
                            "['0']",
                            random.nextInt(5) == 0 ? "[*]" : ".b"))
                .limit(random.nextInt(3))
                .collect(joining())
                .replace("'", "''")
            + "'";
    String loud = mayFail ? "ERROR" : "NULL";
    return switch (random.nextInt(8)) {
      case 0 -> "doc IS " + of("", "NOT ") + "JSON " + of("VALUE", "OBJECT", "ARRAY", "SCALAR");
      case 1 ->
          "JSON_EXISTS(doc, %s %s)"
              .formatted(
                  path,
                  of(
                      "",
                      "",
                      "TRUE ON ERROR",
                      "UNKNOWN ON ERROR",
                      mayFail ? "ERROR ON ERROR" : "FALSE ON ERROR"));
      case 2, 3 ->
          "JSON_QUERY(doc, %s %s %s)"
              .formatted(
                  path,
                  of("", "", "WITHOUT ARRAY WRAPPER", "WITH CONDITIONAL ARRAY WRAPPER"),
                  of("", "", "EMPTY ARRAY ON EMPTY", "EMPTY OBJECT ON ERROR", loud + " ON ERROR"));
      case 4 ->
          "JSON_VALUE(doc, %s RETURNING %s)"
              .formatted(
                  path,
                  mayFail
                      ? of("INTEGER", "BIGINT", "DOUBLE", "BOOLEAN", "VARCHAR(2)")
                      : "VARCHAR(2)");
      default ->
          "JSON_VALUE(doc, %s %s)"
              .formatted(
                  path,
                  of(
                      "",
                      "",
                      "",
                      "DEFAULT 'e' ON EMPTY",
                      "DEFAULT 'r' ON ERROR",
                      loud + " ON EMPTY",
                      "NULL ON EMPTY " + loud + " ON ERROR"));
    };
  }

  private String of(String... options) {
    return options[random.nextInt(options.length)];
  }
}
