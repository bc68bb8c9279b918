package dev.whittle.quidem.fuzz;

import com.google.common.collect.Iterables;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;

/**
 * A source of chance that notes what it gives, or gives it again. Generators put their simplest
 * option at 0, so that fewer and smaller choices make a smaller query.
 */
@SuppressWarnings("serial")
final class Choices extends Random {
  private final IntUnaryOperator source;
  private Script made = Script.empty(Choices.class);
  private Script given = Script.empty(Choices.class);

  Choices(long seed) {
    SplittableRandom random = new SplittableRandom(seed);
    source = random::nextInt;
  }

  /** Follows a script, and gives zeros where it runs out. */
  Choices(Script script) {
    given = script;
    source = bound -> Iterables.get(given.numbers(), made.numbers().size(), 0) % bound;
  }

  /** Makes a part that can be shrunk alone. Those made by one lambda are of one kind. */
  <T> T part(Supplier<T> maker) {
    Object kind = maker.getClass();
    Script outerMade = made;
    Script outerGiven = given;
    given =
        given.parts().stream()
            .filter(part -> part.kind().equals(kind))
            .skip(made.parts().stream().filter(part -> part.kind().equals(kind)).count())
            .findFirst()
            .orElse(Script.empty(kind));
    made = Script.empty(kind);
    T part = maker.get();
    outerMade.parts().add(made);
    made = outerMade;
    given = outerGiven;
    return part;
  }

  @Override
  public int nextInt(int bound) {
    int choice = source.applyAsInt(bound);
    made.numbers().add(choice);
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

  Script made() {
    return made;
  }
}
