package dev.whittle.benchmarks;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.calcite.DataContext;
import org.apache.calcite.linq4j.AbstractEnumerable;
import org.apache.calcite.linq4j.Enumerable;
import org.apache.calcite.linq4j.Enumerator;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.schema.ScannableTable;
import org.apache.calcite.schema.impl.AbstractTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.jspecify.annotations.Nullable;

/** Seeded random rows in memory. Strings are VARCHAR, and all else is INTEGER. */
final class RowTable extends AbstractTable implements ScannableTable {
  private final Map<String, SqlTypeName> columns = new LinkedHashMap<>();
  private final Object[][] rows;

  RowTable(List<String> names, int count, Function<Random, Object[]> row) {
    Random random = new Random(1);
    rows = Stream.generate(() -> row.apply(random)).limit(count).toArray(Object[][]::new);
    for (String name : names) {
      boolean isText = rows[0][columns.size()] instanceof String;
      columns.put(name, isText ? SqlTypeName.VARCHAR : SqlTypeName.INTEGER);
    }
  }

  Map<String, SqlTypeName> columns() {
    return columns;
  }

  Object[][] rows() {
    return rows;
  }

  @Override
  public RelDataType getRowType(RelDataTypeFactory types) {
    RelDataTypeFactory.Builder builder = types.builder();
    columns.forEach(builder::add);
    return builder.build();
  }

  @Override
  public Enumerable<@Nullable Object[]> scan(DataContext root) {
    return new AbstractEnumerable<>() {
      @Override
      public Enumerator<@Nullable Object[]> enumerator() {
        return new Cursor(rows);
      }
    };
  }

  /** Walks the rows, and tells the heap probe when they end. */
  private static final class Cursor implements Enumerator<@Nullable Object[]> {
    private final Object[][] rows;
    private int index = -1;

    Cursor(Object[][] rows) {
      this.rows = rows;
    }

    @Override
    public @Nullable Object[] current() {
      return rows[index];
    }

    @Override
    public boolean moveNext() {
      return ++index < rows.length;
    }

    @Override
    public void reset() {
      index = -1;
    }

    @Override
    public void close() {
      HeapProbe.atEndOfTable();
    }
  }
}
