package dev.whittle.quidem.fuzz;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.IntUnaryOperator;

/**
 * A source of chance that notes what it gives, or gives it again. Generators put their simplest
 * option at 0, so that fewer and smaller choices make a smaller query.
 */
@SuppressWarnings("serial")
final class Choices extends Random {
  private final List<Integer> made = new ArrayList<>();
  private final IntUnaryOperator source;

  Choices(long seed) {
    SplittableRandom random = new SplittableRandom(seed);
    source = random::nextInt;
  }

  /** Gives {@code choices} again, and then zeros. */
  Choices(List<Integer> choices) {
    source = bound -> made.size() < choices.size() ? choices.get(made.size()) % bound : 0;
  }

  @Override
  public int nextInt(int bound) {
    int choice = source.applyAsInt(bound);
    made.add(choice);
    return choice;
  }

  @Override
  public boolean nextBoolean() {
    return oneIn(2);
  }

  boolean oneIn(int times) {
    return nextInt(times) == times - 1;
  }

  <T> T of(List<T> options) {
    return options.get(nextInt(options.size()));
  }

  String of(String... options) {
    return of(List.of(options));
  }

  List<Integer> made() {
    return List.copyOf(made);
  }
}
