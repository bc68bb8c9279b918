package dev.whittle.explain;

import static java.util.Objects.requireNonNull;

import dev.whittle.explain.Alignment.Step;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Compares the texts of two operators word by word. */
final class Words {
  /** A column, a text, a name, a type, a number, a word or one sign. */
  private static final Pattern WORD =
      Pattern.compile(
          References.OPEN
              + "[^"
              + References.CLOSE
              + "]*+.|'[^']*+'|\"[^\"]*+\"|:[A-Z_]{3,}+(\\(\\d++(, \\d++)?\\))?( NOT NULL)?"
              + "|-?\\d++(\\.\\d++)?(E-?\\d{1,4})?L?(?![\\p{L}_])|[\\p{L}\\p{N}_$#]++(\\.[\\p{L}_$][\\p{L}\\p{N}_$#]*+)*+|.",
          Pattern.DOTALL);

  private static final Pattern NUMBER = Pattern.compile("-?\\d++(\\.\\d++)?(E-?\\d{1,4})?L?");

  /** A longer edit is a rewrite, which no two plans have in common. */
  private static final int LONGEST_EDIT = 3;

  private static final MathContext ROUGH = new MathContext(2);
  private static final int MOST_ALIGNED = 2_000;

  private Words() {}

  /** Returns parts whose concatenation is the text. */
  static List<String> of(String text) {
    return WORD.matcher(text).results().map(MatchResult::group).toList();
  }

  static boolean isWord(String part) {
    return part.length() > 1 || Character.isLetterOrDigit(part.charAt(0));
  }

  /**
   * Names each edit between two texts of an operator, in words that are equal for edits that are
   * alike.
   */
  static Set<String> edits(String operator, String before, String after) {
    List<String> old = meaningful(before);
    List<String> now = meaningful(after);
    Set<String> edits = new LinkedHashSet<>();
    List<String> removed = new ArrayList<>();
    List<String> added = new ArrayList<>();
    List<Step<String>> steps =
        new ArrayList<>(
            Math.max(old.size(), now.size()) > MOST_ALIGNED
                ? List.of()
                : Alignment.of(old, now, Words::likeness));
    steps.add(new Step<>("", ""));
    for (Step<String> step : steps) {
      if (step.before() == null) {
        added.add(shape(requireNonNull(step.after())));
      } else if (step.after() == null) {
        removed.add(shape(step.before()));
      } else {
        if (!removed.isEmpty() || !added.isEmpty()) {
          edits.add(edit(operator, removed, added));
        }
        removed.clear();
        added.clear();
        if (!step.before().equals(step.after())) {
          edits.add(constant(step.before(), step.after()));
        }
      }
    }
    return edits.isEmpty() ? Set.of("rewrites " + operator) : edits;
  }

  /** Those edits are named in capitals. */
  static boolean changesResults(String edit) {
    return Character.isUpperCase(edit.charAt(0));
  }

  private static List<String> meaningful(String text) {
    return of(text).stream().filter(part -> isWord(part) || "<>=+-*/!".contains(part)).toList();
  }

  private static int likeness(String a, String b) {
    if (a.equals(b)) {
      return 3;
    }
    if (NUMBER.matcher(a).matches() && NUMBER.matcher(b).matches()) {
      return value(a).round(ROUGH).compareTo(value(b).round(ROUGH)) == 0 ? 2 : 1;
    }
    return a.startsWith("'") && b.startsWith("'") ? 1 : 0;
  }

  private static BigDecimal value(String number) {
    return new BigDecimal(number.replace("L", ""));
  }

  /** A constant that has another value changes results, and so is named in full. */
  private static String constant(String before, String after) {
    if (before.startsWith("'")) {
      return before.replaceFirst(" +'$", "'").equals(after.replaceFirst(" +'$", "'"))
          ? "pads a text differently"
          : "CHANGES THE CONSTANT " + before + " to " + after;
    }
    return value(before).compareTo(value(after)) == 0
        ? "writes the same number differently"
        : "CHANGES THE CONSTANT " + before + " to " + after;
  }

  private static String edit(String operator, List<String> removed, List<String> added) {
    List<String> old = removed.stream().distinct().toList();
    List<String> now = added.stream().distinct().toList();
    if (Math.max(old.size(), now.size()) > LONGEST_EDIT) {
      return "rewrites " + operator;
    }
    if (old.size() == 1 && old.equals(now)) {
      return old.equals(List.of(shape(References.OPEN)))
          ? "READS ANOTHER COLUMN in " + operator
          : "changes " + String.join(" ", old);
    }
    List<String> both = old.stream().filter(now::contains).toList();
    if (!old.equals(now) && !both.isEmpty()) {
      return edit(
          operator,
          old.stream().filter(word -> !both.contains(word)).toList(),
          now.stream().filter(word -> !both.contains(word)).toList());
    }
    return old.equals(now) || (old.isEmpty() && now.isEmpty())
        ? "rewrites " + operator
        : old.isEmpty()
            ? "adds " + String.join(" ", now)
            : now.isEmpty()
                ? "drops " + String.join(" ", old)
                : "turns " + String.join(" ", old) + " into " + String.join(" ", now);
  }

  /** Leaves of a word what other plans may have too. */
  private static String shape(String word) {
    if (word.startsWith(References.OPEN)) {
      return "a column";
    }
    if (word.startsWith("\"")) {
      return "a name";
    }
    return word.startsWith("'")
        ? "a text"
        : NUMBER.matcher(word).matches()
            ? "a number"
            : word.replaceFirst("^:(\\w+).*", "the type $1");
  }
}
