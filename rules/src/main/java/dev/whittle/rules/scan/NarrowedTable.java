package dev.whittle.rules.scan;

import com.google.common.collect.ImmutableList;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import org.apache.calcite.DataContext;
import org.apache.calcite.linq4j.Enumerable;
import org.apache.calcite.plan.RelOptTable;
import org.apache.calcite.prepare.RelOptTableImpl;
import org.apache.calcite.rel.RelCollation;
import org.apache.calcite.rel.RelCollations;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.schema.ScannableTable;
import org.apache.calcite.schema.Statistic;
import org.apache.calcite.schema.Statistics;
import org.apache.calcite.schema.impl.AbstractTable;
import org.apache.calcite.sql.type.ArraySqlType;
import org.apache.calcite.sql.type.MapSqlType;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.util.ImmutableBitSet;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;

/** Some of the fields of a {@link NestedTable}, as a table that any Calcite planner can scan. */
@API(status = API.Status.INTERNAL)
public final class NarrowedTable extends AbstractTable implements ScannableTable {
  private static final Pattern PLAIN_NAME = Pattern.compile("[\\p{L}\\p{N}_$]+");

  private final RelOptTable source;
  private final RelDataType read;

  private final List<LeafFilter> filters;

  NarrowedTable(RelOptTable source, RelDataType read, List<LeafFilter> filters) {
    this.filters = filters;
    this.source = source;
    this.read = read;
  }

  /** Returns the table as the schema has it, however often it has been narrowed. */
  static RelOptTable sourceOf(RelOptTable table) {
    NarrowedTable narrowed = table.unwrap(NarrowedTable.class);
    return narrowed == null ? table : narrowed.source;
  }

  /** Returns a table, narrowed or not, as one that gives batches; or null if it gives none. */
  public static @Nullable NarrowedTable withBatches(RelOptTable table) {
    NarrowedTable narrowed = table.unwrap(NarrowedTable.class);
    return sourceOf(table).unwrap(BatchTable.class) == null
        ? null
        : narrowed != null ? narrowed : new NarrowedTable(table, table.getRowType(), List.of());
  }

  /** Returns this table with other filters on offer. */
  public NarrowedTable offering(List<LeafFilter> others) {
    return new NarrowedTable(source, read, others);
  }

  public Enumerable<Batch> batches(DataContext root) {
    return source.unwrapOrThrow(BatchTable.class).batches(root, read, filters);
  }

  public List<LeafFilter> filters() {
    return filters;
  }

  public boolean readsNothing() {
    return read.getFieldCount() == 0;
  }

  /** Planners tell scans apart by the table's name, so the paths join the name, as in Flink. */
  RelOptTable toRelOptTable(RelDataTypeFactory types) {
    ImmutableList<String> names =
        ImmutableList.<String>builder()
            .addAll(source.getQualifiedName())
            .add("read=" + paths())
            .addAll(filters.isEmpty() ? List.of() : List.of("where=" + filters))
            .build();
    return RelOptTableImpl.create(source.getRelOptSchema(), getRowType(types), this, names);
  }

  /** Returns the outermost parts of the source's row that are read whole, such as ship.city. */
  List<String> paths() {
    List<String> paths = new ArrayList<>();
    addFields("", read, source.getRowType(), paths);
    return paths;
  }

  private static void addFields(
      String prefix, RelDataType struct, RelDataType full, List<String> paths) {
    for (RelDataTypeField field : struct.getFieldList()) {
      String name = field.getName();
      String path =
          prefix
              + (PLAIN_NAME.matcher(name).matches()
                  ? name
                  : '"' + name.replace("\"", "\"\"") + '"');
      RelDataType fullField = Objects.requireNonNull(full.getField(name, true, false)).getType();
      if (field.getType().equals(fullField)) {
        paths.add(path);
      } else {
        addFields(path + ".", contents(field.getType()), contents(fullField), paths);
      }
    }
  }

  private static RelDataType contents(RelDataType type) {
    if (type instanceof ArraySqlType array) {
      return contents(array.getComponentType());
    }
    return type instanceof MapSqlType map ? contents(map.getValueType()) : type;
  }

  @Override
  public RelDataType getRowType(RelDataTypeFactory types) {
    // Few engines run a row of no columns. Calcite's field trimmer makes the same stand-in.
    return readsNothing()
        ? types.builder().add("DUMMY", SqlTypeName.INTEGER).build()
        : types.createStructType(read.getFieldList());
  }

  @Override
  public Enumerable<@Nullable Object[]> scan(DataContext root) {
    Enumerable<@Nullable Object[]> rows =
        !filters.isEmpty()
            ? Batch.rows(batches(root))
            : source.unwrapOrThrow(NestedTable.class).scan(root, read);
    return readsNothing() ? rows.select(row -> new Object[] {0}) : rows;
  }

  /** Keeps the keys and the orders whose columns are all still there. */
  @Override
  public Statistic getStatistic() {
    Statistic full = source.unwrapOrThrow(NestedTable.class).getStatistic();
    List<ImmutableBitSet> keys = new ArrayList<>();
    for (ImmutableBitSet key :
        Objects.requireNonNullElse(full.getKeys(), List.<ImmutableBitSet>of())) {
      List<Integer> columns = key.asList().stream().map(this::columnOf).toList();
      if (!columns.contains(-1)) {
        keys.add(ImmutableBitSet.of(columns));
      }
    }
    List<RelCollation> orders =
        Objects.requireNonNullElse(full.getCollations(), List.<RelCollation>of()).stream()
            .map(this::narrow)
            .filter(order -> !order.getKeys().isEmpty())
            .distinct()
            .toList();
    return Statistics.of(source.getRowCount(), keys, List.of(), orders);
  }

  private RelCollation narrow(RelCollation order) {
    return RelCollations.of(
        order.getFieldCollations().stream()
            .takeWhile(key -> columnOf(key.getFieldIndex()) >= 0)
            .map(key -> key.withFieldIndex(columnOf(key.getFieldIndex())))
            .toList());
  }

  /** Returns where a column of the source has gone, or -1 unless it is read whole. */
  private int columnOf(int sourceColumn) {
    RelDataTypeField full = source.getRowType().getFieldList().get(sourceColumn);
    RelDataTypeField field = read.getField(full.getName(), true, false);
    return field != null && field.getType().equals(full.getType()) ? field.getIndex() : -1;
  }
}
