package dev.whittle.rules.nested;

import dev.whittle.rex.RexTrees;
import dev.whittle.rex.path.FieldPath;
import dev.whittle.rex.path.Hop;
import java.util.List;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/** Gives a part of a nested expression without computing the rest of it. */
final class Parts {
  private Parts() {}

  /** Returns whether an expression over {@code input} is a path, a NULL or a just-built ROW. */
  static boolean comesApart(RexNode value, RelNode input) {
    return of(value, List.of(new Hop.Presence()), input) != null;
  }

  /** Returns the part of an expression over {@code input}, or null if it takes a call to get it. */
  static @Nullable RexNode of(RexNode value, List<Hop> hops, RelNode input) {
    if (hops.isEmpty()) {
      return value;
    }
    RexBuilder rex = input.getCluster().getRexBuilder();
    FieldPath path = FieldPath.of(value);
    if (path != null) {
      return path.hidesNull(value, input.getRowType())
              || Origins.obstacle(input, path.column()) != null
          ? null
          : path.plus(hops).toRex(rex, input.getRowType());
    }
    Hop hop = hops.get(0);
    if (RexUtil.isNullLiteral(value, true)) {
      RelDataType type = hop.from(new RexInputRef(0, value.getType()), rex).getType();
      return hop instanceof Hop.Presence
          ? rex.makeLiteral(false)
          : of(rex.makeNullLiteral(type), Util.skip(hops), input);
    }
    if (!isRow(value)) {
      return null;
    }
    return hop instanceof Hop.Field field
        ? of(field(value, field.index(), rex), Util.skip(hops), input)
        : rex.makeLiteral(true);
  }

  /** Returns whether a node builds a struct from its fields, perhaps to cast it. */
  static boolean isRow(RexNode node) {
    return node.isA(SqlKind.ROW)
        || (node.isA(SqlKind.CAST) && node.getType().isStruct() && isRow(operand(node, 0)));
  }

  /** Returns one field of a node that {@link #isRow is a ROW}. */
  static RexNode field(RexNode row, int index, RexBuilder rex) {
    RexNode value = row.isA(SqlKind.ROW) ? operand(row, index) : field(operand(row, 0), index, rex);
    return withType(value, row.getType().getFieldList().get(index).getType(), rex);
  }

  static RexNode withType(RexNode value, RelDataType type, RexBuilder rex) {
    return value.getType().equals(type) ? value : RexTrees.cast(type, value, rex);
  }

  private static RexNode operand(RexNode call, int index) {
    return ((RexCall) call).getOperands().get(index);
  }
}
