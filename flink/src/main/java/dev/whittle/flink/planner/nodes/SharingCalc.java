package dev.whittle.flink.planner.nodes;

import dev.whittle.rex.ReusePolicy;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Calc;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexProgram;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.planner.calcite.FlinkTypeFactory;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNode;
import org.apache.flink.table.planner.plan.nodes.exec.InputProperty;
import org.apache.flink.table.planner.plan.nodes.physical.FlinkPhysicalRel;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalCorrelate;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalCorrelate;
import org.apache.flink.table.planner.utils.ShortcutUtils;
import org.apache.flink.table.types.logical.RowType;
import org.slf4j.LoggerFactory;

/**
 * What the batch and the streaming Calc that share calls have in common. Each becomes Flink's own
 * node, with other expressions.
 */
final class SharingCalc {
  private final Calc stock;
  private final ReusePolicy policy;
  private final SharingCode code;

  /** The constructor of one of Flink's Calcs. */
  interface Node {
    ExecNode<?> make(
        ReadableConfig config,
        List<RexNode> projection,
        RexNode condition,
        InputProperty input,
        RowType output,
        String description);
  }

  SharingCalc(Calc stock, ReusePolicy policy) {
    RexProgram program = stock.getProgram();
    RexBuilder rex = stock.getCluster().getRexBuilder();
    List<RexNode> written = new ArrayList<>();
    written.add(
        program.getCondition() == null
            ? rex.makeLiteral(true)
            : program.expandLocalRef(program.getCondition()));
    program.getProjectList().forEach(column -> written.add(program.expandLocalRef(column)));
    // The rows of a table function come one after another, each with the same outer row.
    RelNode input = stock.getInput();
    List<ImmutableBitSet> outer =
        input instanceof StreamPhysicalCorrelate || input instanceof BatchPhysicalCorrelate
            ? List.of(ImmutableBitSet.range(input.getInput(0).getRowType().getFieldCount()))
            : List.of();
    this.stock = stock;
    this.policy = policy;
    this.code = new SharingCode(written, policy, rex).keep(outer, /* canClear= */ true);
  }

  boolean isStock() {
    return code.isStock();
  }

  /** A compiled plan can name only Flink's own calls. */
  ExecNode<?> translate(boolean isCompiled, String description, Node node) {
    if (isCompiled) {
      LoggerFactory.getLogger(SharingCalc.class)
          .warn("A compiled plan cannot share inside a Calc. It computes {} for each use.", this);
      return ((FlinkPhysicalRel) stock).translateToExecNode(/* isCompiled= */ true);
    }
    List<RexNode> all = code.expressions();
    return node.make(
        ShortcutUtils.unwrapTableConfig(stock),
        all.subList(1, all.size()),
        // The condition alone runs first and for every record, also in fused code.
        code.afterClearing(LazyColumns.in(all.get(0), policy), stock.getCluster().getRexBuilder()),
        InputProperty.DEFAULT,
        FlinkTypeFactory.toLogicalRowType(stock.getRowType()),
        description);
  }

  @Override
  public String toString() {
    return code.describe(stock.getInput().getRowType().getFieldNames());
  }
}
