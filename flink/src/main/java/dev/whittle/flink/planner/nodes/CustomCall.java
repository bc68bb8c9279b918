package dev.whittle.flink.planner.nodes;

import java.util.function.Function;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexVisitor;
import org.apache.flink.table.planner.codegen.ExprCodeGenerator;
import org.apache.flink.table.planner.codegen.GeneratedExpression;
import scala.Option;

/**
 * A call that writes its own code. To every other visitor it is the call as Flink planned it, so
 * Flink's generators need no change.
 */
final class CustomCall extends RexCall {
  private final Function<ExprCodeGenerator, GeneratedExpression> code;

  CustomCall(RexCall call, Function<ExprCodeGenerator, GeneratedExpression> code) {
    super(call.getType(), call.getOperator(), call.getOperands());
    this.code = code;
  }

  static GeneratedExpression withCode(String code, GeneratedExpression value) {
    return new GeneratedExpression(
        value.resultTerm(), value.nullTerm(), code, value.resultType(), Option.empty());
  }

  static GeneratedExpression after(String code, GeneratedExpression value) {
    return withCode(code + value.code(), value);
  }

  @Override
  @SuppressWarnings("unchecked") // the generator is a visitor of just that result
  public <R> R accept(RexVisitor<R> visitor) {
    return visitor instanceof ExprCodeGenerator generator
        ? (R) code.apply(generator)
        : super.accept(visitor);
  }
}
