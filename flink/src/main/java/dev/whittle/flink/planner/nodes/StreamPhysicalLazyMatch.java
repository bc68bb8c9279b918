package dev.whittle.flink.planner.nodes;

import java.util.List;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelWriter;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.planner.calcite.FlinkTypeFactory;
import org.apache.flink.table.planner.delegation.PlannerBase;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNode;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNodeConfig;
import org.apache.flink.table.planner.plan.nodes.exec.InputProperty;
import org.apache.flink.table.planner.plan.nodes.exec.spec.MatchSpec;
import org.apache.flink.table.planner.plan.nodes.exec.stream.StreamExecMatch;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalMatch;
import org.apache.flink.table.planner.plan.utils.MatchUtil;
import org.apache.flink.table.planner.utils.ShortcutUtils;

/** A Match that runs a {@link LazyMatchOperator}. Flink demands the first two words of the name. */
final class StreamPhysicalLazyMatch extends StreamPhysicalMatch {
  private final StreamPhysicalMatch stock;
  private final HistoryReads reads;

  StreamPhysicalLazyMatch(StreamPhysicalMatch stock, HistoryReads reads) {
    super(
        stock.getCluster(),
        stock.getTraitSet(),
        stock.getInput(),
        stock.getLogicalMatch(),
        stock.getRowType());
    this.stock = stock;
    this.reads = reads;
  }

  @Override
  public RelNode copy(RelTraitSet traits, List<RelNode> inputs) {
    return new StreamPhysicalLazyMatch((StreamPhysicalMatch) stock.copy(traits, inputs), reads);
  }

  @Override
  public RelWriter explainTerms(RelWriter writer) {
    return super.explainTerms(writer).item("lazy", reads);
  }

  @Override
  public ExecNode<?> translateToExecNode(boolean isCompiled) {
    return isCompiled ? LazyMatchOperator.fallBack(stock, reads) : new StreamExecLazyMatch(this);
  }

  private static final class StreamExecLazyMatch extends StreamExecMatch {
    private final HistoryReads reads;
    private final MatchSpec spec;

    StreamExecLazyMatch(StreamPhysicalLazyMatch match) {
      super(
          ShortcutUtils.unwrapTableConfig(match),
          MatchUtil.createMatchSpec(match.getLogicalMatch()),
          InputProperty.DEFAULT,
          FlinkTypeFactory.toLogicalRowType(match.getRowType()),
          match.getRelDetailedDescription());
      this.reads = match.reads;
      this.spec = MatchUtil.createMatchSpec(match.getLogicalMatch());
    }

    @Override
    protected Transformation<RowData> translateToPlanInternal(
        PlannerBase planner, ExecNodeConfig config) {
      return new LazyMatchOperator(this, spec, reads, planner, config)
          .inPlaceOf(super.translateToPlanInternal(planner, config));
    }
  }
}
