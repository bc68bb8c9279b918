package dev.whittle.plantests;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.calcite.DataContext;
import org.apache.calcite.avatica.util.DateTimeUtils;
import org.apache.calcite.linq4j.Enumerable;
import org.apache.calcite.linq4j.Linq4j;
import org.apache.calcite.plan.RelOptTable;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelCollation;
import org.apache.calcite.rel.RelFieldCollation;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.schema.ScannableTable;
import org.apache.calcite.schema.impl.AbstractTable;
import org.apache.calcite.sql.dialect.CalciteSqlDialect;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/** Stands in for a table, with rows that can be made again. */
final class GeneratedTable extends AbstractTable implements ScannableTable {
  private static final RandomValues SMALL = RandomValues.small();

  final List<@Nullable Object[]> rows = new ArrayList<>();
  private final RelOptTable source;
  private final List<RelDataType> types;

  GeneratedTable(RelOptTable source) {
    this.source = source;
    this.types = RelOptUtil.getFieldTypeList(source.getRowType());
  }

  /**
   * Makes new rows. They keep the keys and the order that the table declares, as rules rely on
   * those.
   */
  void fill(int count, Clues clues, Random random) {
    rows.clear();
    // In some sets the rows are nearly all alike, so that many pass a filter or fall in one group.
    double variety = List.of(0d, 0.2, 0.7, 1d, 1d).get(random.nextInt(5));
    double focus = random.nextBoolean() ? 0.9 : 0.4;
    List<ImmutableBitSet> keys = requireNonNullElse(source.getKeys(), List.of());
    Set<List<Object>> taken = new HashSet<>();
    for (int attempt = 0; rows.size() < count && attempt < 3 * count; attempt++) {
      @Nullable Object[] row =
          rows.isEmpty() ? new Object[types.size()] : rows.get(random.nextInt(rows.size())).clone();
      for (int i = 0; i < row.length; i++) {
        if (rows.isEmpty() || random.nextDouble() < variety) {
          RandomValues own = clues.of(source, i);
          RandomValues values =
              own != null && random.nextDouble() < focus
                  ? own
                  : random.nextInt(4) == 0 ? clues.anywhere : SMALL;
          row[i] = values.value(types.get(i), random);
        }
      }
      for (ImmutableBitSet key : keys) {
        if (!key.isEmpty() && taken.contains(values(key, row))) {
          row[key.nth(0)] = RandomValues.constant(types.get(key.nth(0)), random.nextInt(4 * count));
        }
      }
      if (keys.stream().noneMatch(key -> taken.contains(values(key, row)))) {
        keys.forEach(key -> taken.add(values(key, row)));
        rows.add(row);
      }
    }
    sort();
  }

  private static List<Object> values(ImmutableBitSet key, @Nullable Object[] row) {
    return List.of(key, key.asList().stream().map(column -> row[column]).toList());
  }

  /** Turns the rows around, as far as the table's order lets it. */
  void reverse() {
    Collections.reverse(rows);
    sort();
  }

  private void sort() {
    requireNonNullElse(source.getCollationList(), List.<RelCollation>of()).stream()
        .findFirst()
        .ifPresent(order -> rows.sort(comparator(order)));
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

  @Override
  public RelDataType getRowType(RelDataTypeFactory factory) {
    return source.getRowType();
  }

  @Override
  public Enumerable<@Nullable Object[]> scan(DataContext root) {
    return Linq4j.asEnumerable(rows);
  }

  /** Returns the rows as an INSERT statement. */
  @Override
  public String toString() {
    String name =
        source.getQualifiedName().stream().map(GeneratedTable::name).collect(joining("."));
    return rows.isEmpty()
        ? "-- " + name + " is empty"
        : rows.stream()
            .map(row -> list("(", Arrays.asList(row), types::get, ")"))
            .collect(
                joining(
                    ",\n  ",
                    "INSERT INTO %s (%s) VALUES\n  "
                        .formatted(
                            name,
                            source.getRowType().getFieldNames().stream()
                                .map(GeneratedTable::name)
                                .collect(joining(", "))),
                    ";"));
  }

  private static String name(String name) {
    return name.matches("[A-Z]\\w*") ? name : CalciteSqlDialect.DEFAULT.quoteIdentifier(name);
  }

  private static String list(
      String start, List<?> values, IntFunction<RelDataType> type, String end) {
    return IntStream.range(0, values.size())
        .mapToObj(i -> literal(values.get(i), type.apply(i)))
        .collect(joining(", ", start, end));
  }

  private static String literal(@Nullable Object value, RelDataType type) {
    if (value == null) {
      return "NULL";
    }
    return switch (type.getSqlTypeName()) {
      case CHAR, VARCHAR -> "'" + value.toString().replace("'", "''") + "'";
      case BINARY, VARBINARY -> "X'" + value + "'";
      case DATE -> "DATE '" + DateTimeUtils.unixDateToString((int) value) + "'";
      case TIME -> "TIME '" + DateTimeUtils.unixTimeToString((int) value) + "'";
      case TIMESTAMP, TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
          "TIMESTAMP '" + DateTimeUtils.unixTimestampToString((long) value) + "'";
      case ROW ->
          list(
              "ROW(",
              Arrays.asList((Object[]) value),
              i -> type.getFieldList().get(i).getType(),
              ")");
      case ARRAY, MULTISET ->
          list(
              type.getSqlTypeName() + "[",
              (List<?>) value,
              i -> requireNonNull(type.getComponentType()),
              "]");
      case MAP -> {
        Map.Entry<?, ?> entry = ((Map<?, ?>) value).entrySet().iterator().next();
        yield list(
            "MAP[",
            Arrays.asList(entry.getKey(), entry.getValue()),
            i -> requireNonNull(i == 0 ? type.getKeyType() : type.getValueType()),
            "]");
      }
      default -> value.toString();
    };
  }
}
