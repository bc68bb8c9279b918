package dev.whittle.enumerable.barrier;

import dev.whittle.rex.RexTrees;
import dev.whittle.rex.Stability;
import dev.whittle.rex.path.FieldPath;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import org.apache.calcite.adapter.enumerable.CallImplementor;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLambda;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexOver;
import org.apache.calcite.rex.RexSubQuery;
import org.apache.calcite.schema.FunctionParameter;
import org.apache.calcite.schema.ImplementableFunction;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.ReturnTypes;
import org.apache.calcite.sql.validate.SqlUserDefinedFunction;
import org.jspecify.annotations.Nullable;

/**
 * A function that stands for an expression, so that Calcite can move it but cannot look inside. Its
 * operands are the columns that the expression reads.
 */
final class BarrierFunction extends SqlUserDefinedFunction {
  private final RexNode body;
  private final Stability stability;

  private BarrierFunction(RexNode body) {
    super(
        // Calcite compares some expressions by their text.
        new SqlIdentifier("BARRIER[" + body + "]", SqlParserPos.ZERO),
        SqlKind.OTHER_FUNCTION,
        ReturnTypes.explicit(body.getType()),
        (binding, returnType, operandTypes) -> {},
        null,
        new Inlining());
    this.body = body;
    this.stability = Stability.of(body);
  }

  /**
   * Puts a barrier around an expression.
   *
   * @param exposed parts that always run, to become operands, where Calcite can still see them
   */
  static RexCall around(RexNode node, Set<RexNode> exposed, RexBuilder rexBuilder) {
    List<RexNode> operands = new ArrayList<>();
    BarrierFunction function = new BarrierFunction(withParameters(node, exposed, operands));
    return (RexCall) rexBuilder.makeCall(node.getType(), function, operands);
  }

  private static RexNode withParameters(
      RexNode node, Set<RexNode> exposed, List<RexNode> operands) {
    // As an operand, a lambda could be moved to a column of its own.
    if (node instanceof RexLiteral || node instanceof RexLambda) {
      return node;
    }
    // The read of a leaf is an operand too, so that pruning sees it.
    if (node instanceof RexCall call
        && FieldPath.readBy(call) == null
        && !(call instanceof RexOver || call instanceof RexSubQuery || exposed.contains(call))) {
      return call.clone(
          call.getType(),
          call.getOperands().stream().map(e -> withParameters(e, exposed, operands)).toList());
    }
    if (!operands.contains(node)) {
      operands.add(node);
    }
    return new RexInputRef(operands.indexOf(node), node.getType());
  }

  /**
   * Returns the expression that a call of this function stands for, with each operand fitted to the
   * type of its parameter.
   */
  RexNode open(List<RexNode> operands, BiFunction<RexNode, RelDataType, RexNode> fit) {
    return body.accept(
        RexTrees.onColumns(
            parameter -> fit.apply(operands.get(parameter.getIndex()), parameter.getType())));
  }

  /** Returns whether there is more behind the barrier than its operand. */
  boolean hidesLogic() {
    return body instanceof RexCall;
  }

  @Override
  public boolean isDeterministic() {
    return stability != Stability.VOLATILE;
  }

  @Override
  public boolean isDynamicFunction() {
    return stability == Stability.DYNAMIC;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof BarrierFunction function && body.equals(function.body);
  }

  @Override
  public int hashCode() {
    return body.hashCode();
  }

  /** Runs a call that is left where we cannot open it, as in a filter handed to a table. */
  private static final class Inlining implements ImplementableFunction {
    @Override
    public List<FunctionParameter> getParameters() {
      return List.of();
    }

    @Override
    public CallImplementor getImplementor() {
      return (translator, call, nullAs) -> {
        RexNode opened =
            ((BarrierFunction) call.getOperator())
                .open(call.getOperands(), (operand, type) -> operand);
        return translator.translateList(List.of(opened), nullAs).get(0);
      };
    }
  }
}
