package dev.whittle.rules.nested;

import dev.whittle.rex.Expr;
import dev.whittle.rex.ExprGraph;
import dev.whittle.rex.RexTrees;
import dev.whittle.rex.Stability;
import dev.whittle.rex.path.FieldPath;
import dev.whittle.rex.path.Hop;
import dev.whittle.rules.leaves.Origins;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/** Gives a part of a nested expression without computing the rest of it. */
final class Parts {
  private Parts() {}

  /**
   * Returns whether an expression over {@code input} is a path, a NULL, a just-built ROW, or a
   * choice among those or a cast of one.
   */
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
    if (value instanceof RexCall call && !isRow(value)) {
      return ofCall(call, hops, input);
    }
    if (!isRow(value)) {
      return null;
    }
    return hop instanceof Hop.Field field
        ? of(field(value, field.index(), rex), Util.skip(hops), input)
        : rex.makeLiteral(true);
  }

  /**
   * A choice among structs is a choice among their parts, and a cast of a struct one of its fields.
   */
  private static @Nullable RexNode ofCall(RexCall call, List<Hop> hops, RelNode input) {
    RexBuilder rex = input.getCluster().getRexBuilder();
    if (!call.getType().isStruct() || Stability.of(call) != Stability.STABLE) {
      return null;
    }
    RexNode shape =
        new FieldPath(0, hops)
            .toRex(rex, rex.getTypeFactory().builder().add("value", call.getType()).build());
    if (call.isA(SqlKind.CAST) && operand(call, 0).getType().isStruct()) {
      // Only fields go by position into a value of another type.
      RexNode part =
          hops.stream().allMatch(step -> step instanceof Hop.Field || step instanceof Hop.Presence)
              ? of(operand(call, 0), hops, input)
              : null;
      return part == null
          ? null
          : withType(
              part,
              rex.getTypeFactory()
                  .createTypeWithNullability(
                      shape.getType(), shape.getType().isNullable() || part.getType().isNullable()),
              rex);
    }
    List<RexNode> operands =
        call.isA(SqlKind.CASE)
            ? new ArrayList<>(call.getOperands())
            : call.isA(SqlKind.COALESCE) ? asCase(call, rex) : List.of();
    ExprGraph graph = new ExprGraph();
    List<Expr> columns = graph.columns(input.getRowType());
    for (int i = 0; i < operands.size(); i++) {
      boolean isTest = i % 2 == 0 && i < operands.size() - 1;
      // Each part repeats the tests, so those must be free.
      RexNode part =
          isTest
              ? (graph.read(operands.get(i), columns).cannotFail() ? operands.get(i) : null)
              : of(operands.get(i), hops, input);
      if (part == null) {
        return null;
      }
      operands.set(i, part);
    }
    return operands.isEmpty() ? null : rex.makeCall(SqlStdOperatorTable.CASE, operands);
  }

  private static List<RexNode> asCase(RexCall coalesce, RexBuilder rex) {
    List<RexNode> operands = new ArrayList<>();
    Util.skipLast(coalesce.getOperands())
        .forEach(
            value ->
                operands.addAll(
                    List.of(rex.makeCall(SqlStdOperatorTable.IS_NOT_NULL, value), value)));
    operands.add(Util.last(coalesce.getOperands()));
    return operands;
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
