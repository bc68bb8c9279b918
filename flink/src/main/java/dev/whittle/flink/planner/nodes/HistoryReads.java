package dev.whittle.flink.planner.nodes;

import dev.whittle.rex.Stability;
import dev.whittle.rules.match.Read;
import dev.whittle.rules.match.Reads;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.calcite.rel.core.Match;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.runtime.CalciteException;

/**
 * The aggregates and navigations in a Match's DEFINEs that need the events matched so far.
 *
 * @param byVariable the outermost such calls of each DEFINE that has any, each once
 */
record HistoryReads(Map<String, List<RexCall>> byVariable) {

  /** Leaves out a DEFINE in which one of them is not deterministic, as its value would be kept. */
  static HistoryReads of(Match match) {
    Map<String, List<RexCall>> byVariable = new LinkedHashMap<>();
    match
        .getPatternDefinitions()
        .forEach(
            (variable, definition) -> {
              List<RexCall> reads = find(match, definition);
              if (!reads.isEmpty()
                  && reads.stream().allMatch(read -> Stability.of(read) == Stability.STABLE)) {
                byVariable.put(variable, reads);
              }
            });
    return new HistoryReads(byVariable);
  }

  private static List<RexCall> find(Match match, RexNode definition) {
    // By text, because Calcite finds A.x equal to B.x.
    Map<String, RexCall> found = new LinkedHashMap<>();
    definition.accept(
        new RexShuttle() {
          @Override
          public RexNode visitCall(RexCall call) {
            if (!Reads.readsOtherRows(call)) {
              return super.visitCall(call);
            }
            if (readsHistory(match, call)) {
              found.putIfAbsent(call.toString(), call);
            }
            return call;
          }
        });
    return new ArrayList<>(found.values());
  }

  private static boolean readsHistory(Match match, RexCall call) {
    Reads reads = new Reads(match);
    try {
      reads.extract(call);
    } catch (CalciteException unknownForm) {
      // Whether the form is valid is for Flink to say, and any read can be put off.
      return true;
    }
    return reads.all().stream().anyMatch(read -> read.reach() == Read.Reach.HISTORY);
  }

  @Override
  public String toString() {
    return byVariable.toString();
  }
}
