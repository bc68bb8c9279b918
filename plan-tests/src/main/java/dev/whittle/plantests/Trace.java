package dev.whittle.plantests;

import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.apache.calcite.plan.RelOptListener;

/** What the rules did in one run. */
final class Trace implements RuleLog, RelOptListener {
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

  @Override
  public void relEquivalenceFound(RelEquivalenceEvent event) {}

  @Override
  public void ruleAttempted(RuleAttemptedEvent event) {}

  @Override
  public void relDiscarded(RelDiscardedEvent event) {}

  @Override
  public void relChosen(RelChosenEvent event) {}
}
