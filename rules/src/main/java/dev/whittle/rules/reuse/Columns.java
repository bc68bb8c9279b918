package dev.whittle.rules.reuse;

import dev.whittle.rex.Expr;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.validate.SqlValidatorUtil;

/** Row types and traits for operators that add columns to those they are given. */
final class Columns {
  private Columns() {}

  /** Returns the row type of {@code rel} with a field added for each of {@code values}. */
  static RelDataType append(RelNode rel, List<Expr> values) {
    List<String> names = new ArrayList<>(rel.getRowType().getFieldNames());
    List<RelDataType> types = new ArrayList<>();
    rel.getRowType().getFieldList().stream().map(RelDataTypeField::getType).forEach(types::add);
    for (Expr value : values) {
      names.add(value.columnName());
      types.add(value.type());
    }
    return struct(rel, types, names);
  }

  static RelDataType rowType(RelNode rel, List<Expr> values, List<String> names) {
    return struct(rel, values.stream().map(Expr::type).toList(), names);
  }

  private static RelDataType struct(RelNode rel, List<RelDataType> types, List<String> names) {
    RelDataTypeFactory typeFactory = rel.getCluster().getTypeFactory();
    return typeFactory.createStructType(types, SqlValidatorUtil.uniquify(names, true));
  }

  /** Returns the traits of an operator like {@code like} that keeps the columns of its input. */
  static RelTraitSet traitsAbove(RelNode input, RelNode like) {
    return input.getTraitSet().replace(Objects.requireNonNull(like.getConvention()));
  }

  /** Suggests a name for a column that holds one of a layer's values. */
  static String name(Expr value, Layer layer) {
    int index = layer.inputs().indexOf(value);
    if (index < 0 && value.kind() == SqlKind.CASE && !value.operands().get(1).isComputed()) {
      int guarded = layer.inputs().indexOf(value.operands().get(1));
      return guarded < 0 ? "$if" : "$" + layer.inputNames().get(guarded).replace("$", "");
    }
    return index < 0 ? value.columnName() : layer.inputNames().get(index);
  }
}
