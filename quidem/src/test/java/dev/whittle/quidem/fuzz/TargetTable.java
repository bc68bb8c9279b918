package dev.whittle.quidem.fuzz;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import org.apache.calcite.adapter.java.AbstractQueryableTable;
import org.apache.calcite.linq4j.Enumerator;
import org.apache.calcite.linq4j.Linq4j;
import org.apache.calcite.linq4j.QueryProvider;
import org.apache.calcite.linq4j.Queryable;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.plan.RelOptTable;
import org.apache.calcite.prepare.Prepare;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.TableModify;
import org.apache.calcite.rel.logical.LogicalTableModify;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.schema.ModifiableTable;
import org.apache.calcite.schema.SchemaPlus;
import org.apache.calcite.schema.impl.AbstractTableQueryable;

/** The table that DML changes. */
final class TargetTable extends AbstractQueryableTable implements ModifiableTable {
  private final List<Object[]> rows = new Rows();

  TargetTable() {
    super(Object[].class);
  }

  void reset() {
    rows.clear();
    rows.addAll(Tables.targetRows());
  }

  List<String> text() {
    return rows.stream().map(row -> row[0] + ", " + row[1]).toList();
  }

  @Override
  public RelDataType getRowType(RelDataTypeFactory types) {
    return Shape.PAIR.calciteType(types);
  }

  @Override
  public Collection<Object[]> getModifiableCollection() {
    return rows;
  }

  @Override
  public <T> Queryable<T> asQueryable(QueryProvider provider, SchemaPlus schema, String name) {
    return new AbstractTableQueryable<>(provider, schema, this, name) {
      @Override
      @SuppressWarnings("unchecked")
      public Enumerator<T> enumerator() {
        return (Enumerator<T>) Linq4j.enumerator(List.copyOf(rows));
      }
    };
  }

  @Override
  public TableModify toModificationRel(
      RelOptCluster cluster,
      RelOptTable table,
      Prepare.CatalogReader catalog,
      RelNode input,
      TableModify.Operation operation,
      List<String> updated,
      List<RexNode> values,
      boolean flattened) {
    return LogicalTableModify.create(table, catalog, input, operation, updated, values, flattened);
  }

  /** DELETE hands back copies of the rows, which an array does not equal. */
  @SuppressWarnings("serial")
  private static final class Rows extends ArrayList<Object[]> {
    @Override
    public boolean removeAll(Collection<?> copies) {
      return removeIf(row -> copies.stream().anyMatch(copy -> Objects.deepEquals(row, copy)));
    }
  }
}
