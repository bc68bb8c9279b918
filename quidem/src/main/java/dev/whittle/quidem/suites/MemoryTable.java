package dev.whittle.quidem.suites;

import com.google.common.base.Suppliers;
import java.util.List;
import java.util.function.Supplier;
import org.apache.calcite.DataContext;
import org.apache.calcite.linq4j.Enumerable;
import org.apache.calcite.linq4j.Linq4j;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rel.type.RelProtoDataType;
import org.apache.calcite.schema.ScannableTable;
import org.apache.calcite.schema.Statistic;
import org.apache.calcite.schema.Statistics;
import org.apache.calcite.schema.impl.AbstractTable;
import org.jspecify.annotations.Nullable;

/** Rows in memory. Nothing can be pushed into it, so the engine under test does all the work. */
final class MemoryTable extends AbstractTable implements ScannableTable {
  private final RelProtoDataType rowType;
  private final Statistic statistic;
  private final Supplier<List<@Nullable Object[]>> rows;

  MemoryTable(RelProtoDataType rowType, List<@Nullable Object[]> rows) {
    this(rowType, Statistics.of(rows.size(), List.of()), () -> rows);
  }

  /** Creates a table whose rows are made when they are first read. */
  MemoryTable(
      RelProtoDataType rowType, Statistic statistic, Supplier<List<@Nullable Object[]>> rows) {
    this.rowType = rowType;
    this.statistic = statistic;
    this.rows = Suppliers.memoize(rows::get);
  }

  @Override
  public RelDataType getRowType(RelDataTypeFactory types) {
    return rowType.apply(types);
  }

  @Override
  public Statistic getStatistic() {
    return statistic;
  }

  @Override
  public Enumerable<@Nullable Object[]> scan(DataContext root) {
    return Linq4j.asEnumerable(rows.get());
  }
}
