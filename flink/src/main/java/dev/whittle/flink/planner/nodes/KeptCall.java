package dev.whittle.flink.planner.nodes;

import dev.whittle.rex.JavaFunction;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.flink.table.planner.calcite.FlinkTypeFactory;
import org.apache.flink.table.planner.codegen.CodeGenUtils;
import org.apache.flink.table.planner.codegen.CodeGeneratorContext;
import org.apache.flink.table.planner.codegen.ExprCodeGenerator;
import org.apache.flink.table.planner.codegen.GeneratedExpression;
import scala.Option;

/**
 * A call that runs at its first use, and whose value is then kept in a field of the operator. Each
 * use has the call's whole code behind a flag, so it does not matter which uses are skipped.
 */
final class KeptCall {
  private static final String KEEP =
      """
      %2$s
      if (!%1$sIsSet%3$s) {
        %4$s
        %5$s
        %1$sIsSet = true;
      }
      """;

  private final RexCall call;
  private final List<RexNode> keys;
  private final Map<CodeGeneratorContext, String> fields = new WeakHashMap<>();
  private final Map<CodeGeneratorContext, String> steps = new WeakHashMap<>();

  /**
   * Creates a call.
   *
   * @param keys all that it reads, if its value is to last for as long as they stay the same. With
   *     none, it lasts until the code of {@link #clear} runs.
   */
  KeptCall(RexCall call, List<RexNode> keys) {
    this.call = call;
    this.keys = keys;
  }

  /**
   * Returns whether the generated code can copy values of a type, and tell that two are the same.
   */
  static boolean isComparable(RelDataType type) {
    return SqlTypeUtil.isCharacter(type)
        || SqlTypeUtil.isExactNumeric(type)
        || SqlTypeUtil.isBoolean(type)
        || (SqlTypeUtil.isDatetime(type) && !FlinkTypeFactory.isTimeIndicatorType(type));
  }

  RexCall use() {
    return new CustomCall(call, this::generate);
  }

  String clear(ExprCodeGenerator generator) {
    return keys.isEmpty() ? field(Internals.context(generator)) + "IsSet = false;\n" : "";
  }

  private String field(CodeGeneratorContext context) {
    return fields.computeIfAbsent(context, unused -> CodeGenUtils.newName(context, "shared"));
  }

  /**
   * The value keeps its own null flag and generated type, so a wrong NOT NULL means what it does in
   * stock.
   */
  private GeneratedExpression generate(ExprCodeGenerator generator) {
    CodeGeneratorContext context = Internals.context(generator);
    String field = field(context);
    context.addReusableMember("private boolean " + field + "IsSet;");
    StringBuilder read = new StringBuilder();
    StringBuilder hasChanged = new StringBuilder();
    StringBuilder store = new StringBuilder();
    for (int i = 0; i < keys.size(); i++) {
      GeneratedExpression key = generator.generateExpression(keys.get(i));
      String last = field + "Key" + i;
      boolean isObject = CodeGenUtils.primitiveTypeTermForType(key.resultType()).contains(".");
      read.append(key.code());
      hasChanged.append(
          (" || %1$sIsNull != (%2$s) || (!%1$sIsNull && "
                  + (isObject ? "!%1$s.equals(%3$s))" : "%1$s != (%3$s))"))
              .formatted(last, key.nullTerm(), key.resultTerm()));
      store.append(store(key, last, context));
    }
    GeneratedExpression value =
        call.getOperator() instanceof JavaFunction
            ? ShippedStep.call(
                call,
                steps.computeIfAbsent(context, unused -> ShippedStep.load(call, context)),
                generator)
            : generator.visitCall(call);
    store.append(store(value, field, context));
    return new GeneratedExpression(
        field,
        field + "IsNull",
        KEEP.formatted(field, read, hasChanged, value.code(), store),
        value.resultType(),
        Option.empty());
  }

  private String store(GeneratedExpression value, String field, CodeGeneratorContext context) {
    String type = CodeGenUtils.primitiveTypeTermForType(value.resultType());
    context.addReusableMember("private %s %s;".formatted(type, field));
    context.addReusableMember("private boolean %sIsNull;".formatted(field));
    String code =
        "%1$sIsNull = %2$s;\n%1$s = (%3$s) (%4$s);\n"
            .formatted(field, value.nullTerm(), type, value.resultTerm());
    // A text may lie in the buffer of its record.
    return keys.isEmpty() || !type.equals(CodeGenUtils.BINARY_STRING())
        ? code
        : code + "if (%1$s != null) { %1$s = %1$s.copy(); }\n".formatted(field);
  }
}
