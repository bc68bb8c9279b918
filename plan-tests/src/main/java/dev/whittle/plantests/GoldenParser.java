package dev.whittle.plantests;

import dev.whittle.plantests.GoldenCase.Block;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the cases of a golden file. What looks like a check but is not one is an error. */
final class GoldenParser {
  private static final Pattern HEADING = Pattern.compile("##\\s+(\\S.*)");
  private static final Pattern ANY_SPACE = Pattern.compile("\\h");
  private static final Pattern FENCE = Pattern.compile("(`{3,}|~{3,})\\s*([^`\\s]*)[^`]*");
  private static final Pattern BULLET = Pattern.compile("[-*+]\\s+(.*)");
  private static final Pattern SETTING = Pattern.compile("[a-z]+:.*");

  /** In the first format, prose may begin with the words of the later keys. */
  private static final Pattern BROKEN_BULLET =
      Pattern.compile(
          "[^\\p{L}`]*("
              + String.join("|", Bullets.KEYS.subList(0, Bullets.KEYS.indexOf("notation")))
              + "):.*");

  private final Path file;
  private final List<String> lines;

  /** The number of lines read, and so the number of the last one. */
  private int read;

  private GoldenParser(Path file, List<String> lines) {
    this.file = file;
    this.lines = lines;
  }

  static List<GoldenCase> parse(Path file, List<String> lines) {
    GoldenParser parser = new GoldenParser(file, lines);
    Bullets settings = parser.introduction();
    List<GoldenCase> cases = new ArrayList<>();
    while (parser.read < lines.size()) {
      cases.add(parser.goldenCase(settings));
    }
    if (cases.isEmpty()) {
      throw new Place(file, 1).fail("no cases; each starts with a \"## \" heading");
    }
    return cases;
  }

  /** Reads up to the first case. Here, a list that does not look like settings is prose. */
  private Bullets introduction() {
    Bullets settings = new Bullets();
    while (inSection()) {
      String line = next();
      Place place = here();
      Matcher fence = FENCE.matcher(line);
      Matcher bullet = BULLET.matcher(line);
      if (fence.matches()) {
        block(fence.group(1));
      } else if (bullet.matches() && SETTING.matcher(bullet.group(1)).matches()) {
        settings.add(place, unwrap(bullet.group(1)), Bullets.FILE_KEYS);
      } else {
        checkProse(line);
      }
    }
    return settings;
  }

  private GoldenCase goldenCase(Bullets settings) {
    String title = next().substring("##".length()).strip();
    Place heading = here();
    Bullets bullets = new Bullets();
    Block sql = null;
    Block diff = null;
    int lastLine = read;
    while (inSection()) {
      String line = next();
      Place place = here();
      Matcher fence = FENCE.matcher(line);
      Matcher bullet = BULLET.matcher(line);
      if (fence.matches()) {
        String language = fence.group(2).toLowerCase(Locale.ROOT);
        Block block = block(fence.group(1));
        if (language.equals("sql")) {
          sql = only(sql, block, language);
          lastLine = read;
        } else if (language.equals("diff")) {
          diff = only(diff, block, language);
        }
      } else if (bullet.matches()) {
        bullets.add(place, unwrap(bullet.group(1)), Bullets.KEYS);
        lastLine = read;
      } else {
        checkProse(line);
      }
    }
    if ((sql == null) == (bullets.plan == null)) {
      throw heading.fail("a case needs either a sql block or a \"plan:\" bullet");
    }
    if (bullets.fires.isEmpty() && bullets.declines.isEmpty()) {
      throw heading.fail("a case needs a \"fires:\" or a \"declines:\" bullet");
    }
    bullets.inherit(settings);
    return new GoldenCase(title, heading, sql, bullets, diff, lastLine);
  }

  private static Block only(@Nullable Block earlier, Block block, String language) {
    if (earlier != null) {
      throw block.place().fail("a second " + language + " block; is a \"## \" heading missing?");
    }
    return block;
  }

  private Block block(String fence) {
    Place start = here();
    int first = read;
    while (read < lines.size()) {
      String line = next();
      if (line.startsWith(fence) && line.chars().allMatch(c -> c == fence.charAt(0))) {
        return new Block(start, lines.subList(first, read - 1));
      }
    }
    throw start.fail("this block is never closed");
  }

  /** Joins a bullet with the indented lines that continue it. */
  private String unwrap(String start) {
    StringBuilder text = new StringBuilder(start);
    while (read < lines.size() && continuesBullet(lines.get(read))) {
      text.append(' ').append(next());
    }
    return text.toString();
  }

  private static boolean continuesBullet(String line) {
    String text = line.strip();
    return line.startsWith(" ")
        && !text.isEmpty()
        && !BULLET.matcher(text).matches()
        && !FENCE.matcher(text).matches();
  }

  private void checkProse(String line) {
    if (BROKEN_BULLET.matcher(line).matches()) {
      throw here().fail("\"" + line + "\" is not a bullet; start it with \"- \"");
    }
  }

  private boolean inSection() {
    return read < lines.size() && !HEADING.matcher(peek()).matches();
  }

  private String next() {
    String line = peek();
    read++;
    return line;
  }

  /** Text that is pasted from a page has no-break spaces, and would otherwise pass for prose. */
  private String peek() {
    return ANY_SPACE.matcher(lines.get(read)).replaceAll(" ").strip();
  }

  private Place here() {
    return new Place(file, read);
  }
}
