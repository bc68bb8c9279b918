package dev.whittle.rex.path;

import com.google.common.collect.Comparators;
import com.google.common.collect.ImmutableList;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexFieldAccess;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;

/**
 * A column of a row, or a field at any depth inside one. Paths go by position, not by name or type,
 * because both change from one operator to the next.
 *
 * @param column the column's position in the row
 * @param fields the position of each field in its struct, outermost first
 */
@API(status = API.Status.INTERNAL)
public record FieldPath(int column, List<Integer> fields) implements Comparable<FieldPath> {
  private static final Comparator<FieldPath> ROW_ORDER =
      Comparator.comparingInt(FieldPath::column)
          .thenComparing(
              FieldPath::fields, Comparators.lexicographical(Comparator.<Integer>naturalOrder()));

  public FieldPath {
    fields = ImmutableList.copyOf(fields);
  }

  /** Returns the path of a whole column. */
  public static FieldPath whole(int column) {
    return new FieldPath(column, List.of());
  }

  /** Returns the path that an expression reads, or null if it does anything more than that. */
  public static @Nullable FieldPath of(RexNode node) {
    // The subclasses of RexInputRef do not stand for a column of the current row.
    if (node.getClass() == RexInputRef.class) {
      return whole(((RexInputRef) node).getIndex());
    }
    if (node instanceof RexFieldAccess access) {
      FieldPath struct = of(access.getReferenceExpr());
      return struct == null ? null : struct.plus(List.of(access.getField().getIndex()));
    }
    if (node instanceof RexCall call && makesFieldNullable(call)) {
      return of(call.getOperands().get(0));
    }
    return null;
  }

  /** Calcite 1.36 needs a CAST to say that a NOT NULL field of a nullable struct can be NULL. */
  private static boolean makesFieldNullable(RexCall call) {
    return call.getKind() == SqlKind.CAST
        && call.getType().isNullable()
        && call.getOperands().get(0) instanceof RexFieldAccess access
        && SqlTypeUtil.equalSansNullability(call.getType(), access.getType());
  }

  public boolean isWhole() {
    return fields.isEmpty();
  }

  /** Returns whether {@code other} is this path or lies under it. */
  public boolean covers(FieldPath other) {
    return column == other.column
        && fields.size() <= other.fields.size()
        && fields.equals(other.fields.subList(0, fields.size()));
  }

  /** Returns the path that goes on from this one through {@code deeper}. */
  public FieldPath plus(List<Integer> deeper) {
    return new FieldPath(
        column, ImmutableList.<Integer>builder().addAll(fields).addAll(deeper).build());
  }

  FieldPath shift(int columns) {
    return new FieldPath(column + columns, fields);
  }

  /** Returns the names along the path, the column's first. */
  public List<String> names(RelDataType row) {
    return along(row).stream().map(RelDataTypeField::getName).toList();
  }

  /** Returns whether the value can be NULL, which it is if any struct around it is. */
  private boolean isNullable(RelDataType row) {
    return along(row).stream().anyMatch(field -> field.getType().isNullable());
  }

  /** Returns whether a read of this path is typed NOT NULL and yet can give NULL. */
  public boolean hidesNull(RexNode read, RelDataType row) {
    return !read.getType().isNullable() && isNullable(row);
  }

  /** Returns an expression that reads the path, of a nullable type if it can give NULL. */
  public RexNode toRex(RexBuilder rex, RelDataType row) {
    RexNode node = RexInputRef.of(column, row);
    for (int field : fields) {
      node = rex.makeFieldAccess(node, field);
    }
    if (node.getType().isNullable() || !isNullable(row)) {
      return node;
    }
    return rex.makeAbstractCast(
        rex.getTypeFactory().createTypeWithNullability(node.getType(), true), node, false);
  }

  private List<RelDataTypeField> along(RelDataType row) {
    RelDataTypeField field = row.getFieldList().get(column);
    List<RelDataTypeField> along = new ArrayList<>(List.of(field));
    for (int index : fields) {
      field = field.getType().getFieldList().get(index);
      along.add(field);
    }
    return along;
  }

  /** Orders paths as their values lie in the row, a struct just before its fields. */
  @Override
  public int compareTo(FieldPath other) {
    return ROW_ORDER.compare(this, other);
  }
}
