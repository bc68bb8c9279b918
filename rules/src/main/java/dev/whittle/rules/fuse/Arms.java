package dev.whittle.rules.fuse;

import com.google.common.collect.Lists;
import dev.whittle.rex.Expr;
import dev.whittle.rules.fuse.Cover.View;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Union;
import org.apache.calcite.rel.logical.LogicalAggregate;
import org.apache.calcite.rel.logical.LogicalUnion;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/** The arms of a union, and of those below it that it could take in. */
final class Arms {
  private Arms() {}

  static List<RelNode> of(RelNode rel) {
    return rel instanceof LogicalUnion union ? of(union, union.all).toList() : List.of();
  }

  private static Stream<RelNode> of(RelNode rel, boolean all) {
    return rel instanceof LogicalUnion union && (union.all || !all) && union.getHints().isEmpty()
        ? union.getInputs().stream().flatMap(input -> of(input, all))
        : Stream.of(rel);
  }

  /** Returns a union with one arm in the place of some, or with none if that is null. */
  static RelNode replace(FusionRule.Place place, List<Integer> positions, @Nullable RelNode fused) {
    Union union = (Union) place.rel();
    List<RelNode> arms = new ArrayList<>(place.parts());
    Lists.reverse(positions).forEach(position -> arms.remove((int) position));
    if (fused != null) {
      arms.add(positions.get(0), fused);
    }
    RelDataType row = union.getRowType();
    RelNode all =
        RelOptUtil.createCastRel(
            arms.size() == 1 ? arms.get(0) : LogicalUnion.create(arms, union.all), row, false);
    return union.all || arms.size() > 1
        ? all
        : LogicalAggregate.create(
            all, List.of(), ImmutableBitSet.range(row.getFieldCount()), null, List.of());
  }

  /** Writes the rows of all views, given that a narrowed cover has no row of two. */
  static RelNode pick(Cover cover, RelDataType row, Writer writer) {
    List<Expr> columns = new ArrayList<>();
    for (RelDataTypeField field : row.getFieldList()) {
      List<Expr> operands = new ArrayList<>();
      for (View view : cover.views()) {
        operands.addAll(
            List.of(
                writer.guarded(view.filter()),
                writer.cast(view.columns().get(field.getIndex()), field.getType())));
      }
      Expr last = Util.last(operands);
      operands.remove(operands.size() - 2);
      boolean isOneValue =
          IntStream.range(0, operands.size() / 2)
              .allMatch(i -> operands.get(2 * i + 1).equals(last));
      columns.add(
          isOneValue
              ? last
              : writer.builder().call(field.getType(), SqlStdOperatorTable.CASE, operands));
    }
    return writer.select(cover, new View(List.of(), columns), row);
  }
}
