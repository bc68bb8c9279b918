package dev.whittle.explain;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * What changed between two sets of snapshots, such as the queries of one project before and after
 * an upgrade. Each list has names, in their order.
 *
 * @param changed the diffs by name
 * @param failing those that have a query without a plan now, whether or not they had one before
 */
public record SnapshotDiff(
    List<String> same,
    Map<String, PlanDiff> changed,
    List<String> added,
    List<String> removed,
    List<String> failing) {
  /** Compares the snapshots that have the same name. */
  public static SnapshotDiff between(Map<String, Snapshot> before, Map<String, Snapshot> after) {
    List<String> same = new ArrayList<>();
    Map<String, PlanDiff> changed = new TreeMap<>();
    for (String name : new TreeSet<>(Sets.intersection(before.keySet(), after.keySet()))) {
      PlanNode old = requireNonNull(before.get(name)).asPlan();
      PlanNode now = requireNonNull(after.get(name)).asPlan();
      PlanDiff diff = old.equals(now) ? null : compare(name, old, now);
      if (diff == null || !diff.hasChanges()) {
        same.add(name);
      } else {
        changed.put(name, diff);
      }
    }
    return new SnapshotDiff(
        same,
        changed,
        sorted(Sets.difference(after.keySet(), before.keySet())),
        sorted(Sets.difference(before.keySet(), after.keySet())),
        sorted(Maps.filterValues(after, Snapshot::hasFailure).keySet()));
  }

  private static PlanDiff compare(String name, PlanNode old, PlanNode now) {
    try {
      return PlanDiff.followingReferences(old, now);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(name + ": " + e.getMessage());
    }
  }

  private static List<String> sorted(Set<String> names) {
    return names.stream().sorted().toList();
  }

  /** The names that have a kind of change, and the first operator that shows it. */
  public record Group(String kind, List<String> names, PlanDiff example) {}

  /**
   * Returns a group for each {@linkplain PlanDiff#kinds kind of change}, the rarest first. Kinds
   * that only come together are one group, unless they may change results.
   */
  public List<Group> groups() {
    Map<String, List<String>> byKind = new LinkedHashMap<>();
    changed.forEach(
        (name, diff) ->
            diff.kinds()
                .forEach(
                    kind -> byKind.computeIfAbsent(kind, unused -> new ArrayList<>()).add(name)));
    Map<Object, Group> groups = new LinkedHashMap<>();
    byKind.forEach(
        (kind, names) -> {
          PlanDiff example = requireNonNull(changed.get(names.get(0))).exampleOf(kind);
          groups.merge(
              Words.changesResults(kind) ? kind : List.of(names, example.lines()),
              new Group(kind, names, example),
              (first, next) -> new Group(first.kind + "; " + kind, names, example));
        });
    return groups.values().stream()
        .sorted(
            Comparator.comparing((Group group) -> !Words.changesResults(group.kind))
                .thenComparingInt(group -> group.names.size()))
        .toList();
  }

  /** Returns whether any plan has changed, come or gone. */
  public boolean hasChanges() {
    return !changed.isEmpty() || !added.isEmpty() || !removed.isEmpty();
  }
}
