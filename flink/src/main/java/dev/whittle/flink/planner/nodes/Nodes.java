package dev.whittle.flink.planner.nodes;

import dev.whittle.rex.ReusePolicy;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Calc;
import org.apache.calcite.rel.core.Match;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalCalc;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalMatch;
import org.apache.flink.table.planner.plan.nodes.physical.common.CommonPhysicalMatch;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalCalc;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalMatch;

/** Makes the physical nodes whose code differs from Flink's. */
public final class Nodes {
  private Nodes() {}

  /**
   * Returns a Calc that computes each shared call at its first use, or {@code calc} if it has none.
   */
  public static RelNode sharing(Calc calc, ReusePolicy policy) {
    SharingCode code = new SharingCode(calc, policy);
    if (code.isStock()) {
      return calc;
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
