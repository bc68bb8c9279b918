package dev.whittle.flink.planner.nodes;

import dev.whittle.rex.ReusePolicy;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelWriter;
import org.apache.calcite.rel.core.Calc;
import org.apache.calcite.rex.RexProgram;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNode;
import org.apache.flink.table.planner.plan.nodes.exec.stream.StreamExecCalc;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalCalc;

/** A {@link SharingCalc}. Flink demands the first two words of the name. */
final class StreamPhysicalSharingCalc extends StreamPhysicalCalc {
  private final StreamPhysicalCalc stock;
  private final ReusePolicy policy;
  private final SharingCalc sharing;

  StreamPhysicalSharingCalc(StreamPhysicalCalc stock, ReusePolicy policy) {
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
    return new StreamPhysicalSharingCalc(
        (StreamPhysicalCalc) stock.copy(traits, input, program), policy);
  }

  @Override
  public RelWriter explainTerms(RelWriter writer) {
    return super.explainTerms(writer).item("shared", sharing.toString());
  }

  @Override
  public ExecNode<?> translateToExecNode(boolean isCompiled) {
    return sharing.translate(isCompiled, getRelDetailedDescription(), StreamExecCalc::new);
  }
}
