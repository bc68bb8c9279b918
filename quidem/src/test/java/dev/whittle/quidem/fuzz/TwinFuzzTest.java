package dev.whittle.quidem.fuzz;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;
import dev.whittle.rules.WhittlePrograms;
import dev.whittle.rules.program.Capability;
import dev.whittle.rules.program.RuleChoice;
import dev.whittle.rules.walk.Plans;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.apache.calcite.rel.RelNode;
import org.junit.jupiter.api.Test;

/**
 * Runs queries of near-twin sub-plans in the driver, and in a host that has only Calcite's
 * operators. {@code -Dfuzz.seed} and {@code -Dfuzz.queries} say from where and how far.
 */
class TwinFuzzTest {
  private static final String UNCHANGED = "No rule has fired";
  private static final RuleChoice HOST = RuleChoice.DEFAULT.withCapabilities(Capability.WINDOWS);

  @Test
  void fusedPlansGiveTheSameRowsFromNoMoreScans() throws SQLException {
    Multiset<Finding> counts =
        new Fuzzer(
                (choose, tables) -> new Trial(new RandomTwins(choose).query(), List.of()),
                TwinFuzzTest::judge,
                Set.of())
            .run(Long.getLong("fuzz.seed", 0), Long.getLong("fuzz.queries", 60));
    assertEquals(Set.of(), Multisets.filter(counts, finding -> finding.isFailure).elementSet());
    assertTrue(counts.count(Finding.FEWER_SCANS) > counts.size() / 4, "too few are fused");
  }

  private static Finding judge(Trial trial, Engines engines) {
    Finding inDriver = trial.judge(engines);
    if (inDriver.isFailure) {
      return inDriver;
    }
    int[] saved = {0};
    Outcome fused =
        engines.host(
            trial.sql(),
            plan -> {
              RelNode lean = WhittlePrograms.optimize(plan, HOST);
              saved[0] = Plans.scans(plan).size() - Plans.scans(lean).size();
              // A plan that is the same need not run.
              return Objects.requireNonNull(lean.equals(plan) ? null : lean, UNCHANGED);
            });
    Outcome right = fused.toString().contains(UNCHANGED) ? null : engines.duckDb(trial.sql());
    if (right != null && !fused.hasRowsOf(right)) {
      Outcome plain = engines.host(trial.sql(), plan -> plan);
      // Where the host is wrong by itself, fusion may change how.
      if (right.ran() ? plain.hasRowsOf(right) : plain.ran() && !fused.hasRowsOf(plain)) {

        System.out.printf("In the host, %s becomes %s%n", plain, fused);
        return Finding.WORSE_IN_A_HOST;
      }
    }
    return saved[0] < 0 ? Finding.EXTRA_SCAN : saved[0] > 0 ? Finding.FEWER_SCANS : inDriver;
  }
}
