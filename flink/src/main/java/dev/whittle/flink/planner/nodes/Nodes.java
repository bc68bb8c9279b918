package dev.whittle.flink.planner.nodes;

import dev.whittle.rex.ReusePolicy;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Calc;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Match;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalCalc;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalJoinBase;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalMatch;
import org.apache.flink.table.planner.plan.nodes.physical.common.CommonPhysicalLookupJoin;
import org.apache.flink.table.planner.plan.nodes.physical.common.CommonPhysicalMatch;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalCalc;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalChangelogNormalize;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalJoin;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalMatch;

/** Makes the physical nodes whose code differs from Flink's. */
public final class Nodes {
  private Nodes() {}

  /** Returns an operator that computes each shared call at its first use, or else {@code rel}. */
  public static RelNode sharing(RelNode rel, ReusePolicy policy) {
    SharingConditions conditions = new SharingConditions(policy, rel.getCluster().getRexBuilder());
    if (rel instanceof StreamPhysicalJoin || rel instanceof BatchPhysicalJoinBase) {
      return conditions.in((Join) rel);
    }
    if (rel instanceof CommonPhysicalLookupJoin
        || rel instanceof StreamPhysicalChangelogNormalize) {
      return conditions.inFieldsOf(rel);
    }
    return isPlainCalc(rel) ? sharing((Calc) rel, policy) : rel;
  }

  /** Python and async calls are in Calcs of other classes. */
  public static boolean isPlainCalc(RelNode rel) {
    return rel instanceof StreamPhysicalCalc || rel instanceof BatchPhysicalCalc;
  }

  private static RelNode sharing(Calc calc, ReusePolicy policy) {
    if (new SharingCalc(calc, policy).isStock()) {
      return new SharingConditions(policy, calc.getCluster().getRexBuilder()).withLazyColumns(calc);
    }
    return calc instanceof StreamPhysicalCalc stream
        ? new StreamPhysicalSharingCalc(stream, policy)
        : new BatchPhysicalSharingCalc((BatchPhysicalCalc) calc, policy);
  }

  /**
   * Returns a Match that reads earlier events only when evaluation gets there, or {@code match} if
   * it reads none.
   *
   * @param defines its pattern and DEFINEs, as a logical Match
   */
  public static RelNode lazy(CommonPhysicalMatch match, Match defines) {
    HistoryReads reads = HistoryReads.of(defines);
    if (reads.byVariable().isEmpty()) {
      return match;
    }
    return match instanceof StreamPhysicalMatch stream
        ? new StreamPhysicalLazyMatch(stream, reads)
        : new BatchPhysicalLazyMatch((BatchPhysicalMatch) match, reads);
  }
}
