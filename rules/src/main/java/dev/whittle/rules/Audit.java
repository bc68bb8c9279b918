package dev.whittle.rules;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.LinkedHashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;
import com.google.common.collect.Streams;
import dev.whittle.rules.decision.Decision;
import dev.whittle.rules.decision.Decisions;
import dev.whittle.rules.program.RuleChoice;
import dev.whittle.rules.reuse.OpenScans;
import dev.whittle.rules.volcano.CallCosts;
import dev.whittle.rules.walk.Plans;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.runtime.Hook;

/**
 * What a final plan saves against the plan as written, and what it still wastes.
 *
 * @param saved one line for each function that is called, and each table that is scanned, at fewer
 *     places
 * @param lost the savings that the rules could still make in the final plan. Either they never saw
 *     it, or a later step has undone their work.
 * @param declined why they leave the rest alone
 */
public record Audit(List<String> saved, List<String> lost, List<String> declined) {
  /** Compares a query's logical plan with the one that is to run. It changes neither. */
  public static Audit of(RelNode written, RelNode planned, RuleChoice choice) {
    Multiset<String> before = work(written, choice);
    Multiset<String> after = work(planned, choice);
    List<Decision> decisions = new ArrayList<>();
    try (Hook.Closeable listening = Decisions.listen(decisions::add)) {
      WhittlePrograms.optimize(planned, choice);
    }
    return new Audit(
        Multisets.difference(before, after).elementSet().stream()
            .map(
                work ->
                    "%s at %d of %d places".formatted(work, after.count(work), before.count(work)))
            .toList(),
        words(decisions, true),
        words(decisions, false));
  }

  private static List<String> words(List<Decision> decisions, boolean fired) {
    return decisions.stream()
        .filter(decision -> decision.fired() == fired)
        .map(decision -> decision.rule() + ": " + decision.words())
        .distinct()
        .toList();
  }

  private static Multiset<String> work(RelNode plan, RuleChoice choice) {
    Multiset<String> work = LinkedHashMultiset.create();
    Plans.scans(plan).forEach(table -> work.add(String.join(".", table) + " is scanned"));
    for (RelNode rel : Plans.all(new OpenScans(choice).open(plan))) {
      CallCosts.costlyCalls(rel, choice.policy())
          .forEach((call, runs) -> work.add(call.getOperator().getName() + " is called", runs));
    }
    return work;
  }

  @Override
  public String toString() {
    return Streams.concat(
            saved.stream().map(line -> "saved: " + line),
            lost.stream().map(line -> "lost: " + line),
            declined.stream().map(line -> "declined: " + line))
        .collect(joining("\n"));
  }
}
