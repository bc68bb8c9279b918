package dev.whittle.cli.schema;

import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.DataContext;
import org.apache.calcite.interpreter.Bindables;
import org.apache.calcite.linq4j.Enumerable;
import org.apache.calcite.linq4j.Linq4j;
import org.apache.calcite.plan.RelOptTable;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.logical.LogicalTableScan;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.schema.ScannableTable;
import org.apache.calcite.schema.TranslatableTable;
import org.apache.calcite.schema.impl.AbstractTable;
import org.jspecify.annotations.Nullable;

/** A table in memory. */
final class ListTable extends AbstractTable implements ScannableTable, TranslatableTable {
  private final RelDataType rowType;
  private final boolean demo;
  private final List<@Nullable Object[]> rows = new ArrayList<>();

  ListTable(RelDataType rowType, boolean demo) {
    this.rowType = rowType;
    this.demo = demo;
  }

  /** Returns whether this table gives way to a script's table of the same name. */
  boolean isDemo() {
    return demo;
  }

  void add(@Nullable Object[] row) {
    rows.add(row);
  }

  @Override
  public RelDataType getRowType(RelDataTypeFactory types) {
    return types.copyType(rowType);
  }

  @Override
  public Enumerable<@Nullable Object[]> scan(DataContext root) {
    return Linq4j.asEnumerable(rows);
  }

  @Override
  public RelNode toRel(RelOptTable.ToRelContext context, RelOptTable table) {
    // For an ARRAY of ROW, Calcite's usual scan generates code that does not compile.
    boolean arrayOfRows =
        rowType.getFieldList().stream()
            .map(field -> field.getType().getComponentType())
            .anyMatch(element -> element != null && element.isStruct());
    return arrayOfRows
        ? Bindables.BindableTableScan.create(context.getCluster(), table)
        : LogicalTableScan.create(context.getCluster(), table, context.getTableHints());
  }
}
