package dev.whittle.flink.planner;

import java.util.List;
import java.util.stream.Stream;
import org.apache.calcite.plan.RelOptCostImpl;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.plan.hep.HepMatchOrder;
import org.apache.calcite.plan.hep.HepPlanner;
import org.apache.calcite.plan.hep.HepProgram;
import org.apache.calcite.rel.RelNode;

/** Walks and rewrites plans. */
final class FlinkPlans {
  private FlinkPlans() {}

  static Stream<RelNode> operators(RelNode plan) {
    return Stream.concat(Stream.of(plan), plan.getInputs().stream().flatMap(FlinkPlans::operators));
  }

  /** Applies rules from the top down until none fires. */
  static RelNode apply(List<RelOptRule> rules, RelNode plan) {
    HepProgram program =
        HepProgram.builder().addMatchOrder(HepMatchOrder.TOP_DOWN).addRuleCollection(rules).build();
    // As a DAG, Hep would merge subtrees that differ only in the names of their columns.
    boolean noDag = true;
    HepPlanner planner =
        new HepPlanner(
            program,
            plan.getCluster().getPlanner().getContext(),
            noDag,
            null,
            RelOptCostImpl.FACTORY);
    planner.setRoot(plan);
    return planner.findBestExp();
  }
}
