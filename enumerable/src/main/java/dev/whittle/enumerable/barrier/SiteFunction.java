package dev.whittle.enumerable.barrier;

import static java.util.Objects.requireNonNull;

import dev.whittle.rex.CallSite;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.adapter.enumerable.CallImplementor;
import org.apache.calcite.adapter.enumerable.NullPolicy;
import org.apache.calcite.adapter.enumerable.RexImpTable;
import org.apache.calcite.adapter.enumerable.RexToLixTranslator;
import org.apache.calcite.adapter.java.JavaTypeFactory;
import org.apache.calcite.linq4j.tree.BlockBuilder;
import org.apache.calcite.linq4j.tree.Blocks;
import org.apache.calcite.linq4j.tree.Expression;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.schema.FunctionParameter;
import org.apache.calcite.schema.ImplementableFunction;
import org.apache.calcite.sql.SqlFunction;
import org.apache.calcite.sql.validate.SqlConformanceEnum;
import org.apache.calcite.sql.validate.SqlUserDefinedFunction;
import org.jspecify.annotations.Nullable;

/**
 * A non-deterministic function at one place in a query. It equals no other operator, so nothing in
 * Calcite takes two such calls for one.
 *
 * <p>It is a user-defined function because that is how Calcite's generator takes a new operator.
 */
final class SiteFunction extends SqlUserDefinedFunction implements CallSite {
  private final SqlFunction original;

  SiteFunction(SqlFunction original, RexBuilder rexBuilder) {
    super(
        original.getNameAsId(),
        original.getKind(),
        requireNonNull(original.getReturnTypeInference()),
        (binding, returnType, operandTypes) -> {},
        null,
        original instanceof SqlUserDefinedFunction udf
            ? udf.getFunction()
            : new BuiltIn(original, rexBuilder),
        original.getFunctionType(),
        original.getSyntax());
    this.original = original;
  }

  @Override
  public boolean isDeterministic() {
    return false;
  }

  @Override
  public boolean isDynamicFunction() {
    return original.isDynamicFunction();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return this == other;
  }

  @Override
  public int hashCode() {
    return original.hashCode();
  }

  /** Runs one of Calcite's own functions. */
  private record BuiltIn(SqlFunction function, RexBuilder rexBuilder)
      implements ImplementableFunction {
    @Override
    public List<FunctionParameter> getParameters() {
      return List.of();
    }

    @Override
    public CallImplementor getImplementor() {
      return RexImpTable.createImplementor(
          (translator, call, operands) -> translate(call, operands), NullPolicy.NONE, false);
    }

    /** Takes a new translator, as the caller's would reuse the code of an equal call. */
    private Expression translate(RexCall call, List<Expression> operands) {
      List<RexNode> refs = new ArrayList<>();
      call.getOperands().forEach(node -> refs.add(new RexInputRef(refs.size(), node.getType())));
      BlockBuilder block = new BlockBuilder();
      RexToLixTranslator translator =
          RexToLixTranslator.forAggregation(
              (JavaTypeFactory) rexBuilder.getTypeFactory(),
              block,
              (builder, index, storageType) -> operands.get(index),
              SqlConformanceEnum.DEFAULT);
      RexNode plain = rexBuilder.makeCall(call.getType(), function, refs);
      block.add(translator.translateList(List.of(plain)).get(0));
      return Blocks.simple(block.toBlock());
    }
  }
}
