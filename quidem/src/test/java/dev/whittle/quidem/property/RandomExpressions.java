package dev.whittle.quidem.property;

import dev.whittle.quidem.Traced;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Makes random expressions over the columns ID, X, Y and Z, each with its own tree-walking
 * evaluation: left to right, and short-circuit.
 */
public final class RandomExpressions {
  /** SQL text, and what it gives for a row. */
  public record Term<T>(String sql, Function<Integer[], T> evaluate) {
    T on(Integer[] row) {
      return evaluate.apply(row);
    }
  }

  private final Random random;
  private final List<Term<Integer>> numbers = new ArrayList<>();
  private final List<Term<Boolean>> conditions = new ArrayList<>();
  private int tags;

  public RandomExpressions(Random random) {
    this.random = random;
  }

  public Term<Integer> number(int depth) {
    if (depth == 0) {
      int pick = random.nextInt(4);
      int literal = random.nextInt(3);
      return pick == 0
          ? new Term<>(String.valueOf(literal), row -> literal)
          : new Term<>("?XYZ".substring(pick, pick + 1), row -> row[pick]);
    }
    return oldOrNew(numbers, () -> newNumber(depth - 1));
  }

  public Term<Boolean> condition(int depth) {
    return oldOrNew(conditions, () -> depth == 0 ? comparison(1) : newCondition(depth - 1));
  }

  private <T> Term<T> oldOrNew(List<Term<T>> made, Supplier<Term<T>> maker) {
    if (!made.isEmpty() && random.nextInt(3) == 0) {
      return made.get(random.nextInt(made.size()));
    }
    Term<T> term = maker.get();
    if (term.sql.length() < 200) {
      made.add(term);
    }
    return term;
  }

  private Term<Integer> newNumber(int depth) {
    Term<Integer> a = number(depth);
    switch (random.nextInt(7)) {
      case 0:
        return strict("(%s + %s)", a, number(depth), Integer::sum);
      case 1:
        Term<Integer> b = number(depth);
        return new Term<>(
            "COALESCE(%s, %s)".formatted(a.sql, b.sql),
            row -> a.on(row) != null ? a.on(row) : b.on(row));
      case 2:
      case 3:
        return caseWhen(a, depth);
      default:
        int tag = tags++;
        boolean risky = random.nextInt(4) == 0;
        return new Term<>(
            "%s(%d, ID, %s)".formatted(risky ? "RISKY" : "SEEN", tag, a.sql),
            row ->
                risky ? Traced.risky(tag, row[0], a.on(row)) : Traced.seen(tag, row[0], a.on(row)));
    }
  }

  private Term<Integer> caseWhen(Term<Integer> then, int depth) {
    Term<Boolean> when = condition(depth);
    Term<Integer> otherwise =
        random.nextBoolean() ? number(depth) : new Term<>("NULL", row -> null);
    return new Term<>(
        "CASE WHEN %s THEN %s ELSE %s END".formatted(when.sql, then.sql, otherwise.sql),
        row -> Boolean.TRUE.equals(when.on(row)) ? then.on(row) : otherwise.on(row));
  }

  private Term<Boolean> newCondition(int depth) {
    switch (random.nextInt(7)) {
      case 0:
      case 1:
        return logic("AND", false, condition(depth), condition(depth));
      case 2:
      case 3:
        return logic("OR", true, condition(depth), condition(depth));
      case 4:
        Term<Boolean> a = condition(depth);
        return new Term<>("(NOT " + a.sql + ")", row -> a.on(row) == null ? null : !a.on(row));
      case 5:
        Term<Integer> n = number(depth + 1);
        return new Term<>("(" + n.sql + " IS NULL)", row -> n.on(row) == null);
      default:
        return comparison(depth + 1);
    }
  }

  private Term<Boolean> comparison(int depth) {
    return random.nextBoolean()
        ? strict("(%s > %s)", number(depth), number(0), (a, b) -> a > b)
        : strict("(%s <> %s)", number(depth), number(0), (a, b) -> !a.equals(b));
  }

  private static Term<Boolean> logic(
      String name, Boolean decider, Term<Boolean> a, Term<Boolean> b) {
    return new Term<>(
        "(%s %s %s)".formatted(a.sql, name, b.sql),
        row -> {
          Boolean left = a.on(row);
          if (decider.equals(left)) {
            return decider;
          }
          Boolean right = b.on(row);
          return left == null && !decider.equals(right) ? null : right;
        });
  }

  private static <T> Term<T> strict(
      String format, Term<Integer> a, Term<Integer> b, BiFunction<Integer, Integer, T> operator) {
    return new Term<>(
        format.formatted(a.sql, b.sql),
        row -> {
          Integer left = a.on(row);
          Integer right = b.on(row);
          return left == null || right == null ? null : operator.apply(left, right);
        });
  }
}
