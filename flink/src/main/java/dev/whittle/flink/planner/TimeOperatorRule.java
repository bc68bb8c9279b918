package dev.whittle.flink.planner;

import dev.whittle.rex.path.PathSet;
import dev.whittle.rules.host.HostOperators;
import dev.whittle.rules.leaves.Narrowed;
import dev.whittle.rules.walk.Plans;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.plan.RelOptRuleCall;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.SingleRel;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Snapshot;
import org.apache.calcite.rel.logical.LogicalProject;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.flink.table.planner.plan.nodes.calcite.WatermarkAssigner;

/**
 * Takes leaves below a watermark assigner, which nearly every streaming table has, or below the
 * Snapshot of a versioned table.
 *
 * <pre>{@code
 * Project ship.city, ts         Project ship_city, ts
 *   WatermarkAssigner ts   =>     WatermarkAssigner ts
 *     Scan orders                   Project ship_city := ship.city, ts
 *                                     Scan orders
 * }</pre>
 *
 * <p>It ends because each firing takes a nested value out of the operator's row.
 */
final class TimeOperatorRule extends RelOptRule {
  private final HostOperators host;

  @SuppressWarnings(
      "deprecation") // a Config would need an annotation processor, for nothing to configure
  TimeOperatorRule(HostOperators host) {
    super(
        operand(
            LogicalProject.class,
            operandJ(
                SingleRel.class,
                null,
                rel -> rel instanceof WatermarkAssigner || rel instanceof Snapshot,
                any())));
    this.host = host;
  }

  @Override
  public void onMatch(RelOptRuleCall call) {
    Project project = call.rel(0);
    SingleRel operator = call.rel(1);
    if (!project.getVariablesSet().isEmpty()
        || (operator instanceof Snapshot
            && !Plans.operators(operator).anyMatch(WatermarkAssigner.class::isInstance))) {
      return;
    }
    List<RexNode> reads = new ArrayList<>(project.getProjects());
    if (operator instanceof WatermarkAssigner assigner) {
      reads.addAll(
          List.of(
              assigner.watermarkExpr(),
              RexInputRef.of(assigner.rowtimeFieldIndex(), operator.getRowType())));
    }
    RelNode input = operator.getInput();
    Narrowed leaves =
        Narrowed.toLeaves(this, operator, input, PathSet.readBy(reads, input.getRowType()), host);
    if (leaves == null) {
      return;
    }
    RelNode narrow =
        operator instanceof WatermarkAssigner assigner
            ? assigner.copy(
                assigner.getTraitSet(),
                leaves.rel(),
                assigner.getHints(),
                leaves.layout().columnOf(assigner.rowtimeFieldIndex()),
                leaves.rewrite(assigner.watermarkExpr()))
            : operator.copy(operator.getTraitSet(), List.of(leaves.rel()));
    call.transformTo(
        project.copy(
            project.getTraitSet(),
            narrow,
            project.getProjects().stream()
                .map(new Narrowed(narrow, leaves.layout())::rewrite)
                .toList(),
            project.getRowType()));
  }
}
