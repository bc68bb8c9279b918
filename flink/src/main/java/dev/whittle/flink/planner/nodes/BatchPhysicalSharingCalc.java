package dev.whittle.flink.planner.nodes;

import dev.whittle.rex.ReusePolicy;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelWriter;
import org.apache.calcite.rel.core.Calc;
import org.apache.calcite.rex.RexProgram;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.planner.calcite.FlinkTypeFactory;
import org.apache.flink.table.planner.codegen.CodeGeneratorContext;
import org.apache.flink.table.planner.delegation.PlannerBase;
import org.apache.flink.table.planner.plan.fusion.OpFusionCodegenSpecGenerator;
import org.apache.flink.table.planner.plan.fusion.generator.OneInputOpFusionCodegenSpecGenerator;
import org.apache.flink.table.planner.plan.fusion.spec.CalcFusionCodegenSpec;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNode;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNodeConfig;
import org.apache.flink.table.planner.plan.nodes.exec.InputProperty;
import org.apache.flink.table.planner.plan.nodes.exec.batch.BatchExecCalc;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalCalc;
import org.apache.flink.table.planner.utils.ShortcutUtils;
import org.apache.flink.table.types.logical.RowType;

/**
 * A Calc that runs {@link SharingCode}, with the ID of the stock one. Flink demands the first two
 * words of the name.
 */
final class BatchPhysicalSharingCalc extends BatchPhysicalCalc {
  private final BatchPhysicalCalc stock;
  private final ReusePolicy policy;
  private final SharingCode code;

  BatchPhysicalSharingCalc(BatchPhysicalCalc stock, ReusePolicy policy) {
    super(
        stock.getCluster(),
        stock.getTraitSet(),
        stock.getInput(),
        stock.getProgram(),
        stock.getRowType());
    this.stock = stock;
    this.policy = policy;
    this.code = new SharingCode(stock, policy);
  }

  @Override
  public Calc copy(RelTraitSet traits, RelNode input, RexProgram program) {
    return new BatchPhysicalSharingCalc(
        (BatchPhysicalCalc) stock.copy(traits, input, program), policy);
  }

  @Override
  public RelWriter explainTerms(RelWriter writer) {
    return super.explainTerms(writer).item("shared", code.toString());
  }

  @Override
  public ExecNode<?> translateToExecNode(boolean isCompiled) {
    return isCompiled ? code.fallBack(stock) : new BatchExecSharingCalc(this);
  }

  private static final class BatchExecSharingCalc extends BatchExecCalc {
    private final SharingCode code;

    BatchExecSharingCalc(BatchPhysicalSharingCalc calc) {
      super(
          ShortcutUtils.unwrapTableConfig(calc),
          calc.code.projection(),
          calc.code.condition(),
          InputProperty.DEFAULT,
          FlinkTypeFactory.toLogicalRowType(calc.getRowType()),
          calc.getRelDetailedDescription());
      this.code = calc.code;
    }

    /** Metrics go by the operator's name. */
    @Override
    protected String getSimplifiedName() {
      return "Calc";
    }

    @Override
    protected Transformation<RowData> translateToPlanInternal(
        PlannerBase planner, ExecNodeConfig config) {
      return code.operator(
          this, createTransformationMeta(CALC_TRANSFORMATION, config), planner, config);
    }

    @Override
    protected OpFusionCodegenSpecGenerator translateToFusionCodegenSpecInternal(
        PlannerBase planner, ExecNodeConfig config, CodeGeneratorContext parent) {
      OpFusionCodegenSpecGenerator input =
          getInputEdges().get(0).translateToFusionCodegenSpec(planner, parent);
      CodeGeneratorContext context =
          new CodeGeneratorContext(config, planner.getFlinkContext().getClassLoader(), parent);
      SharingCode.Expressions expressions = code.in(context);
      OpFusionCodegenSpecGenerator calc =
          new OneInputOpFusionCodegenSpecGenerator(
              input,
              /* managedMemory= */ 0L,
              (RowType) getOutputType(),
              new CalcFusionCodegenSpec(
                  context, expressions.projection(), expressions.condition()));
      input.addOutput(1, calc);
      return calc;
    }
  }
}
