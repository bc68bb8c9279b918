package dev.whittle.flink.planner;

import dev.whittle.rex.path.FieldPath;
import dev.whittle.rex.path.Hop;
import dev.whittle.rules.walk.Plans;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexFieldAccess;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.table.planner.functions.sql.FlinkSqlOperatorTable;
import org.apache.flink.table.planner.utils.ShortcutUtils;

/**
 * An element that is missing is NULL, though Flink's generated code gives it the type of the other
 * elements. If that is NOT NULL, the element means one thing in place and another as a column.
 */
final class MissingElements {
  /** Restores the savepoints in which a join holds such an element as a column. */
  private static final ConfigOption<Boolean> AS_COLUMNS =
      ConfigOptions.key("table.optimizer.nested-projection-not-null-elements")
          .booleanType()
          .defaultValue(false);

  private MissingElements() {}

  /** Returns the types of the values through which a plan reads such an element. */
  static Set<RelDataType> mistypedIn(RelNode plan) {
    Set<RelDataType> types = new HashSet<>();
    if (!ShortcutUtils.unwrapTableConfig(plan).get(AS_COLUMNS)) {
      reads(plan).filter(call -> call.isA(SqlKind.ITEM)).forEach(call -> addAround(call, types));
    }
    return types;
  }

  /** Returns the calls of a plan that may give such an element. */
  static Stream<RexCall> reads(RelNode plan) {
    return Plans.all(plan).stream()
        .flatMap(rel -> Plans.calls(rel).stream())
        .filter(
            call ->
                (call.isA(SqlKind.ITEM) || call.getOperator().equals(FlinkSqlOperatorTable.ELEMENT))
                    && hasNotNull(call.getOperands().get(0).getType()));
  }

  /** Returns whether any value inside one of a type is NOT NULL, keys aside. */
  private static boolean hasNotNull(RelDataType type) {
    RelDataType element =
        type.getValueType() != null ? type.getValueType() : type.getComponentType();
    List<RelDataType> parts =
        element != null
            ? List.of(element)
            : type.isStruct() ? RelOptUtil.getFieldTypeList(type) : List.of();
    return parts.stream().anyMatch(part -> !part.isNullable() || hasNotNull(part));
  }

  private static void addAround(RexNode read, Set<RelDataType> types) {
    List<RexNode> operands =
        read instanceof RexFieldAccess access
            ? List.of(access.getReferenceExpr())
            : read instanceof RexCall call ? call.getOperands() : List.of();
    for (RexNode operand : operands) {
      if (FieldPath.isNested(operand.getType())) {
        types.add(operand.getType());
        addAround(operand, types);
      }
    }
  }

  /** Makes each element that pruning has made a column keep its NULL. */
  static RelNode keepNulls(RelNode pruned, RelNode original) {
    Set<String> ownNames =
        Plans.operators(original)
            .flatMap(rel -> rel.getRowType().getFieldNames().stream())
            .collect(Collectors.toSet());
    return Plans.bottomUp(
        pruned,
        rel -> {
          if (!(rel instanceof Project project)) {
            return rel;
          }
          NullableColumns nullable = new NullableColumns(project.getInput());
          List<RexNode> columns =
              project.getNamedProjects().stream()
                  .map(
                      column ->
                          !ownNames.contains(column.right) && readsElement(column.left)
                              ? nullable.protect(column.left)
                              : column.left)
                  .toList();
          return project.copy(
              project.getTraitSet(), project.getInput(), columns, project.getRowType());
        });
  }

  private static boolean readsElement(RexNode column) {
    FieldPath path = FieldPath.of(column);
    return path != null && path.hops().stream().anyMatch(Hop.Item.class::isInstance);
  }
}
