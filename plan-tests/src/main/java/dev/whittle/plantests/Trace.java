package dev.whittle.plantests;

import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.apache.calcite.plan.MulticastRelOptListener;

/** What the rules did in one run. */
final class Trace extends MulticastRelOptListener implements RuleLog {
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

  @Override
  public void ruleProductionSucceeded(RuleProductionEvent event) {
    if (event.isBefore()) {
      transformations++;
      fired(event.getRuleCall().getRule().toString());
    }
  }
}
