package dev.whittle.flink.planner.nodes;

import static java.util.stream.Collectors.joining;

import dev.whittle.rex.Expr;
import dev.whittle.rex.ExprGraph;
import dev.whittle.rex.JavaFunction;
import dev.whittle.rex.ReusePolicy;
import dev.whittle.rex.RexWriter;
import dev.whittle.rules.reuse.Layer;
import java.util.List;
import org.apache.calcite.rel.core.Calc;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexProgram;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.planner.calcite.FlinkTypeFactory;
import org.apache.flink.table.planner.codegen.CalcCodeGenerator;
import org.apache.flink.table.planner.codegen.CodeGenUtils;
import org.apache.flink.table.planner.codegen.CodeGeneratorContext;
import org.apache.flink.table.planner.codegen.ExprCodeGenerator;
import org.apache.flink.table.planner.codegen.GeneratedExpression;
import org.apache.flink.table.planner.delegation.PlannerBase;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNode;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNodeBase;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNodeConfig;
import org.apache.flink.table.planner.plan.nodes.exec.stream.StreamExecCalc;
import org.apache.flink.table.planner.plan.nodes.exec.utils.ExecNodeUtil;
import org.apache.flink.table.planner.plan.nodes.exec.utils.TransformationMetadata;
import org.apache.flink.table.planner.plan.nodes.physical.FlinkPhysicalRel;
import org.apache.flink.table.planner.utils.JavaScalaConversionUtil;
import org.apache.flink.table.runtime.operators.TableStreamOperator;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import scala.Option;
import scala.collection.Seq;

/**
 * The expressions of one Calc, whose shared calls run at their first use and are kept for the
 * record.
 *
 * <p>Each use has the call's whole code behind a flag, so it does not matter which uses are
 * skipped. The flags are cleared in the condition, because that alone runs first and for every
 * record, also in fused code.
 */
final class SharingCode {
  private final Layer written;
  private final Layer layer;
  private final List<Expr> shared;
  private final RexBuilder rex;

  /** What Flink's generator of Calcs takes. */
  record Expressions(Seq<RexNode> projection, Option<RexNode> condition) {}

  SharingCode(Calc calc, ReusePolicy policy) {
    // As trees: two RAND() calls that a program holds as one still run twice in Flink.
    RexProgram program = calc.getProgram();
    ExprGraph graph = new ExprGraph();
    List<Expr> inputs = graph.columns(program.getInputRowType());
    this.rex = calc.getCluster().getRexBuilder();
    this.written =
        new Layer(
            calc.getInput(),
            inputs,
            program.getCondition() == null
                ? null
                : graph.read(program.expandLocalRef(program.getCondition()), inputs),
            graph.read(
                program.getProjectList().stream().map(program::expandLocalRef).toList(), inputs),
            calc.getRowType());
    this.layer = written.replace(graph, written.siblings(graph, policy).reads());
    this.shared = layer.verdict(policy).shared();
  }

  boolean isStock() {
    return shared.isEmpty();
  }

  /** A compiled plan can name only Flink's own nodes. */
  ExecNode<?> fallBack(FlinkPhysicalRel stock) {
    LoggerFactory.getLogger(SharingCode.class)
        .warn("A compiled plan cannot share inside a Calc. It computes {} for each use.", this);
    return stock.translateToExecNode(/* isCompiled= */ true);
  }

  /** Returns the expressions for the operator whose members {@code context} holds. */
  Expressions in(CodeGeneratorContext context) {
    RexWriter writer = RexWriter.over(layer.inputs());
    StringBuilder clear = new StringBuilder();
    for (Expr expr : shared) {
      RexCall call = (RexCall) writer.write(expr);
      String slot = CodeGenUtils.newName(context, "shared");
      context.addReusableMember("private boolean " + slot + "IsSet;");
      clear.append(slot).append("IsSet = false;\n");
      writer.name(
          expr,
          new CustomCall(
              call,
              generator ->
                  keep(
                      call.getOperator() instanceof JavaFunction step
                          ? scan(step, call, generator, context)
                          : generator.visitCall(call),
                      slot,
                      context)));
    }
    RexNode condition =
        layer.condition() == null ? rex.makeLiteral(true) : writer.write(layer.condition());
    RexNode first =
        new CustomCall(
            (RexCall) rex.makeCall(SqlStdOperatorTable.IS_TRUE, condition),
            generator ->
                LazyCondition.after(clear.toString(), generator.generateExpression(condition)));
    return new Expressions(
        JavaScalaConversionUtil.toScala(writer.write(layer.projects())), Option.apply(first));
  }

  /** Calls the step of a family, which takes two texts and gives a list of texts. */
  private static GeneratedExpression scan(
      JavaFunction step, RexCall call, ExprCodeGenerator generator, CodeGeneratorContext context) {
    GeneratedExpression text = generator.generateExpression(call.getOperands().get(0));
    GeneratedExpression spec = generator.generateExpression(call.getOperands().get(1));
    String name = CodeGenUtils.newName(context, "scanned");
    String code =
        """
     %2$s
     %3$s
     java.util.List %1$sTexts = %4$s ? null : %5$s.%6$s(%7$s.toString(), %8$s.toString());
     Object[] %1$s = new Object[%1$sTexts == null ? 0 : %1$sTexts.size()];
     for (int %1$sAt = 0; %1$sAt < %1$s.length; %1$sAt++) {
       %1$s[%1$sAt] = %9$s.fromString((String) %1$sTexts.get(%1$sAt));
     }
     """
            .formatted(
                name,
                text.code(),
                spec.code(),
                text.nullTerm(),
                step.method().getDeclaringClass().getName(),
                step.method().getName(),
                text.resultTerm(),
                spec.resultTerm(),
                CodeGenUtils.BINARY_STRING());
    return new GeneratedExpression(
        "new %s(%s)".formatted(CodeGenUtils.GENERIC_ARRAY(), name),
        "(%sTexts == null)".formatted(name),
        code,
        FlinkTypeFactory.toLogicalType(call.getType()),
        Option.empty());
  }

  /**
   * The value keeps its own null flag and generated type, so a wrong NOT NULL means what it does in
   * stock.
   */
  private static GeneratedExpression keep(
      GeneratedExpression value, String slot, CodeGeneratorContext context) {
    String type = CodeGenUtils.primitiveTypeTermForType(value.resultType());
    context.addReusableMember("private %s %s;".formatted(type, slot));
    context.addReusableMember("private boolean %sIsNull;".formatted(slot));
    String code =
        """
        if (!%1$sIsSet) {
          %2$s
          %1$sIsNull = %3$s;
          %1$s = (%4$s) (%5$s);
          %1$sIsSet = true;
        }
        """
            .formatted(slot, value.code(), value.nullTerm(), type, value.resultTerm());
    return new GeneratedExpression(slot, slot + "IsNull", code, value.resultType(), Option.empty());
  }

  Transformation<RowData> operator(
      ExecNodeBase<RowData> node,
      TransformationMetadata metadata,
      PlannerBase planner,
      ExecNodeConfig config) {
    @SuppressWarnings("unchecked")
    Transformation<RowData> input =
        (Transformation<RowData>) node.getInputEdges().get(0).translateToPlan(planner);
    CodeGeneratorContext context =
        new CodeGeneratorContext(config, planner.getFlinkContext().getClassLoader())
            .setOperatorBaseClass(TableStreamOperator.class);
    Expressions expressions = in(context);
    return ExecNodeUtil.createOneInputTransformation(
        input,
        metadata,
        CalcCodeGenerator.generateCalcOperator(
            context,
            input,
            (RowType) node.getOutputType(),
            expressions.projection(),
            expressions.condition(),
            /* retainHeader= */ node instanceof StreamExecCalc,
            node.getClass().getSimpleName()),
        InternalTypeInfo.of(node.getOutputType()),
        input.getParallelism(),
        /* parallelismConfigured= */ false);
  }

  List<RexNode> projection() {
    return RexWriter.over(written.inputs()).write(written.projects());
  }

  @Nullable RexNode condition() {
    return written.condition() == null
        ? null
        : RexWriter.over(written.inputs()).write(written.condition());
  }

  @Override
  public String toString() {
    return shared.stream().map(expr -> expr.describe(layer.inputNames())).collect(joining(", "));
  }
}
