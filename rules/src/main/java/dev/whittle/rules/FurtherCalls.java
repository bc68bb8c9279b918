package dev.whittle.rules;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import dev.whittle.rex.ReusePolicy;
import dev.whittle.rules.volcano.CallCosts;
import dev.whittle.rules.walk.Plans;
import java.util.function.ToIntBiFunction;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Calc;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;

/**
 * Compares the calls of two plans. Calcite's generated code runs the equal calls of a condition
 * once, guarded or not. Where a rule parts such calls and cannot share them, it adds work.
 */
record FurtherCalls(RelNode before, RelNode after, ReusePolicy policy) {
  boolean areAdded() {
    // As a call is parted from its twin, a new call stands alone in a condition.
    return grows((rel, uses) -> rel instanceof Calc ? Math.min(uses, 2) : 1)
        || grows(
            (rel, uses) -> uses == 1 && (rel instanceof Filter || rel instanceof Join) ? 1 : 0);
  }

  /** Takes the weight of a call that an operator uses so many times. */
  private boolean grows(ToIntBiFunction<RelNode, Integer> weight) {
    Multiset<String> was = sites(before, weight);
    Multiset<String> is = sites(after, weight);
    return sites(before, (rel, uses) -> 1).stream()
        .anyMatch(function -> is.count(function) > was.count(function));
  }

  private Multiset<String> sites(RelNode plan, ToIntBiFunction<RelNode, Integer> weight) {
    Multiset<String> sites = HashMultiset.create();
    for (RelNode rel : Plans.all(plan)) {
      CallCosts.costlyCalls(rel, policy)
          .forEach(
              (call, uses) ->
                  sites.add(call.getOperator().getName(), weight.applyAsInt(rel, uses)));
    }
    return sites;
  }
}
