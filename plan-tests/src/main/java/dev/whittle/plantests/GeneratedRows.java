package dev.whittle.plantests;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.ImmutableList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.function.Predicate;
import org.apache.calcite.DataContext;
import org.apache.calcite.linq4j.Enumerable;
import org.apache.calcite.linq4j.Linq4j;
import org.apache.calcite.plan.RelOptTable;
import org.apache.calcite.prepare.RelOptTableImpl;
import org.apache.calcite.rel.RelCollation;
import org.apache.calcite.rel.RelFieldCollation;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.logical.LogicalTableScan;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexSubQuery;
import org.apache.calcite.schema.ScannableTable;
import org.apache.calcite.schema.impl.AbstractTable;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/** Stands in for the tables that have no data, with a few seeded rows that can be filled again. */
final class GeneratedRows {
  private static final int MOST_ROWS = 5;

  private final Predicate<RelOptTable> hasData;
  private final RandomValues values;
  private final Map<String, Filled> tables = new TreeMap<>();

  GeneratedRows(RelNode plan, Predicate<RelOptTable> hasData) {
    this.hasData = hasData;
    List<RexLiteral> literals = new ArrayList<>();
    rewrite(
        plan,
        new RexShuttle() {
          @Override
          public RexNode visitLiteral(RexLiteral literal) {
            literals.add(literal);
            return literal;
          }
        });
    this.values = new RandomValues(literals);
  }

  /** Returns a plan that scans the generated rows. */
  RelNode readBy(RelNode plan) {
    return rewrite(plan, new RexShuttle());
  }

  private RelNode rewrite(RelNode rel, RexShuttle expressions) {
    if (rel instanceof TableScan scan && !hasData.test(scan.getTable())) {
      RelOptTable table = scan.getTable();
      Filled filled =
          tables.computeIfAbsent(
              String.join(".", table.getQualifiedName()), name -> new Filled(table));
      RelOptTable standIn =
          RelOptTableImpl.create(
              table.getRelOptSchema(),
              table.getRowType(),
              filled,
              ImmutableList.<String>builder()
                  .addAll(table.getQualifiedName())
                  .add("generated")
                  .build());
      return LogicalTableScan.create(scan.getCluster(), standIn, List.of());
    }
    List<RelNode> inputs =
        rel.getInputs().stream().map(input -> rewrite(input, expressions)).toList();
    return (inputs.equals(rel.getInputs()) ? rel : rel.copy(rel.getTraitSet(), inputs))
        .accept(expressions)
        .accept(
            new RexShuttle() {
              @Override
              public RexNode visitSubQuery(RexSubQuery query) {
                return ((RexSubQuery) super.visitSubQuery(query))
                    .clone(rewrite(query.rel, expressions));
              }
            });
  }

  /**
   * Makes new rows. They keep the keys and the order that a table declares, as rules rely on those.
   */
  void fill(long seed) {
    Random random = new Random(new SplittableRandom(seed).nextLong());
    for (Filled table : tables.values()) {
      List<@Nullable Object[]> rows = table.rows;
      rows.clear();
      for (int count = seed == 0 ? 0 : random.nextInt(MOST_ROWS + 1); count > 0; count--) {
        @Nullable Object[] row =
            !rows.isEmpty() && random.nextInt(5) == 0
                ? Util.last(rows)
                : values.struct(table.source.getRowType(), random);
        if (Objects.requireNonNullElse(table.source.getKeys(), List.<ImmutableBitSet>of()).stream()
            .noneMatch(
                key ->
                    rows.stream()
                        .anyMatch(
                            other ->
                                key.asList().stream()
                                    .allMatch(i -> Objects.equals(row[i], other[i]))))) {
          rows.add(row);
        }
      }
      Objects.requireNonNullElse(table.source.getCollationList(), List.<RelCollation>of()).stream()
          .findFirst()
          .ifPresent(order -> rows.sort(comparator(order)));
    }
  }

  private static Comparator<@Nullable Object[]> comparator(RelCollation order) {
    return (a, b) ->
        order.getFieldCollations().stream()
            .mapToInt(
                key -> {
                  int sign = key.direction.isDescending() ? -1 : 1;
                  return sign
                      * RelFieldCollation.compare(
                          (Comparable<?>) a[key.getFieldIndex()],
                          (Comparable<?>) b[key.getFieldIndex()],
                          sign * key.nullDirection.nullComparison);
                })
            .filter(comparison -> comparison != 0)
            .findFirst()
            .orElse(0);
  }

  /** Takes out each row that a failure does not need. */
  void shrinkWhile(Callable<Boolean> fails) throws Exception {
    for (Filled table : tables.values()) {
      for (int i = table.rows.size() - 1; i >= 0; i--) {
        @Nullable Object[] row = table.rows.remove(i);
        if (!fails.call()) {
          table.rows.add(i, row);
        }
      }
    }
  }

  @Override
  public String toString() {
    return tables.entrySet().stream()
        .map(
            table ->
                table.getKey()
                    + table.getValue().source.getRowType().getFieldNames()
                    + " = "
                    + table.getValue().rows.stream().map(Arrays::deepToString).toList())
        .collect(joining("\n  ", "these rows:\n  ", ""));
  }

  private static final class Filled extends AbstractTable implements ScannableTable {
    private final RelOptTable source;
    private final List<@Nullable Object[]> rows = new ArrayList<>();

    Filled(RelOptTable source) {
      this.source = source;
    }

    @Override
    public RelDataType getRowType(RelDataTypeFactory types) {
      return source.getRowType();
    }

    @Override
    public Enumerable<@Nullable Object[]> scan(DataContext root) {
      return Linq4j.asEnumerable(rows);
    }
  }
}
