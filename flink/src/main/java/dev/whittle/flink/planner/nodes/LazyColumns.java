package dev.whittle.flink.planner.nodes;

import dev.whittle.rex.ReusePolicy;
import dev.whittle.rex.RexTrees;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.util.Util;
import org.apache.flink.table.planner.codegen.CodeGenUtils;
import org.apache.flink.table.planner.codegen.ExprCodeGenerator;
import org.apache.flink.table.planner.codegen.GeneratedExpression;
import scala.collection.JavaConverters;

/**
 * A Calc copies each column that its condition reads before it tests anything. For a long text that
 * costs far more than a cheap test. So each term of an AND copies its columns when it is reached.
 */
final class LazyColumns {
  private LazyColumns() {}

  /** Returns {@code condition} itself unless a term guards a costly call. */
  static RexNode in(RexNode condition, ReusePolicy policy) {
    if (!(condition instanceof RexCall and)
        || and instanceof CustomCall
        || !and.isA(SqlKind.AND)
        || RexTrees.calls(Util.skip(and.getOperands())).stream()
            .noneMatch(policy::isCostlyFunction)) {
      return condition;
    }
    List<RexNode> terms = new ArrayList<>();
    for (RexNode term : and.getOperands()) {
      terms.add(
          term instanceof RexCall call
              ? new CustomCall(call, generator -> withColumns(call, generator))
              : term);
    }
    return new CustomCall(and, generator -> generator.visitCall(and.clone(and.getType(), terms)));
  }

  /** Later terms and the projection run only after this term, and find its columns copied. */
  private static GeneratedExpression withColumns(RexCall term, ExprCodeGenerator generator) {
    Map<?, GeneratedExpression> columns =
        JavaConverters.mutableMapAsJavaMap(
            Internals.context(generator).reusableInputUnboxingExprs());
    Set<?> earlier = Set.copyOf(columns.keySet());
    GeneratedExpression value = generator.generateExpression(term);
    StringBuilder copies = new StringBuilder();
    for (Map.Entry<?, GeneratedExpression> column : List.copyOf(columns.entrySet())) {
      if (!earlier.contains(column.getKey())) {
        copies.append(column.getValue().code());
        column.setValue(unset(column.getValue()));
      }
    }
    return CustomCall.after(copies.toString(), value);
  }

  /** The compiler cannot tell that the copy comes first, and wants each variable assigned. */
  private static GeneratedExpression unset(GeneratedExpression column) {
    String value = CodeGenUtils.primitiveDefaultValue(column.resultType());
    return CustomCall.withCode(
        "%s = true; %s = %s;".formatted(column.nullTerm(), column.resultTerm(), value), column);
  }
}
