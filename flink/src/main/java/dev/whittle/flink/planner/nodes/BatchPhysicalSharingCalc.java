package dev.whittle.flink.planner.nodes;

import dev.whittle.rex.ReusePolicy;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelWriter;
import org.apache.calcite.rel.core.Calc;
import org.apache.calcite.rex.RexProgram;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNode;
import org.apache.flink.table.planner.plan.nodes.exec.batch.BatchExecCalc;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalCalc;

/** A {@link SharingCalc}. Flink demands the first two words of the name. */
final class BatchPhysicalSharingCalc extends BatchPhysicalCalc {
  private final BatchPhysicalCalc stock;
  private final ReusePolicy policy;
  private final SharingCalc sharing;

  BatchPhysicalSharingCalc(BatchPhysicalCalc stock, ReusePolicy policy) {
    super(
        stock.getCluster(),
        stock.getTraitSet(),
        stock.getInput(),
        stock.getProgram(),
        stock.getRowType());
    this.stock = stock;
    this.policy = policy;
    this.sharing = new SharingCalc(stock, policy);
  }

  @Override
  public Calc copy(RelTraitSet traits, RelNode input, RexProgram program) {
    return new BatchPhysicalSharingCalc(
        (BatchPhysicalCalc) stock.copy(traits, input, program), policy);
  }

  @Override
  public RelWriter explainTerms(RelWriter writer) {
    return super.explainTerms(writer).item("shared", sharing.toString());
  }

  @Override
  public ExecNode<?> translateToExecNode(boolean isCompiled) {
    return sharing.translate(isCompiled, getRelDetailedDescription(), BatchExecCalc::new);
  }
}
