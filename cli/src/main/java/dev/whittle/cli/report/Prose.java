package dev.whittle.cli.report;

import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Prepares sentences that quote the user's names and literals. */
final class Prose {
  private static final Pattern CODE = Pattern.compile("(?<!`)`([^`]+)`(?!`)");
  private static final Pattern CONTROL = Pattern.compile("\\p{Cc}");

  private Prose() {}

  /** Keeps a literal from starting a line, or from steering a terminal. */
  static String oneLine(String text) {
    return CONTROL
        .matcher(text.replace("\n", "\\n"))
        .replaceAll(control -> "\\\\u%04x".formatted((int) control.group().charAt(0)));
  }

  /** Marks up the parts between backticks with {@code code}, and the rest with {@code plain}. */
  static String markUp(String text, UnaryOperator<String> plain, UnaryOperator<String> code) {
    String line = oneLine(text);
    StringBuilder result = new StringBuilder();
    Matcher span = CODE.matcher(line);
    int end = 0;
    while (span.find()) {
      result.append(plain.apply(line.substring(end, span.start())));
      result.append(code.apply(span.group(1)));
      end = span.end();
    }
    return result.append(plain.apply(line.substring(end))).toString();
  }
}
