package dev.whittle.quidem.fuzz;

import com.google.common.collect.EnumMultiset;
import com.google.common.collect.Multiset;
import java.io.PrintStream;
import java.sql.SQLException;
import java.util.Set;
import java.util.function.BiFunction;

/** Runs one random statement for each seed, and prints each failure in its smallest form. */
final class Fuzzer {
  /** So many seeds share their tables, and so their connections. */
  private static final int SEEDS_PER_SCHEMA = 100;

  private static final int SEEDS_PER_REPORT = 1_000;

  private final PrintStream out = System.out;
  private final BiFunction<Choices, Tables, Trial> generator;
  private final BiFunction<Trial, Engines, Finding> judge;
  private final Set<Finding> shown;
  private final Multiset<Finding> counts = EnumMultiset.create(Finding.class);

  /**
   * Creates a fuzzer that prints the statements of the {@code shown} findings as it does failures.
   */
  Fuzzer(
      BiFunction<Choices, Tables, Trial> generator,
      BiFunction<Trial, Engines, Finding> judge,
      Set<Finding> shown) {
    this.generator = generator;
    this.judge = judge;
    this.shown = shown;
  }

  /** Returns how often each finding was made. */
  Multiset<Finding> run(long firstSeed, long queries) throws SQLException {
    long end = firstSeed + queries;
    for (long seed = firstSeed; seed < end; ) {
      long schema = Math.floorDiv(seed, SEEDS_PER_SCHEMA);
      Tables tables = Tables.random(schema);
      try (Engines engines = new Engines(tables)) {
        for (; seed < Math.min(end, (schema + 1) * SEEDS_PER_SCHEMA); seed++) {
          run(seed, tables, engines);
          if (counts.size() % SEEDS_PER_REPORT == 0 || seed == end - 1) {
            out.printf("Seeds %d to %d:%n", firstSeed, seed);
            counts.forEachEntry((finding, n) -> out.printf("%9d  %s%n", n, finding.words));
          }
        }
      }
    }
    return counts;
  }

  private void run(long seed, Tables tables, Engines engines) {
    Choices choose = new Choices(seed);
    Trial trial = generator.apply(choose, tables);
    Finding finding = judge.apply(trial, engines);
    counts.add(finding);
    if (finding.isFailure || shown.contains(finding)) {
      Trial small =
          Shrinker.shrink(
              choose.made(),
              again -> generator.apply(again, tables),
              t -> judge.apply(t, engines) == finding);
      out.printf("%s at seed %d: %s%n", finding.words, seed, small.describe(engines));
    } else if (finding == Finding.UNJUDGED) {
      out.printf("To be read, at seed %d: %s%n", seed, trial.describe(engines));
    }
  }
}
