package dev.whittle.rex.path;

import com.google.common.collect.Comparators;
import com.google.common.collect.ImmutableList;
import dev.whittle.rex.RexTrees;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.BiFunction;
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
 * A column of a row, or a part at any depth inside one. Paths go by position, not by name or type,
 * because both change from one operator to the next.
 *
 * @param column the column's position in the row
 * @param hops the way into the column, outermost first
 */
@API(status = API.Status.INTERNAL)
public record FieldPath(int column, List<Hop> hops) implements Comparable<FieldPath> {
  private static final Comparator<FieldPath> ROW_ORDER =
      Comparator.comparingInt(FieldPath::column)
          .thenComparing(FieldPath::hops, Comparators.lexicographical(Hop.ORDER));

  public FieldPath {
    hops = ImmutableList.copyOf(hops);
  }

  /** Returns the path of a whole column. */
  public static FieldPath whole(int column) {
    return new FieldPath(column, List.of());
  }

  /** Returns the path through the fields of structs at some positions. */
  public static FieldPath ofFields(int column, List<Integer> fields) {
    return new FieldPath(column, fields.stream().<Hop>map(Hop.Field::new).toList());
  }

  /** Returns whether values of a type have parts: it is a struct, a collection or a map. */
  public static boolean isNested(RelDataType type) {
    return type.isStruct() || type.getComponentType() != null || type.getKeyType() != null;
  }

  /** Returns the path whose value an expression gives, or null if it does anything more. */
  public static @Nullable FieldPath of(RexNode node) {
    // The subclasses of RexInputRef do not stand for a column of the current row.
    if (node.getClass() == RexInputRef.class) {
      return whole(((RexInputRef) node).getIndex());
    }
    if (node instanceof RexCall call && makesFieldNullable(call)) {
      return of(operand(call));
    }
    Hop hop = Hop.of(node);
    FieldPath around = hop == null ? null : of(operand(node));
    return hop == null || around == null ? null : around.plus(List.of(hop));
  }

  /** As {@link #of}, but also knows that IS [NOT] NULL needs only a nested value's presence. */
  public static @Nullable FieldPath readBy(RexNode node) {
    if (!isNullTest(node)) {
      return of(node);
    }
    FieldPath tested = isNested(operand(node).getType()) ? of(operand(node)) : null;
    return tested == null ? null : tested.plus(List.of(new Hop.Presence()));
  }

  private static boolean isNullTest(RexNode node) {
    return node.isA(SqlKind.IS_NULL) || node.isA(SqlKind.IS_NOT_NULL);
  }

  private static RexNode operand(RexNode node) {
    return node instanceof RexFieldAccess access
        ? access.getReferenceExpr()
        : ((RexCall) node).getOperands().get(0);
  }

  /** Calcite 1.36 needs a CAST to say that a NOT NULL field of a nullable struct can be NULL. */
  private static boolean makesFieldNullable(RexCall call) {
    return call.getKind() == SqlKind.CAST
        && call.getType().isNullable()
        && call.getOperands().get(0) instanceof RexFieldAccess access
        && SqlTypeUtil.equalSansNullability(call.getType(), access.getType());
  }

  public boolean isWhole() {
    return hops.isEmpty();
  }

  boolean isPresence() {
    return !hops.isEmpty() && hops.get(hops.size() - 1) instanceof Hop.Presence;
  }

  /** Returns whether {@code other} is this path or lies under it. */
  public boolean covers(FieldPath other) {
    return hops.size() <= other.hops.size() && equals(other.prefix(hops.size()));
  }

  /** Returns the path of the first {@code length} hops. */
  public FieldPath prefix(int length) {
    return new FieldPath(column, hops.subList(0, length));
  }

  /** Returns the path that goes on from this one through {@code deeper}. */
  public FieldPath plus(List<Hop> deeper) {
    return new FieldPath(column, ImmutableList.<Hop>builder().addAll(hops).addAll(deeper).build());
  }

  FieldPath shift(int columns) {
    return new FieldPath(column + columns, hops);
  }

  /** Returns the names along the path, the column's first. */
  public List<String> names(RelDataType row) {
    return along(row, Hop::word);
  }

  /** Returns the path as a message shows it, such as {@code ITEMS[1].SKU}. */
  public String describe(RelDataType row) {
    return String.join("", along(row, Hop::suffix));
  }

  private List<String> along(RelDataType row, BiFunction<Hop, RelDataType, String> text) {
    RelDataTypeField field = row.getFieldList().get(column);
    List<String> along = new ArrayList<>(List.of(field.getName()));
    RelDataType type = field.getType();
    for (Hop hop : hops) {
      along.add(text.apply(hop, type));
      type = hop.reaches(type);
    }
    return along;
  }

  /** Returns whether the value can be NULL, which it is if any value around it is. */
  private boolean isNullable(RelDataType row) {
    RelDataType type = row.getFieldList().get(column).getType();
    for (Hop hop : hops) {
      if (type.isNullable() || hop instanceof Hop.Item) {
        return true;
      }
      type = hop.reaches(type);
    }
    return type.isNullable();
  }

  /** Returns whether a read of this path takes a value to be NOT NULL that can be NULL. */
  public boolean hidesNull(RexNode read, RelDataType row) {
    RexNode value = isNullTest(read) ? operand(read) : read;
    return !value.getType().isNullable() && isNullable(row);
  }

  /** Returns an expression that reads the path, of a nullable type if it can give NULL. */
  public RexNode toRex(RexBuilder rex, RelDataType row) {
    RexNode node = RexInputRef.of(column, row);
    for (int i = 0; i < hops.size(); i++) {
      Hop hop = hops.get(i);
      node = hop.from(hop instanceof Hop.Field ? node : prefix(i).showNull(node, rex, row), rex);
    }
    return isPresence() ? node : showNull(node, rex, row);
  }

  private RexNode showNull(RexNode read, RexBuilder rex, RelDataType row) {
    return hidesNull(read, row)
        ? RexTrees.cast(
            rex.getTypeFactory().createTypeWithNullability(read.getType(), true), read, rex)
        : read;
  }

  /** Orders paths as their values lie in the row, a value just before its parts. */
  @Override
  public int compareTo(FieldPath other) {
    return ROW_ORDER.compare(this, other);
  }
}
