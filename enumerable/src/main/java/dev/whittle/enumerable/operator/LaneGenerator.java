package dev.whittle.enumerable.operator;

import dev.whittle.enumerable.codegen.Block;
import dev.whittle.enumerable.codegen.ExprCompiler;
import dev.whittle.enumerable.codegen.GeneratedClass;
import dev.whittle.enumerable.codegen.InputRow;
import dev.whittle.enumerable.codegen.OutputRow;
import dev.whittle.enumerable.codegen.Translator;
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
import org.apache.calcite.linq4j.tree.BlockBuilder;
import org.apache.calcite.linq4j.tree.Expression;
import org.apache.calcite.linq4j.tree.Expressions;
import org.apache.calcite.linq4j.tree.ParameterExpression;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.util.BuiltInMethod;

/** Writes the {@link LaneEnumerator} that runs a fused. */
final class LaneGenerator {
  private final GeneratedClass owner = new GeneratedClass();
  private final FusedLoop fused;
  private final InputRow input;
  private final OutputRow output;
  private final ExprCompiler compiler;
  private final ParameterExpression currentRow;

  private LaneGenerator(FusedLoop fused, Translator translator, PhysType in, PhysType out) {
    this.fused = fused;
    this.input = new InputRow(owner, translator, in, fused.inputs());
    this.output = new OutputRow(owner, out);
    this.compiler = new ExprCompiler(owner, translator, fused.graph(), input, fused.sharing());
    this.currentRow = owner.field("currentRow", input.row().type);
  }

  static EnumerableRel.Result implement(
      FusedLoop fused,
      RelDataType rowType,
      EnumerableRelImplementor implementor,
      EnumerableRel.Prefer prefer) {
    EnumerableRel.Result source = fused.implementSource(implementor, prefer);
    PhysType physType =
        PhysTypeImpl.of(implementor.getTypeFactory(), rowType, prefer.prefer(source.format));
    BlockBuilder builder = new BlockBuilder();
    Expression rows = builder.append("input", source.block, false);
    Expression enumerator =
        new LaneGenerator(fused, new Translator(implementor), source.physType, physType)
            .enumerator(Expressions.call(rows, BuiltInMethod.ENUMERABLE_ENUMERATOR.method));

    GeneratedClass enumerable = new GeneratedClass();
    enumerable.override(
        "enumerator", Enumerator.class, List.of(), body -> body.returns(enumerator));
    builder.add(enumerable.instantiate(AbstractEnumerable.class));
    return implementor.result(physType, builder.toBlock());
  }

  private Expression enumerator(Expression rows) {
    byLane("isOpen", boolean.class, this::gate);
    byLane("project", Object.class, this::row);
    ParameterExpression enumerator = owner.parameter("rows", Enumerator.class);
    Expression passes =
        owner.function(
            "passes", input.parameters(), b -> FusedLoop.test(fused.condition(), compiler, b));
    owner.override(
        "nextRow",
        boolean.class,
        List.of(enumerator),
        body -> {
          fused.forEachRow(
              input,
              enumerator,
              body,
              loop -> {
                compiler.nextRow(loop);
                loop.when(
                    passes,
                    passed -> {
                      passed.assign(currentRow, input.row());
                      passed.returns(Value.TRUE);
                    });
              });
          body.returns(Value.FALSE);
        });
    Expression self = Expressions.parameter(LaneEnumerator.class, "this");
    owner.override(
        "moveNext", boolean.class, List.of(), b -> b.returns(Expressions.call(self, "advance")));
    owner.override(
        "current", Object.class, List.of(), b -> b.returns(Expressions.call(self, "output")));
    return owner.instantiate(
        LaneEnumerator.class, rows, Expressions.constant(fused.lanes().size()));
  }

  private void byLane(String method, Class<?> type, Function<FusedLoop.Lane, Expression> code) {
    ParameterExpression lane = owner.parameter("lane", int.class);
    List<Expression> cases = fused.lanes().stream().map(code).toList();
    owner.override(
        method,
        type,
        List.of(lane),
        body -> {
          input.declare(currentRow, body);
          body.returns(owner.dispatch(lane, List.of(lane, input.row()), cases));
        });
  }

  private Expression gate(FusedLoop.Lane lane) {
    Expr gate = lane.gate();
    return gate == null
        ? Value.TRUE
        : owner.function("gate", input.parameters(), body -> compiler.test(gate, body));
  }

  private Expression row(FusedLoop.Lane lane) {
    Map<Integer, Function<Block, Expression>> fields = new LinkedHashMap<>();
    for (int i = 0; i < lane.columns().size(); i++) {
      int index = i;
      Expr column = lane.columns().get(i);
      Expression copied = input.unconverted(column);
      if (copied != null) {
        fields.put(i, block -> copied);
      } else if (!RexLiteral.isNullLiteral(column.template())) {
        fields.put(i, block -> output.field(index, compiler.value(column, block)));
      }
    }
    return output.row(input.parameters(), output.newArray(), fields);
  }
}
