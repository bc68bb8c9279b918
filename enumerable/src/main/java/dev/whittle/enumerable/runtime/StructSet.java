package dev.whittle.enumerable.runtime;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The rows of a sub-query that IN looks a struct up in. */
public final class StructSet {
  private final Set<StructKey> whole = new HashSet<>();

  /** Those with a NULL in them, which equal nothing, and may leave the answer unknown. */
  private final Set<@Nullable StructKey> partial = new HashSet<>();

  private StructSet() {}

  public static StructSet of(List<@Nullable StructKey> rows) {
    StructSet set = new StructSet();
    for (StructKey row : rows) {
      StructKey known = StructKey.ofKnown(StructKey.valueOf(row));
      if (known == null) {
        set.partial.add(row);
      } else {
        set.whole.add(known);
      }
    }
    return set;
  }

  /** Takes a null set for a sub-query that gave no row. */
  public static @Nullable Boolean isIn(@Nullable Object value, @Nullable StructSet set) {
    if (set == null) {
      return false;
    }
    StructKey known = StructKey.ofKnown(value);
    if (known != null && set.whole.contains(known)) {
      return true;
    }
    boolean isUnknown =
        mayEqual(value, set.partial) || (known == null && mayEqual(value, set.whole));
    return isUnknown ? null : Boolean.FALSE;
  }

  private static boolean mayEqual(@Nullable Object value, Set<? extends @Nullable StructKey> rows) {
    return rows.stream()
        .anyMatch(row -> StructKey.compare(value, StructKey.valueOf(row), true) == null);
  }
}
