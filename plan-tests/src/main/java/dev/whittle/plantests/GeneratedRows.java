package dev.whittle.plantests;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Multiset;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.function.Predicate;
import org.apache.calcite.plan.RelOptTable;
import org.apache.calcite.prepare.RelOptTableImpl;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.logical.LogicalTableScan;
import org.jspecify.annotations.Nullable;

/** The seeded data of a case, in tables that stand in for some of those that it reads. */
final class GeneratedRows {
  private static final int FEW = 5;

  /** Bounds the product of a large table with itself. */
  private static final int MOST_PAIRS = 5_000;

  private final Clues clues;
  private final Map<String, GeneratedTable> tables = new TreeMap<>();
  private final Multiset<String> scans = HashMultiset.create();

  GeneratedRows(RelNode plan, Predicate<RelOptTable> isGenerated) {
    this.clues = new Clues(plan);
    for (TableScan scan : Rewrites.scans(plan)) {
      if (isGenerated.test(scan.getTable())) {
        tables.putIfAbsent(name(scan), new GeneratedTable(scan.getTable()));
        scans.add(name(scan));
      }
    }
  }

  private static String name(TableScan scan) {
    return String.join(".", scan.getTable().getQualifiedName());
  }

  boolean isEmpty() {
    return tables.isEmpty();
  }

  /** Returns a plan that scans the generated rows. */
  RelNode readBy(RelNode plan) {
    return Rewrites.everywhere(
        plan,
        rel -> {
          if (!(rel instanceof TableScan scan) || !tables.containsKey(name(scan))) {
            return rel;
          }
          RelOptTable table = scan.getTable();
          return LogicalTableScan.create(
              scan.getCluster(),
              RelOptTableImpl.create(
                  table.getRelOptSchema(),
                  table.getRowType(),
                  requireNonNull(tables.get(name(scan))),
                  ImmutableList.of(name(scan), "generated")),
              List.of());
        });
  }

  /**
   * Makes new rows: none for the seed 0, and otherwise a few, or as many as the query counts in one
   * table.
   */
  void fill(int seed) {
    Random random = new Random(new SplittableRandom(seed).nextLong());
    int large = clues.counts.isEmpty() || seed % 3 != 2 ? -1 : random.nextInt(tables.size());
    for (Map.Entry<String, GeneratedTable> table : tables.entrySet()) {
      int count = seed == 0 ? 0 : random.nextInt(FEW + 1);
      if (large-- == 0) {
        int counted = clues.counts.get(random.nextInt(clues.counts.size()));
        count =
            List.of(counted - 1, counted, counted, counted + 1, 2 * counted + 1)
                .get(random.nextInt(5));
        count =
            (int)
                Math.min(
                    count, Math.max(FEW, Math.pow(MOST_PAIRS, 1d / scans.count(table.getKey()))));
      }
      table.getValue().fill(count, clues, random);
    }
  }

  /** Returns what some work gives with the rows in the opposite order. */
  <T> T reversed(Callable<T> work) throws Exception {
    tables.values().forEach(GeneratedTable::reverse);
    try {
      return work.call();
    } finally {
      tables.values().forEach(GeneratedTable::reverse);
    }
  }

  /** Takes out each row that a failure does not need. */
  void shrinkWhile(Callable<Boolean> fails) throws Exception {
    for (boolean shrank = true; shrank; ) {
      shrank = false;
      for (GeneratedTable table : tables.values()) {
        for (int i = table.rows.size() - 1; i >= 0; i--) {
          @Nullable Object[] row = table.rows.remove(i);
          if (fails.call()) {
            shrank = true;
          } else {
            table.rows.add(i, row);
          }
        }
      }
    }
  }

  @Override
  public String toString() {
    return tables.values().stream().map(Object::toString).collect(joining("\n"));
  }
}
