package dev.whittle.enumerable.codegen;

import dev.whittle.rex.Expr;
import java.lang.reflect.Type;
import java.util.List;
import org.apache.calcite.linq4j.tree.Expression;
import org.apache.calcite.linq4j.tree.Expressions;
import org.apache.calcite.linq4j.tree.ParameterExpression;
import org.apache.calcite.linq4j.tree.Primitive;
import org.apache.calcite.rel.type.RelDataType;

/** Code for the operators that skip operands. Each runs them left to right. */
final class ControlFlow {
  private final ExprCompiler compiler;
  private final Translator translator;

  ControlFlow(ExprCompiler compiler, Translator translator) {
    this.compiler = compiler;
    this.translator = translator;
  }

  /** Tests whether an AND or an OR is TRUE. NULL ends an AND, as it can no longer be TRUE. */
  Expression test(boolean and, List<Expr> terms, Block block) {
    ParameterExpression holds =
        block.variable("holds", boolean.class, compiler.test(terms.get(0), block));
    for (Expr term : terms.subList(1, terms.size())) {
      block.when(undecided(and, holds), inner -> inner.assign(holds, compiler.test(term, inner)));
    }
    return holds;
  }

  /** Computes an AND or an OR in three-valued logic. */
  Value logic(boolean and, List<Expr> terms, Block block) {
    ParameterExpression holds = block.variable("holds", boolean.class, Expressions.constant(and));
    ParameterExpression sawNull = block.variable("sawNull", boolean.class);
    boolean[] mayBeNull = {false};
    for (Expr term : terms) {
      block.when(
          undecided(and, holds),
          inner -> {
            Value value = compiler.value(term, inner);
            if (value.mayBeNull()) {
              mayBeNull[0] = true;
              inner.when(
                  value.isNull(),
                  ifNull -> ifNull.assign(sawNull, Value.TRUE),
                  known -> known.assign(holds, value.as(boolean.class)));
            } else {
              inner.assign(holds, value.as(boolean.class));
            }
          });
    }
    return new Value(
        block.let("value", holds),
        mayBeNull[0]
            ? block.let("isNull", Expressions.andAlso(sawNull, undecided(and, holds)))
            : Value.FALSE);
  }

  private static Expression undecided(boolean and, Expression holds) {
    return and ? holds : Expressions.not(holds);
  }

  Value caseWhen(RelDataType type, List<Expr> operands, Block block) {
    Result result = new Result(type, block);
    return arms(operands, result, block).read(block);
  }

  private Result arms(List<Expr> operands, Result result, Block block) {
    if (operands.size() == 1) {
      result.set(compiler.value(operands.get(0), block), block);
      return result;
    }
    block.when(
        compiler.test(operands.get(0), block),
        then -> result.set(compiler.inScope(() -> compiler.value(operands.get(1), then)), then),
        otherwise ->
            compiler.inScope(() -> arms(operands.subList(2, operands.size()), result, otherwise)));
    return result;
  }

  Value coalesce(RelDataType type, List<Expr> operands, Block block) {
    Result result = new Result(type, block);
    candidates(operands, result, block);
    return result.read(block);
  }

  private void candidates(List<Expr> operands, Result result, Block block) {
    Value value = compiler.value(operands.get(0), block);
    if (operands.size() == 1 || !value.mayBeNull()) {
      result.set(value, block);
      return;
    }
    block.when(
        value.isNull(),
        ifNull -> candidates(operands.subList(1, operands.size()), result, ifNull),
        known -> result.set(value, known));
  }

  /** The variables that one of several arms assigns. */
  private final class Result {
    private final Type type;
    private final ParameterExpression java;
    private final ParameterExpression isNull;
    private boolean mayBeNull;

    Result(RelDataType sqlType, Block block) {
      type = translator.notNullJavaType(sqlType);
      java = block.variable("result", type);
      isNull = block.variable("resultIsNull", boolean.class);
    }

    void set(Value value, Block block) {
      if (!Primitive.is(type) || !value.mayBeNull()) {
        block.assign(java, value.as(type));
        return;
      }
      mayBeNull = true;
      block.when(
          value.isNull(),
          ifNull -> ifNull.assign(isNull, Value.TRUE),
          known -> known.assign(java, value.as(type)));
    }

    /** Copies to final locals, which a lambda or a lenient cast can capture. */
    Value read(Block block) {
      Expression value = block.let("value", java);
      return mayBeNull ? new Value(value, block.let("isNull", isNull)) : Value.of(value);
    }
  }
}
