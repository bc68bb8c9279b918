package dev.whittle.enumerable.operator;

import dev.whittle.enumerable.codegen.Block;
import dev.whittle.enumerable.codegen.Value;
import dev.whittle.rex.Expr;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.adapter.enumerable.StrictAggImplementor;
import org.apache.calcite.adapter.java.JavaTypeFactory;
import org.apache.calcite.linq4j.tree.Expression;
import org.apache.calcite.linq4j.tree.Expressions;
import org.apache.calcite.linq4j.tree.Types;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeName;

/** The code of one aggregate call, whose state is in fields of a group's record. */
interface Accumulator {
  static Accumulator of(
      AggregateGenerator.Context context, AggregateCall call, List<Expr> columns, Layout layout) {
    return isFlag(call)
        ? new Flag(context, columns.get(call.getArgList().get(0)), layout, layout.addBit())
        : new CalciteAccumulator(context, call, columns, layout);
  }

  /** Returns whether a lane with these columns can ever change the call's result. */
  static boolean isFed(AggregateCall call, List<Expr> columns) {
    if (isFlag(call)) {
      return !isFalse(columns.get(call.getArgList().get(0)));
    }
    if (call.hasFilter() && isFalse(columns.get(call.filterArg))) {
      return false;
    }
    return !(CompiledAggregate.implementor(call) instanceof StrictAggImplementor)
        || call.getArgList().stream()
            .noneMatch(arg -> RexLiteral.isNullLiteral(columns.get(arg).template()));
  }

  private static boolean isFalse(Expr column) {
    return column.template() instanceof RexLiteral literal && literal.isAlwaysFalse();
  }

  private static boolean isFlag(AggregateCall call) {
    return call.getAggregation().getKind() == SqlKind.MAX
        && call.getType().getSqlTypeName() == SqlTypeName.BOOLEAN
        && !call.getType().isNullable()
        && !call.hasFilter();
  }

  Layout layout();

  void reset(Expression group, Block block);

  void add(Expression group, Block block);

  Value result(Expression group, Block block);

  /** The MAX of a boolean that is never NULL. It takes one bit. */
  record Flag(AggregateGenerator.Context context, Expr arg, Layout layout, Layout.Bit bit)
      implements Accumulator {
    @Override
    public void reset(Expression group, Block block) {}

    @Override
    public void add(Expression group, Block block) {
      Expression bits = Layout.field(group, bit.field);
      block.when(
          context.compiler().test(arg, block),
          set -> set.assign(bits, Expressions.or(bits, Expressions.constant(bit.mask))));
    }

    @Override
    public Value result(Expression group, Block block) {
      Expression masked =
          Expressions.and(Layout.field(group, bit.field), Expressions.constant(bit.mask));
      return Value.of(block.let("flag", Expressions.notEqual(masked, Expressions.constant(0))));
    }
  }

  /** The fields of a generated record. */
  final class Layout {
    private final List<Type> types = new ArrayList<>();
    private int bitField;
    private int usedBits = Integer.SIZE - 1;

    /** One bit of an int field. */
    record Bit(int field, int mask) {}

    int add(Type type) {
      types.add(type);
      return types.size() - 1;
    }

    Bit addBit() {
      if (usedBits == Integer.SIZE - 1) {
        bitField = add(int.class);
        usedBits = 0;
      }
      return new Bit(bitField, 1 << usedBits++);
    }

    Types.RecordType toRecord(JavaTypeFactory factory) {
      // Calcite has no record of no fields.
      return (Types.RecordType)
          factory.createSyntheticType(types.isEmpty() ? List.of(boolean.class) : types);
    }

    static Expression field(Expression record, int index) {
      return Expressions.field(
          record, ((Types.RecordType) record.type).getRecordFields().get(index));
    }
  }
}
