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
import org.apache.flink.table.planner.delegation.PlannerBase;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNode;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNodeConfig;
import org.apache.flink.table.planner.plan.nodes.exec.InputProperty;
import org.apache.flink.table.planner.plan.nodes.exec.stream.StreamExecCalc;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalCalc;
import org.apache.flink.table.planner.utils.ShortcutUtils;

/**
 * A Calc that runs {@link SharingCode}, with the ID of the stock one. Flink demands the first two
 * words of the name.
 */
final class StreamPhysicalSharingCalc extends StreamPhysicalCalc {
  private final StreamPhysicalCalc stock;
  private final ReusePolicy policy;
  private final SharingCode code;

  StreamPhysicalSharingCalc(StreamPhysicalCalc stock, ReusePolicy policy) {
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
    return new StreamPhysicalSharingCalc(
        (StreamPhysicalCalc) stock.copy(traits, input, program), policy);
  }

  @Override
  public RelWriter explainTerms(RelWriter writer) {
    return super.explainTerms(writer).item("shared", code.toString());
  }

  @Override
  public ExecNode<?> translateToExecNode(boolean isCompiled) {
    return isCompiled ? code.fallBack(stock) : new StreamExecSharingCalc(this);
  }

  private static final class StreamExecSharingCalc extends StreamExecCalc {
    private final SharingCode code;

    StreamExecSharingCalc(StreamPhysicalSharingCalc calc) {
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
  }
}
