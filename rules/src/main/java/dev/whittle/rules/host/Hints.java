package dev.whittle.rules.host;

import dev.whittle.rules.walk.Plans;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.hint.Hintable;
import org.apache.calcite.rel.hint.RelHint;
import org.apiguardian.api.API;

/** Keeps the hints of operators that a rule merges or replaces. */
@API(status = API.Status.INTERNAL)
public final class Hints {
  private Hints() {}

  /** Returns {@code after} with those hints of {@code before} that none of its operators has. */
  public static RelNode keep(RelNode before, RelNode after) {
    Set<RelHint> lost = in(before);
    if (!lost.isEmpty()) {
      lost.removeAll(in(after));
    }
    return lost.isEmpty() ? after : attach(List.copyOf(lost), after);
  }

  private static RelNode attach(List<RelHint> hints, RelNode rel) {
    return rel instanceof Hintable hintable
        ? hintable.attachHints(hints)
        : Plans.mapInputs(rel, input -> attach(hints, input));
  }

  private static Set<RelHint> in(RelNode plan) {
    return Plans.operators(plan)
        .filter(Hintable.class::isInstance)
        .flatMap(rel -> ((Hintable) rel).getHints().stream())
        .collect(Collectors.toCollection(LinkedHashSet::new));
  }
}
