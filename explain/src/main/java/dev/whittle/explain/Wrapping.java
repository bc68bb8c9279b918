package dev.whittle.explain;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** Breaks a long line of a plan where its expression holds together least. */
final class Wrapping {
  private static final String CONTINUATION = Layout.MARGIN + "    ";
  private static final int LEAST_WIDTH = 24;

  /** Terminals give two columns to the scripts of East Asia, and to most emoji. */
  private static final Pattern WIDE =
      Pattern.compile(
          "[\\p{IsHan}\\p{IsHangul}\\u3000-\\u30ff\\uff01-\\uff60\\x{1f300}-\\x{1faff}]");

  /** What may start a line, the most welcome first. An item of a list ranks with the first. */
  private static final List<Pattern> OPENINGS =
      List.of(
          Pattern.compile("(where|on|by|sets|WHEN|ELSE|FILTER|OVER) "),
          Pattern.compile("THEN "),
          Pattern.compile("OR "),
          Pattern.compile("AND "));

  private Wrapping() {}

  /** Returns the parts of a line. All but the first stand behind the operator's margin. */
  static List<String> wrap(String line, int width) {
    int room = Math.max(width, LEAST_WIDTH);
    List<String> parts = new ArrayList<>();
    int[] ranks = rankSpaces(line);
    String margin = "";
    int start = 0;
    while (true) {
      int limit = limit(line, start, room - margin.length());
      if (limit == line.length()) {
        parts.add(margin + line.substring(start));
        return parts;
      }
      int end = limit;
      // A break in the first third would leave a stub.
      for (int i = limit - 1; i > start + (limit - start) / 3; i--) {
        end = ranks[i] < ranks[end] ? i : end;
      }
      parts.add(margin + line.substring(start, end));
      start = ranks[end] == Integer.MAX_VALUE ? end : end + 1;
      margin = CONTINUATION;
    }
  }

  /** Returns how many columns of a terminal a text takes. */
  static int columns(String text) {
    return text.codePoints().map(Wrapping::columns).sum();
  }

  private static int columns(int codePoint) {
    if (codePoint < 0x80) {
      return 1;
    }
    if (Character.getType(codePoint) == Character.NON_SPACING_MARK) {
      return 0;
    }
    return WIDE.matcher(Character.toString(codePoint)).matches() ? 2 : 1;
  }

  /** Returns the index of the first character that does not fit. */
  private static int limit(String line, int start, int room) {
    int used = 0;
    int index = start;
    while (index < line.length()) {
      used += columns(line.codePointAt(index));
      if (used > room) {
        break;
      }
      index = line.offsetByCodePoints(index, 1);
    }
    return index;
  }

  /** Says how bad a break is at each index. The spaces of a literal or a name are not breaks. */
  private static int[] rankSpaces(String line) {
    int[] ranks = new int[line.length()];
    int depth = 0;
    char quote = 0;
    for (int i = 0; i < line.length(); i++) {
      char c = line.charAt(i);
      ranks[i] = Integer.MAX_VALUE;
      if (quote != 0) {
        quote = c == quote ? 0 : quote;
      } else if (c == '\'' || c == '"') {
        quote = c;
      } else if (c == '(' || c == '[') {
        depth++;
      } else if (c == ')' || c == ']') {
        depth--;
      } else if (c == ' ' && i > 0) {
        ranks[i] = depth * OPENINGS.size() + rankOpening(line, i);
      }
    }
    return ranks;
  }

  private static int rankOpening(String line, int space) {
    if (line.charAt(space - 1) == ',') {
      return 0;
    }
    for (int rank = 0; rank < OPENINGS.size(); rank++) {
      if (OPENINGS.get(rank).matcher(line).region(space + 1, line.length()).lookingAt()) {
        return rank;
      }
    }
    return OPENINGS.size() + 1;
  }
}
