package dev.whittle.quidem.fuzz;

import java.util.HashSet;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;

/** Makes a failing trial small, by simplifying the script that made it for as long as it fails. */
final class Shrinker {
  private static final int MAX_RUNS = 200;

  private final Function<Choices, Trial> generator;
  private final Predicate<Trial> fails;
  private final Set<Trial> tried = new HashSet<>();
  private Script script;
  private Trial best;

  private Shrinker(Script script, Function<Choices, Trial> generator, Predicate<Trial> fails) {
    this.script = script;
    this.generator = generator;
    this.fails = fails;
    this.best = generator.apply(new Choices(script));
  }

  static Trial shrink(Script script, Function<Choices, Trial> generator, Predicate<Trial> fails) {
    Shrinker shrinker = new Shrinker(script, generator, fails);
    boolean shrank;
    do {
      shrank = shrinker.script.simpler().toList().stream().anyMatch(shrinker::offer);
    } while (shrank);
    return shrinker.best;
  }

  private boolean offer(Script candidate) {
    Choices replay = new Choices(candidate);
    Trial trial = generator.apply(replay);
    if (size(trial) >= size(best)
        || tried.size() >= MAX_RUNS
        || !tried.add(trial)
        || !fails.test(trial)) {
      return false;
    }
    best = trial;
    script = replay.made();
    return true;
  }

  private static int size(Trial trial) {
    return trial.sql().marked().length() + trial.disabled().size();
  }
}
