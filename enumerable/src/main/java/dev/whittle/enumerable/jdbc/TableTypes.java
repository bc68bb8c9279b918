package dev.whittle.enumerable.jdbc;

import dev.whittle.enumerable.time.FineTimes;
import dev.whittle.enumerable.time.LocalTimes;
import dev.whittle.rules.scan.ExactTable;
import dev.whittle.rules.walk.Plans;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.calcite.plan.RelOptTable;
import org.apache.calcite.prepare.RelOptTableImpl;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Match;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.schema.impl.ViewTable;

/**
 * Gives a table its true row type. Calcite types a view with its own validator and the connection's
 * types, which take a measure for NOT NULL and cut a timestamp. And under {@link ExactTypes}, an
 * ordinary table may declare digits that it does not hold.
 */
final class TableTypes {
  private final RelOptTable.ViewExpander expander;
  private final RexBuilder rex;
  private final Map<List<String>, RelDataType> rowTypes = new HashMap<>();

  TableTypes(RelOptTable.ViewExpander expander, RexBuilder rex) {
    this.rex = rex;
    this.expander = expander;
  }

  /** Returns the table itself, if its type is true. */
  RelOptTable retyped(RelOptTable table) {
    ViewTable view = table.unwrap(ViewTable.class);
    RelDataType declared = table.getRowType();
    if (!(table instanceof RelOptTableImpl copyable) || table.unwrap(ExactTable.class) != null) {
      return table;
    }
    if (view == null) {
      RelDataType held = new FineTimes(rex, new LocalTimes(rex)).coarse(declared);
      return held.equals(declared) ? table : copyable.copy(held);
    }
    if (!isExact()
        && declared.getFieldList().stream().allMatch(field -> field.getType().isNullable())) {
      return table;
    }
    RelDataType actual = rowTypes.get(table.getQualifiedName());
    if (actual == null) {
      actual = rowType(view, declared);
      rowTypes.put(table.getQualifiedName(), actual);
    }
    return actual.equals(declared) ? table : copyable.copy(actual);
  }

  private boolean isExact() {
    return FineTimes.areExact(rex.getTypeFactory());
  }

  private RelDataType rowType(ViewTable view, RelDataType declared) {
    RelNode plan =
        expander.expandView(declared, view.getViewSql(), view.getSchemaPath(), view.getViewPath())
            .rel;
    if (!isExact() && !Plans.contains(plan, Match.class::isInstance)) {
      return declared;
    }
    RelDataTypeFactory.Builder row = plan.getCluster().getTypeFactory().builder();
    for (RelDataTypeField field : declared.getFieldList()) {
      RelDataType actual = plan.getRowType().getFieldList().get(field.getIndex()).getType();
      row.add(field.getName(), isExact() ? actual : field.getType())
          .nullable(field.getType().isNullable() || actual.isNullable());
    }
    return row.build();
  }
}
