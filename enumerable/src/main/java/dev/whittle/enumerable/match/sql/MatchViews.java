package dev.whittle.enumerable.match.sql;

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
import org.apache.calcite.schema.impl.ViewTable;
import org.apiguardian.api.API;

/**
 * Gives a view over MATCH_RECOGNIZE its true row type. Calcite types every view with its own
 * validator, which takes a measure for NOT NULL where it can be NULL.
 */
@API(status = API.Status.INTERNAL)
public final class MatchViews {
  private final RelOptTable.ViewExpander expander;
  private final Map<List<String>, RelDataType> rowTypes = new HashMap<>();

  public MatchViews(RelOptTable.ViewExpander expander) {
    this.expander = expander;
  }

  /** Returns the table itself, unless it is such a view. */
  public RelOptTable retyped(RelOptTable table) {
    ViewTable view = table.unwrap(ViewTable.class);
    RelDataType declared = table.getRowType();
    if (view == null
        || !(table instanceof RelOptTableImpl copyable)
        || declared.getFieldList().stream().allMatch(field -> field.getType().isNullable())) {
      return table;
    }
    RelDataType actual = rowTypes.get(table.getQualifiedName());
    if (actual == null) {
      actual = rowType(view, declared);
      rowTypes.put(table.getQualifiedName(), actual);
    }
    return actual.equals(declared) ? table : copyable.copy(actual);
  }

  private RelDataType rowType(ViewTable view, RelDataType declared) {
    RelNode plan =
        expander.expandView(declared, view.getViewSql(), view.getSchemaPath(), view.getViewPath())
            .rel;
    if (!hasMatch(plan)) {
      return declared;
    }
    RelDataTypeFactory.Builder row = plan.getCluster().getTypeFactory().builder();
    for (RelDataTypeField field : declared.getFieldList()) {
      RelDataType actual = plan.getRowType().getFieldList().get(field.getIndex()).getType();
      row.add(field).nullable(field.getType().isNullable() || actual.isNullable());
    }
    return row.build();
  }

  private static boolean hasMatch(RelNode rel) {
    return rel instanceof Match || rel.getInputs().stream().anyMatch(MatchViews::hasMatch);
  }
}
