package dev.whittle.cli.script;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.calcite.avatica.util.Quoting;

/**
 * Cuts a file into statements. Calcite can parse a list of them, but gives up on all for an error
 * in one.
 */
public final class Script {
  private static final int MAX_MEGABYTES = 32;

  private static final String SKIPPED = "[\\s\\h]++|(?:--|//)[^\\n]*+|/\\*.*?\\*/";
  private static final String QUOTED =
      "[eE]'(?:[^'\\\\]++|\\\\.|'')*+'|'[^']*+'|\"[^\"]*+\"|`[^`]*+`";
  private static final String BRACKETED = "\\[[^]]*+]";
  private static final String BACKSLASHED = "'(?:[^'\\\\]++|\\\\.)*+'|\"(?:[^\"\\\\]++|\\\\.)*+\"";
  private static final Pattern ODD_SPACE = Pattern.compile("[\\h&&[^ \\t]]");

  private Script() {}

  /** Reads a file, or standard input for {@code -}. */
  public static List<Statement> read(Path path, Quoting quoting) {
    return split(
        name(path),
        text(path, "a script may have %d MB at most; give large data as Parquet, with --table"),
        quoting);
  }

  private static String name(Path path) {
    return path.toString().equals("-") ? "<stdin>" : path.toString();
  }

  /** Returns the files in and under a folder, apart from hidden ones, by their names there. */
  public static SortedMap<String, Path> filesIn(Path folder) {
    try (Stream<Path> all = Files.walk(folder)) {
      SortedMap<String, Path> files = new TreeMap<>();
      all.filter(Files::isRegularFile)
          .forEach(
              file ->
                  files.put(
                      folder.relativize(file).toString().replace(File.separatorChar, '/'), file));
      files.keySet().removeIf(name -> name.startsWith(".") || name.contains("/."));
      return files;
    } catch (IOException | UncheckedIOException e) {
      throw new BadInput(folder + ": cannot read the folder: " + Problem.of(e).message());
    }
  }

  /**
   * Returns the text of a file, or of standard input for {@code -}.
   *
   * @param tooLarge the message for a file past the limit, which it takes in megabytes
   */
  @SuppressWarnings("AnnotateFormatMethod") // the caller has no arguments to check
  public static String text(Path path, String tooLarge) {
    boolean piped = path.toString().equals("-");
    String name = name(path);
    try (InputStream in = piped ? System.in : Files.newInputStream(path)) {
      byte[] bytes = in.readNBytes((MAX_MEGABYTES << 20) + 1);
      if (bytes.length > MAX_MEGABYTES << 20) {
        throw new BadInput(name + ": " + tooLarge.formatted(MAX_MEGABYTES));
      }
      return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
    } catch (CharacterCodingException e) {
      throw new BadInput(name + ": not UTF-8 text; save the file as UTF-8");
    } catch (NoSuchFileException e) {
      throw new BadInput(name + ": no such file");
    } catch (IOException e) {
      throw new BadInput(name + ": cannot read the file: " + Problem.of(e).message());
    }
  }

  static List<Statement> split(String file, String saved, Quoting quoting) {
    String text = saved.replaceFirst("^\uFEFF", "").replaceAll("\r\n?", "\n") + "\n;";
    List<Statement> statements = new ArrayList<>();
    Matcher token = tokens(quoting).matcher(text);
    StringBuilder sql = new StringBuilder(text);
    int start = -1;
    int end = 0;
    int line = 1;
    int counted = 0;
    Size size = new Size();
    while (token.find()) {
      if (text.charAt(token.start()) != ';') {
        if (token.start("skipped") < 0) {
          start = start < 0 ? token.start() : start;
          end = token.end();
          size.add(token.group());
        } else {
          // SQL pasted from a page has no-break spaces, which Calcite takes for letters.
          ODD_SPACE
              .matcher(text)
              .region(token.start(), token.end())
              .results()
              .forEach(space -> sql.setCharAt(space.start(), ' '));
        }
      } else if (start >= 0) {
        line += (int) text.substring(counted, start).chars().filter(c -> c == '\n').count();
        counted = start;
        int column = start - text.lastIndexOf('\n', start);
        statements.add(new Statement(file, line, column, sql.substring(start, end), size.excess()));
        size = new Size();
        start = -1;
      }
    }
    return statements;
  }

  /** A quote or a comment that is never closed counts as one character, for Calcite to report. */
  private static Pattern tokens(Quoting quoting) {
    String quoted =
        switch (quoting) {
          case BRACKET -> BRACKETED + "|" + QUOTED;
          case BACK_TICK_BACKSLASH -> BACKSLASHED + "|" + QUOTED;
          default -> QUOTED;
        };
    return Pattern.compile("(?<skipped>" + SKIPPED + ")|" + quoted + "|\\w++|.", Pattern.DOTALL);
  }
}
