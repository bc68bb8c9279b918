package dev.whittle.rules.fuse;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.whittle.rex.Expr;
import dev.whittle.rex.RexWriter;
import dev.whittle.rules.scan.BatchTable;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.calcite.plan.RelOptTable;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.schema.FilterableTable;
import org.apache.calcite.schema.ProjectableFilterableTable;
import org.apache.calcite.schema.ScannableTable;
import org.apache.calcite.schema.TranslatableTable;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.Util;

/**
 * Tells whether one scan for several filters reads more than their own scans did. A table can skip
 * rows by a test of one column, as with an index or a partition, but not by an OR across columns.
 */
final class ScanCosts {
  private ScanCosts() {}

  /**
   * Returns, for each column that all the filters test, one term that keeps what any of them does.
   *
   * @throws Obstacle if the table could skip more rows for the filters apart
   */
  static List<Expr> prunableTerms(
      TableScan scan, List<Expr> columns, List<List<Expr>> filters, Writer writer) {
    List<Map<Expr, List<Expr>>> byColumn =
        filters.stream().map(terms -> byColumn(scan, columns, terms)).toList();
    List<Expr> merged = new ArrayList<>();
    double together = 1;
    for (Expr column : byColumn.get(0).keySet()) {
      if (byColumn.stream().allMatch(terms -> terms.containsKey(column))) {
        List<List<Expr>> tests =
            byColumn.stream().map(terms -> requireNonNull(terms.get(column))).toList();
        merged.addAll(writer.anyOf(tests.stream()));
        together *=
            Math.min(
                1,
                tests.stream().distinct().mapToDouble(terms -> share(scan, columns, terms)).sum());
      }
    }
    double apart =
        byColumn.stream()
            .mapToDouble(
                terms ->
                    terms.values().stream()
                        .mapToDouble(own -> share(scan, columns, own))
                        .reduce(1, (a, b) -> a * b))
            .sum();
    Obstacle.unless(
        together <= apart,
        "one scan of "
            + Util.last(scan.getTable().getQualifiedName())
            + " could read more, as the filters test different columns");
    return merged;
  }

  private static Map<Expr, List<Expr>> byColumn(
      TableScan scan, List<Expr> columns, List<Expr> terms) {
    Map<Expr, List<Expr>> byColumn = new LinkedHashMap<>();
    for (Expr term : terms) {
      List<Expr> read = Expr.postOrder(List.of(term)).stream().filter(columns::contains).toList();
      if (read.size() == 1 && maySkipBy(scan.getTable(), columns.indexOf(read.get(0)))) {
        byColumn.computeIfAbsent(read.get(0), column -> new ArrayList<>()).add(term);
      }
    }
    return byColumn;
  }

  /** Of a table that an engine reads in a way of its own, nothing is known. */
  private static boolean maySkipBy(RelOptTable table, int column) {
    boolean givesAllRows =
        table.unwrap(ScannableTable.class) != null
            && Stream.of(
                    FilterableTable.class,
                    ProjectableFilterableTable.class,
                    TranslatableTable.class,
                    BatchTable.class)
                .allMatch(kind -> table.unwrap(kind) == null);
    return !givesAllRows || table.isKey(ImmutableBitSet.of(List.of(column)));
  }

  private static double share(TableScan scan, List<Expr> columns, List<Expr> terms) {
    RexNode test =
        RexUtil.composeConjunction(
            scan.getCluster().getRexBuilder(), RexWriter.over(columns).write(terms));
    return requireNonNullElse(scan.getCluster().getMetadataQuery().getSelectivity(scan, test), 1d);
  }
}
