package dev.whittle.benchmarks;

import dev.whittle.explain.Snapshot;
import dev.whittle.explain.SnapshotDiff;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Prints the time to read and compare plans of 100 operators, each of which has changed. */
public final class DiffReport {
  private DiffReport() {}

  public static void main(String[] args) {
    System.out.println("| plans | seconds | changed |\n|--:|--:|--:|");
    // The first run is in a cold JVM, as the command's is.
    for (int count : List.of(1_000, 1_000, 10_000)) {
      long start = System.nanoTime();
      SnapshotDiff diff = SnapshotDiff.between(plans(count, "Hash"), plans(count, "Merge"));
      System.out.printf(
          Locale.ROOT,
          "| %d | %.2f | %d |%n",
          count,
          (System.nanoTime() - start) / 1e9,
          diff.changed().size());
    }
  }

  private static Map<String, Snapshot> plans(int count, String join) {
    Map<String, Snapshot> plans = new HashMap<>();
    for (int plan = 0; plan < count; plan++) {
      StringBuilder text = new StringBuilder();
      for (int depth = 0; depth < 50; depth++) {
        String kind = (plan + depth) % 10 == 0 ? join : "NestedLoop";
        text.append("  ".repeat(depth))
            .append(
                "Enumerable"
                    + kind
                    + "Join(condition=[=($0, $"
                    + depth
                    + ")], joinType=[inner])\n");
        text.append("  ".repeat(depth + 1))
            .append("EnumerableTableScan(table=[[t" + (plan + depth) + "]])\n");
      }
      plans.put("q" + plan, Snapshot.parse(text.toString(), false));
    }
    return plans;
  }
}
