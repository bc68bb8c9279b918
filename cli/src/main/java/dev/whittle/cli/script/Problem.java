package dev.whittle.cli.script;

import static java.text.Normalizer.Form.NFC;
import static java.text.Normalizer.Form.NFD;

import com.google.common.base.Throwables;
import dev.whittle.parquet.ParquetFileException;
import java.text.Normalizer;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.calcite.runtime.CalciteContextException;
import org.apache.calcite.sql.parser.SqlParseException;
import org.apache.calcite.sql.parser.SqlParserPos;

/**
 * The cause of an error in one line, and where in its statement it lies.
 *
 * @param line counted from 1, or 0 if the error has no position
 */
public record Problem(int line, int column, String message) {
  private static final Pattern MISSING_CLASS = Pattern.compile("UDF class '(.*)' not found");
  private static final Pattern STRAY_CHARACTER =
      Pattern.compile("Lexical error .*\\((\\d+)\\), after : \"\"");

  /** Digs the cause out of the exceptions that Calcite wraps it in. */
  public static Problem of(Throwable error) {
    List<Throwable> chain = Throwables.getCausalChain(error);
    Throwable root = chain.get(chain.size() - 1);
    if (root instanceof StackOverflowError) {
      return new Problem(0, 0, "the statement is nested too deeply");
    }
    for (Throwable link : chain) {
      if (link instanceof BadInput bad) {
        return bad.problem();
      }
      if (link instanceof ParquetFileException) {
        return new Problem(0, 0, firstLine(link));
      }
      if (link instanceof SqlParseException parse && parse.getPos() != null) {
        SqlParserPos at = parse.getPos();
        return new Problem(at.getLineNum(), at.getColumnNum(), syntaxError(parse));
      }
      if (link instanceof CalciteContextException context && context.getCause() != null) {
        return new Problem(
            context.getPosLine(), context.getPosColumn(), firstLine(context.getCause()));
      }
    }
    Matcher missing = MISSING_CLASS.matcher(firstLine(root));
    if (root instanceof ClassNotFoundException || missing.matches()) {
      String name = missing.matches() ? missing.group(1) : root.getMessage();
      return new Problem(0, 0, "no class '" + name + "'; add its jar or folder with --classpath");
    }
    // Calcite's "Unable to implement" holds its cause as a suppressed exception.
    if (firstLine(root).startsWith("Unable to implement") && root.getSuppressed().length > 0) {
      return new Problem(0, 0, "cannot implement the plan: " + of(root.getSuppressed()[0]).message);
    }
    return new Problem(0, 0, firstLine(root));
  }

  /** Adds a cause that nobody could see: é as one character, and as e with an accent after it. */
  public Problem withAccentsOf(List<Statement> script) {
    boolean quotesAccent =
        !Normalizer.isNormalized(message, NFC) || !Normalizer.isNormalized(message, NFD);
    boolean separates = script.stream().anyMatch(s -> !Normalizer.isNormalized(s.sql(), NFC));
    return quotesAccent && separates
        ? new Problem(
            line,
            column,
            message
                + " (the script has accents as separate characters, so names that look alike may differ)")
        : this;
  }

  /** Drops the position in the message, which counts from the statement and not from the file. */
  private static String syntaxError(SqlParseException error) {
    Matcher stray = STRAY_CHARACTER.matcher(firstLine(error));
    if (stray.matches()) {
      int code = Integer.parseInt(stray.group(1));
      if (Character.isSurrogate((char) code)) {
        return "unexpected character, such as an emoji, outside quotes";
      }
      if (Character.isISOControl(code)) {
        return "unexpected control character (U+%04X)".formatted(code);
      }
      String advice = Character.isLetter(code) ? "; put the name in quotes" : "";
      return "unexpected character '%c' (U+%04X)%s".formatted(code, code, advice);
    }
    return firstLine(error)
        .replaceFirst("^Lexical error .*<EOF> after : \"\"", "the last character is unexpected")
        .replaceFirst(" at line \\d+, column \\d+\\.?", "")
        .replaceFirst("^Encountered \"<EOF>\"", "the statement ends too soon")
        .replaceFirst("^Encountered \"\\\\['\"]\"$", "this quote is never closed")
        .replaceFirst("^Encountered", "syntax error at");
  }

  private static String firstLine(Throwable error) {
    String message = error.getMessage();
    return message == null || message.isBlank()
        ? error.getClass().getSimpleName()
        : message.strip().lines().findFirst().orElseThrow();
  }
}
