package dev.whittle.plantests;

import static java.util.stream.Collectors.joining;

import dev.whittle.fixture.Fixtures;
import dev.whittle.fixture.Functions;
import dev.whittle.rules.WhittlePrograms;
import dev.whittle.rules.WhittleRules;
import dev.whittle.rules.decision.Decision;
import dev.whittle.rules.decision.Decisions;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.TestFactory;

/** Runs the golden files of Whittle's rules. */
class WhittleGoldensTest {
  @TestFactory
  Stream<DynamicNode> goldens() {
    // The driver runs Whittle's operators. With its rules off, a plan runs as the case left it.
    String allRules = WhittleRules.all().stream().map(Object::toString).collect(joining(","));
    return Goldens.in(Path.of("src/test/resources/goldens"))
        .connection(() -> Fixtures.stock(""))
        .runner(() -> Fixtures.whittle("disabledRules=" + allRules))
        .rules(WhittleRules.all())
        .program((planner, rel, traits, views, lattices) -> WhittlePrograms.optimize(rel))
        .trace(log -> Decisions.listen(decision -> report(decision, log)))
        .calls(Functions::calls, Functions::reset)
        .demandCoverage()
        .tests();
  }

  private static void report(Decision decision, RuleLog log) {
    if (decision.fired()) {
      log.fired(decision.rule());
    } else {
      log.declined(decision.rule(), decision.words());
    }
  }
}
