package dev.whittle.enumerable.operator;

import dev.whittle.enumerable.codegen.Block;
import dev.whittle.enumerable.codegen.Cell;
import dev.whittle.enumerable.codegen.HeldColumns;
import dev.whittle.enumerable.codegen.Value;
import dev.whittle.enumerable.runtime.HeldLimits;
import dev.whittle.rex.Expr;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.apache.calcite.linq4j.tree.Expression;
import org.apache.calcite.linq4j.tree.Expressions;
import org.apache.calcite.linq4j.tree.ParameterExpression;
import org.apache.calcite.linq4j.tree.Types;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.sql.type.SqlTypeName;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a join's right side, held a column at a time. Only the columns that are read are
 * computed. Row 0 is the one of NULLs.
 */
final class RightSide {
  private static final int FIRST_CAPACITY = 16;

  /** The number of the row that the join is at, and of the first that is not held. */
  final Expression at;

  final ParameterExpression end;
  final Level level;
  final List<Expr> columns = new ArrayList<>();

  private final LoopGenerator loop;
  private final Rows input;
  private final HeldColumns held;
  private final ParameterExpression capacity;
  private final Map<Integer, HeldColumns.Column> read = new LinkedHashMap<>();

  RightSide(Rows input, RelDataType rowType, boolean isPadded, LoopGenerator loop) {
    this.loop = loop;
    this.input = input;
    this.held = new HeldColumns(loop.owner, loop.translator);
    this.at = loop.owner.field("at", int.class);
    this.end = loop.owner.field("end", int.class);
    this.capacity = loop.owner.field("capacity", int.class);
    this.level = loop.kept.level(type -> held.cells(type).apply(at));
    for (RelDataTypeField field : rowType.getFieldList()) {
      RelDataType type =
          isPadded
              ? loop.translator.types().enforceTypeWithNullability(field.getType(), true)
              : field.getType();
      columns.add(
          loop.leaf(
              type,
              level,
              block ->
                  read.computeIfAbsent(field.getIndex(), index -> held.column(type))
                      .load(at, block)));
    }
  }

  /** Returns the cell that says whether the row at which the join is has been matched. */
  Cell matchFlag() {
    return held.cells(loop.translator.types().createSqlType(SqlTypeName.BOOLEAN)).apply(at);
  }

  /**
   * Adds the code that forgets all rows. Like {@link #append}, it is written after all that reads
   * them.
   */
  void clear(Block block) {
    block.assign(end, Expressions.constant(1));
    block.assign(capacity, Expressions.constant(FIRST_CAPACITY));
    held.allocate(capacity, block);
  }

  /**
   * Adds the code that holds the input's current row, and that adds its size to {@code bytes}
   * unless that is null.
   */
  void append(@Nullable Expression bytes, Block block) {
    block.when(
        Expressions.equal(end, capacity),
        full -> {
          full.assign(capacity, Expressions.multiply(capacity, Expressions.constant(2)));
          held.grow(capacity, full);
        });
    held.clear(end, block);
    List<Consumer<Block>> steps = new ArrayList<>();
    new TreeMap<>(read)
        .forEach(
            (index, column) ->
                steps.add(
                    part -> {
                      Value value = loop.compiler().value(input.columns().get(index), part);
                      column.store(end, value, part);
                      if (bytes != null) {
                        Expression size =
                            column.isPrimitive()
                                ? Expressions.constant(2L * Long.BYTES)
                                : Expressions.call(
                                    Types.lookupMethod(HeldLimits.class, "sizeOf", Object.class),
                                    value.boxed());
                        part.assign(bytes, Expressions.add(bytes, size));
                      }
                    }));
    loop.owner.sequence(block, List.of(), steps);
    block.increment(end);
  }
}
