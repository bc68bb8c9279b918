package dev.whittle.plantests;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.apache.calcite.plan.MulticastRelOptListener;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;

/** What the rules did in one run. */
final class Trace extends MulticastRelOptListener implements RuleLog {
  private static final int MAX_CALLS = 50_000;

  private final Set<String> fired = new HashSet<>();
  private final Map<String, Set<String>> reasons = new HashMap<>();
  private int transformations;

  boolean hasFired(String rule) {
    return fired.contains(rule);
  }

  Set<String> reasons(String rule) {
    return reasons.getOrDefault(rule, Set.of());
  }

  int transformations() {
    return transformations;
  }

  @Override
  public void fired(String rule) {
    fired.add(rule);
  }

  @Override
  public void declined(String rule, String reason) {
    reasons.computeIfAbsent(rule, unused -> new LinkedHashSet<>()).add(reason);
  }

  /** An expression that doubles at each step would fill the heap long before any limit on steps. */
  private static void checkSize(RuleProductionEvent event) {
    requireNonNull(event.getRel())
        .accept(
            new RexShuttle() {
              private int calls;

              @Override
              public RexNode visitCall(RexCall call) {
                if (++calls > MAX_CALLS) {
                  throw new IllegalStateException(
                      event.getRuleCall().getRule()
                          + " has grown an operator to over "
                          + MAX_CALLS
                          + " calls");
                }
                return super.visitCall(call);
              }
            });
  }

  @Override
  public void ruleProductionSucceeded(RuleProductionEvent event) {
    if (event.isBefore()) {
      transformations++;
      checkSize(event);
      fired(event.getRuleCall().getRule().toString());
    }
  }
}
