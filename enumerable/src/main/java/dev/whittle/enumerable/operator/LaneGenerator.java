package dev.whittle.enumerable.operator;

import dev.whittle.enumerable.codegen.Block;
import dev.whittle.enumerable.codegen.GeneratedClass;
import dev.whittle.enumerable.codegen.OutputRow;
import dev.whittle.enumerable.codegen.Value;
import dev.whittle.enumerable.runtime.LaneEnumerator;
import dev.whittle.rex.Expr;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.calcite.adapter.enumerable.EnumerableRel;
import org.apache.calcite.adapter.enumerable.EnumerableRelImplementor;
import org.apache.calcite.adapter.enumerable.PhysType;
import org.apache.calcite.adapter.enumerable.PhysTypeImpl;
import org.apache.calcite.linq4j.AbstractEnumerable;
import org.apache.calcite.linq4j.Enumerator;
import org.apache.calcite.linq4j.tree.Blocks;
import org.apache.calcite.linq4j.tree.Expression;
import org.apache.calcite.linq4j.tree.Expressions;
import org.apache.calcite.linq4j.tree.ParameterExpression;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rex.RexLiteral;

/** Writes the {@link LaneEnumerator} that runs a {@link LoopGenerator}. */
final class LaneGenerator {
  private final LoopGenerator loop;
  private final GeneratedClass owner;
  private final LoopGenerator.Output source;
  private final OutputRow output;

  private LaneGenerator(LoopGenerator loop, LoopGenerator.Output source, PhysType out) {
    this.loop = loop;
    this.owner = loop.owner;
    this.source = source;
    this.output = new OutputRow(owner, out);
  }

  static EnumerableRel.Result implement(
      RelNode rel, EnumerableRelImplementor implementor, EnumerableRel.Prefer prefer) {
    GeneratedClass enumerable = new GeneratedClass();
    LoopGenerator loop = new LoopGenerator(implementor, prefer, enumerable);
    LoopGenerator.Output source = loop.own(rel);
    PhysType physType =
        PhysTypeImpl.of(implementor.getTypeFactory(), rel.getRowType(), prefer.prefer(loop.format));
    Expression enumerator = new LaneGenerator(loop, source, physType).enumerator();
    enumerable.override(
        "enumerator", Enumerator.class, List.of(), body -> body.returns(enumerator));
    return implementor.result(
        physType, Blocks.toFunctionBlock(enumerable.instantiate(AbstractEnumerable.class)));
  }

  private Expression enumerator() {
    byLane("isOpen", boolean.class, this::gate);
    byLane("project", Object.class, this::row);
    owner.override(
        "nextRow", boolean.class, List.of(), body -> body.returns(loop.next(source.rows())));
    Expression self = Expressions.parameter(LaneEnumerator.class, "this");
    owner.override(
        "moveNext", boolean.class, List.of(), b -> b.returns(Expressions.call(self, "advance")));
    owner.override(
        "current", Object.class, List.of(), b -> b.returns(Expressions.call(self, "output")));
    return Expressions.call(
        loop.instantiate(LaneEnumerator.class, source.rows(), source.lanes().size()), "opened");
  }

  private void byLane(String method, Class<?> type, Function<LoopGenerator.Lane, Expression> code) {
    ParameterExpression lane = owner.parameter("lane", int.class);
    List<Expression> cases = source.lanes().stream().map(code).toList();
    owner.override(
        method,
        type,
        List.of(lane),
        body -> body.returns(owner.dispatch(lane, List.of(lane), cases)));
  }

  private Expression gate(LoopGenerator.Lane lane) {
    Expr gate = lane.gate();
    return gate == null
        ? Value.TRUE
        : owner.function("gate", List.of(), body -> loop.compiler().test(gate, body));
  }

  private Expression row(LoopGenerator.Lane lane) {
    Map<Integer, Function<Block, Expression>> fields = new LinkedHashMap<>();
    for (int i = 0; i < lane.columns().size(); i++) {
      int index = i;
      Expr column = lane.columns().get(i);
      Expression copied = loop.unconverted(column);
      if (copied != null) {
        fields.put(i, block -> copied);
      } else if (!RexLiteral.isNullLiteral(column.template())) {
        fields.put(i, block -> output.field(index, loop.compiler().value(column, block)));
      }
    }
    return output.row(List.of(), output.newArray(), fields);
  }
}
