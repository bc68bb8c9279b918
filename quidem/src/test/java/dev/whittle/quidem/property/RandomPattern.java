package dev.whittle.quidem.property;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Collections2;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A row pattern over A, B and C, which can write itself as SQL and as a regular expression, and
 * match itself in the plainest way.
 */
record RandomPattern(
    Kind kind, char variable, List<RandomPattern> parts, int min, int max, boolean greedy) {
  enum Kind {
    VARIABLE,
    SEQUENCE,
    ALTERNATION,
    PERMUTATION,
    EXCLUSION,
    REPEAT
  }

  /** Takes the next row for a variable, and tries the rest; gives the row back if that fails. */
  interface Rows {
    int taken();

    boolean take(char variable, boolean excluded, BooleanSupplier rest);
  }

  static RandomPattern of(Random random, int depth) {
    Kind kind =
        depth == 0
            ? Kind.VARIABLE
            : List.of(
                    Kind.VARIABLE,
                    Kind.SEQUENCE,
                    Kind.SEQUENCE,
                    Kind.SEQUENCE,
                    Kind.ALTERNATION,
                    Kind.ALTERNATION,
                    Kind.PERMUTATION,
                    Kind.EXCLUSION,
                    Kind.REPEAT,
                    Kind.REPEAT,
                    Kind.REPEAT,
                    Kind.REPEAT)
                .get(random.nextInt(12));
    int count =
        switch (kind) {
          case VARIABLE -> 0;
          case EXCLUSION, REPEAT -> 1;
          default -> depth == 1 ? 2 + random.nextInt(2) : 2;
        };
    int min = random.nextInt(5) / 2;
    return new RandomPattern(
        kind,
        (char) ('A' + random.nextInt(3)),
        Stream.generate(() -> of(random, depth - 1)).limit(count).toList(),
        min,
        random.nextBoolean() ? -1 : min + random.nextInt(3),
        random.nextInt(3) > 0);
  }

  String sql() {
    return switch (kind) {
      case VARIABLE -> String.valueOf(variable);
      case SEQUENCE -> join(RandomPattern::sql, "(", " ", ")");
      case ALTERNATION -> join(RandomPattern::sql, "(", " | ", ")");
      case PERMUTATION -> join(RandomPattern::sql, "PERMUTE(", ", ", ")");
      case EXCLUSION -> join(RandomPattern::sql, "({- ", "", " -})");
      case REPEAT -> join(RandomPattern::sql, "((", "", ")" + quantifier() + ")");
    };
  }

  String regex(Map<Character, String> classes) {
    Function<RandomPattern, String> regex = part -> part.regex(classes);
    return switch (kind) {
      case VARIABLE -> classes.get(variable);
      case SEQUENCE, EXCLUSION -> join(regex, "(?:", "", ")");
      case ALTERNATION -> join(regex, "(?:", "|", ")");
      case PERMUTATION -> orders().regex(classes);
      case REPEAT -> join(regex, "(?:(?:", "", ")" + quantifier() + ")");
    };
  }

  /** Java ends a repeat at a round that takes nothing, where SQL goes on up to the minimum. */
  boolean meansTheSameInJava() {
    return !(kind == Kind.REPEAT && min > 0 && parts.get(0).canBeEmpty())
        && parts.stream().allMatch(RandomPattern::meansTheSameInJava);
  }

  private boolean canBeEmpty() {
    return switch (kind) {
      case VARIABLE -> false;
      case ALTERNATION -> parts.stream().anyMatch(RandomPattern::canBeEmpty);
      default ->
          (kind == Kind.REPEAT && min == 0) || parts.stream().allMatch(RandomPattern::canBeEmpty);
    };
  }

  boolean match(Rows rows, boolean excluded, BooleanSupplier rest) {
    return switch (kind) {
      case VARIABLE -> rows.take(variable, excluded, rest);
      case SEQUENCE -> sequence(0, rows, excluded, rest);
      case ALTERNATION -> parts.stream().anyMatch(part -> part.match(rows, excluded, rest));
      case PERMUTATION -> orders().match(rows, excluded, rest);
      case EXCLUSION -> parts.get(0).match(rows, true, rest);
      case REPEAT -> repeat(0, rows, excluded, rest);
    };
  }

  private boolean sequence(int index, Rows rows, boolean excluded, BooleanSupplier rest) {
    return index == parts.size()
        ? rest.getAsBoolean()
        : parts.get(index).match(rows, excluded, () -> sequence(index + 1, rows, excluded, rest));
  }

  private boolean repeat(int done, Rows rows, boolean excluded, BooleanSupplier rest) {
    int before = rows.taken();
    BooleanSupplier again =
        () ->
            done >= min && rows.taken() == before
                ? rest.getAsBoolean()
                : repeat(done + 1, rows, excluded, rest);
    BooleanSupplier round = () -> done != max && parts.get(0).match(rows, excluded, again);
    if (done < min) {
      return round.getAsBoolean();
    }
    return greedy
        ? round.getAsBoolean() || rest.getAsBoolean()
        : rest.getAsBoolean() || round.getAsBoolean();
  }

  private RandomPattern orders() {
    List<RandomPattern> orders =
        Collections2.orderedPermutations(IntStream.range(0, parts.size()).boxed().toList()).stream()
            .map(order -> with(Kind.SEQUENCE, order.stream().map(parts::get).toList()))
            .toList();
    return with(Kind.ALTERNATION, orders);
  }

  private RandomPattern with(Kind other, List<RandomPattern> otherParts) {
    return new RandomPattern(other, variable, otherParts, min, max, greedy);
  }

  private String quantifier() {
    return "{" + min + "," + (max < 0 ? "" : max) + "}" + (greedy ? "" : "?");
  }

  private String join(
      Function<RandomPattern, String> text, String open, String between, String close) {
    return parts.stream().map(text).collect(joining(between, open, close));
  }
}
