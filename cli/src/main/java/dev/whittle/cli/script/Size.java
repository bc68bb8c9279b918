package dev.whittle.cli.script;

import com.google.common.base.Ascii;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/** Measures a statement, token by token, against the sizes past which Calcite seems to hang. */
final class Size {
  private static final int MAX_TOKENS = 50_000;
  private static final int MAX_QUERY_DEPTH = 100;

  /** The time to name a type doubles with each level. */
  private static final int MAX_ROW_DEPTH = 16;

  /** For each open parenthesis, the word that tells what it holds. */
  private final Deque<String> open = new ArrayDeque<>();

  private final Multiset<String> depths = HashMultiset.create();
  private String previous = "";
  private boolean hasData;
  private int tokens;
  private @Nullable String excess;

  void add(String token) {
    if (excess != null) {
      return;
    }
    String word = Ascii.toUpperCase(token);
    hasData |= tokens++ == 0 && word.equals("INSERT");
    if (word.equals("(")) {
      push(previous.equals("ROW") ? previous : word);
    } else if (word.equals(")") && !open.isEmpty()) {
      depths.remove(open.pop());
    } else if (previous.equals("(") && (word.equals("SELECT") || word.equals("WITH"))) {
      depths.remove(open.pop());
      push("SELECT");
    }
    previous = word;
    if (tokens > MAX_TOKENS && !hasData) {
      excess =
          "a statement other than INSERT may have %d words and signs at most".formatted(MAX_TOKENS);
    } else if (depths.count("SELECT") > MAX_QUERY_DEPTH) {
      excess = "sub-queries may be nested %d deep at most".formatted(MAX_QUERY_DEPTH);
    } else if (depths.count("ROW") > MAX_ROW_DEPTH) {
      excess = "a ROW may be nested %d deep at most".formatted(MAX_ROW_DEPTH);
    }
  }

  private void push(String kind) {
    open.push(kind);
    depths.add(kind);
  }

  /** Returns the limit that the statement is past, or null. */
  @Nullable String excess() {
    return excess;
  }
}
