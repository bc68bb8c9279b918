package dev.whittle.quidem.fuzz;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.base.Splitter;
import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;
import java.sql.SQLException;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/**
 * Runs the fuzzer. {@code -Dfuzz.seed} and {@code -Dfuzz.queries} say from where and how far.
 * {@code -Dfuzz.show} names further findings to print.
 */
class FuzzTest {
  @Test
  void findsNoDifferenceThatIsOurs() throws SQLException {
    Set<Finding> shown =
        Splitter.on(',')
            .omitEmptyStrings()
            .splitToStream(System.getProperty("fuzz.show", ""))
            .map(Finding::valueOf)
            .collect(Collectors.toSet());
    Multiset<Finding> counts =
        new Fuzzer(Trial::random, Trial::judge, shown)
            .run(Long.getLong("fuzz.seed", 0), Long.getLong("fuzz.queries", 200));
    assertEquals(Set.of(), Multisets.filter(counts, finding -> finding.isFailure).elementSet());

    assertTrue(
        counts.count(Finding.BOTH_FAIL) <= 10 + counts.size() / 5, "too few statements can run");
  }

  @Test
  void failureShrinksToASmallQuery() {
    Tables tables = Tables.random(0);
    Predicate<Trial> fails = trial -> trial.sql().marked().contains("FULL JOIN");
    Script script =
        LongStream.range(0, 1_000)
            .mapToObj(Choices::new)
            .filter(
                choose -> {
                  Trial trial = Trial.random(choose, tables);
                  return fails.test(trial) && trial.sql().marked().length() > 500;
                })
            .findFirst()
            .orElseThrow()
            .made();
    Trial small = Shrinker.shrink(script, choose -> Trial.random(choose, tables), fails);
    assertTrue(fails.test(small) && small.sql().marked().length() < 150, small::toString);
  }
}
