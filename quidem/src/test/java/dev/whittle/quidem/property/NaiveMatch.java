package dev.whittle.quidem.property;

import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.stream.IntStream;

/** One attempt at a match, by backtracking with no memory. Every read walks all the rows again. */
final class NaiveMatch implements RandomPattern.Rows {
  /** A condition or a measure, in SQL and in Java. */
  record Formula<T>(String sql, Function<NaiveMatch, T> java) {}

  final List<Integer> values;
  final int start;
  final int number;
  final List<Character> variables = new ArrayList<>();
  final List<Boolean> excluded = new ArrayList<>();
  private final Map<Character, Formula<Boolean>> conditions;

  /** How many rows a RUNNING read sees. */
  int seen;

  NaiveMatch(
      List<Integer> values, int start, int number, Map<Character, Formula<Boolean>> conditions) {
    this.values = values;
    this.start = start;
    this.number = number;
    this.conditions = conditions;
  }

  @Override
  public int taken() {
    return variables.size();
  }

  @Override
  public boolean take(char variable, boolean isExcluded, BooleanSupplier rest) {
    if (start + taken() == values.size()) {
      return false;
    }
    variables.add(variable);
    excluded.add(isExcluded);
    seen = taken();
    if (conditions.get(variable).java().apply(this) && rest.getAsBoolean()) {
      return true;
    }
    variables.remove(taken() - 1);
    excluded.remove(taken());
    return false;
  }

  /** Returns the rows so far of any of the variables in {@code names}. */
  List<Integer> rows(String names) {
    return rows(names, seen);
  }

  List<Integer> rows(String names, int count) {
    return IntStream.range(0, count)
        .filter(i -> names.indexOf(variables.get(i)) >= 0)
        .mapToObj(i -> start + i)
        .toList();
  }

  Integer value(int row) {
    return row < 0 || row >= values.size() ? null : values.get(row);
  }

  Integer current(int shift) {
    return value(start + seen - 1 + shift);
  }

  Integer first(String names, int skip) {
    return skip < rows(names).size() ? value(rows(names).get(skip)) : null;
  }

  Integer last(String names, int skip, int shift) {
    return skip < rows(names).size() ? value(Lists.reverse(rows(names)).get(skip) + shift) : null;
  }

  Integer sum(List<Integer> rows) {
    return rows.stream()
        .map(values::get)
        .filter(Objects::nonNull)
        .reduce(Integer::sum)
        .orElse(null);
  }

  static boolean less(Integer a, Integer b) {
    return a != null && b != null && a < b;
  }
}
