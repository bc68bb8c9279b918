package dev.whittle.rex.runtime;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;

/** Matches a pattern once, for all the calls that ask for its groups. */
@API(status = API.Status.INTERNAL)
public final class RegexScan {
  private static final Compiled<Pattern> PATTERNS = new Compiled<>(Pattern::compile);

  private RegexScan() {}

  /**
   * Returns the first match and then its groups, or nothing if there is none. Returns null if the
   * host must be asked.
   */
  public static @Nullable List<@Nullable String> scan(@Nullable String text, String pattern) {
    // Calcite extracts nothing from the empty text, even where the pattern matches it.
    if (text == null || text.isEmpty()) {
      return null;
    }
    Matcher matcher = PATTERNS.get(pattern).matcher(text);
    List<@Nullable String> groups = new ArrayList<>();
    for (int group = matcher.find() ? 0 : Integer.MAX_VALUE;
        group <= matcher.groupCount();
        group++) {
      groups.add(matcher.group(group));
    }
    return groups;
  }
}
