package dev.whittle.enumerable.operator;

import dev.whittle.enumerable.codegen.AggregateFunction;
import dev.whittle.enumerable.codegen.Block;
import dev.whittle.enumerable.codegen.Value;
import dev.whittle.rex.Expr;
import java.util.List;
import org.apache.calcite.linq4j.tree.Expression;
import org.apache.calcite.rel.core.AggregateCall;

/** An aggregate call that runs Calcite's own code for its function. */
final class CalciteAccumulator implements Accumulator {
  private final AggregateGenerator.Context context;
  private final AggregateCall call;
  private final List<Expr> columns;
  private final Layout layout;
  private final AggregateFunction function;
  private final List<Integer> stateFields;

  CalciteAccumulator(
      AggregateGenerator.Context context, AggregateCall call, List<Expr> columns, Layout layout) {
    this.context = context;
    this.call = call;
    this.columns = columns;
    this.layout = layout;
    this.function =
        new AggregateFunction(
            context.translator(), call, context.aggregate().getInput().getRowType());
    this.stateFields = function.stateTypes().stream().map(layout::add).toList();
  }

  private List<Expression> state(Expression group) {
    return stateFields.stream().map(field -> Layout.field(group, field)).toList();
  }

  @Override
  public Layout layout() {
    return layout;
  }

  @Override
  public void reset(Expression group, Block block) {
    function.reset(state(group), block);
  }

  @Override
  public void add(Expression group, Block block) {
    block.when(
        context.loop().test(call.hasFilter() ? columns.get(call.filterArg) : null, block),
        wanted -> {
          List<Value> args =
              call.getArgList().stream()
                  .map(arg -> context.compiler().value(columns.get(arg), wanted))
                  .toList();
          function.add(state(group), args, wanted);
        });
  }

  @Override
  public Value result(Expression group, Block block) {
    return function.result(state(group), block);
  }
}
