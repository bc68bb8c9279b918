package dev.whittle.cli.engine;

import static java.util.Comparator.comparingInt;

import java.util.List;
import java.util.Locale;
import org.apache.commons.text.similarity.LevenshteinDistance;
import org.jspecify.annotations.Nullable;

/** Guesses which rule a mistyped name stands for. */
final class Spelling {
  private Spelling() {}

  /** Returns the most similar of {@code names}, or null if none is close. */
  static @Nullable String closest(String typed, List<String> names) {
    String word = essence(typed);
    return names.stream()
        .filter(
            name ->
                distance(word, name) <= word.length() / 3
                    || (word.length() > 3 && essence(name).contains(word)))
        .min(comparingInt(name -> distance(word, name)))
        .orElse(null);
  }

  private static int distance(String word, String name) {
    return LevenshteinDistance.getDefaultInstance().apply(word, essence(name));
  }

  /** Makes {@code CoreRules.FILTER_MERGE} and {@code FilterMergeRule} alike. */
  private static String essence(String name) {
    return name.toLowerCase(Locale.ROOT).replaceAll("^.*\\.|[_-]|rule$", "");
  }
}
