package dev.whittle.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.ObjectArrays;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;

/** What a command printed, and its exit code. */
record Outcome(int exitCode, String out, String err) {
  static Outcome of(String... args) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    int exitCode = Main.execute(new PrintWriter(out), new PrintWriter(err), args);
    return new Outcome(exitCode, unix(out.toString()), unix(err.toString()));
  }

  static Outcome withInput(String input, String... args) {
    InputStream original = System.in;
    System.setIn(new ByteArrayInputStream(input.getBytes(UTF_8)));
    try {
      return of(args);
    } finally {
      System.setIn(original);
    }
  }

  /** Runs a command on a script from standard input. */
  static Outcome piping(String script, String... args) {
    return withInput(script, ObjectArrays.concat(args, "-"));
  }

  /** Returns the statements of {@code explain --format json}. */
  static JsonNode json(String script, String... options) throws IOException {
    String[] explain = {"explain", "--format", "json"};
    Outcome outcome = piping(script, ObjectArrays.concat(explain, options, String.class));
    return new ObjectMapper().readTree(outcome.out()).get("statements");
  }

  static String unix(String text) {
    return text.replace(System.lineSeparator(), "\n");
  }
}
