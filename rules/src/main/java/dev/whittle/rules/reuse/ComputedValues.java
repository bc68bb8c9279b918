package dev.whittle.rules.reuse;

import dev.whittle.rex.Expr;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.calcite.rel.RelNode;

/**
 * The values that a sub-plan has computed on the way to each of its rows.
 *
 * @param columns the values of its columns
 * @param offers whether a value has been computed for every one of its rows
 * @param wouldHold whether a value on offer would pass an operator that holds its rows
 * @param widen given values on offer, makes the sub-plan with those as further columns
 */
record ComputedValues(
    List<Expr> columns,
    Predicate<Expr> offers,
    Predicate<Expr> wouldHold,
    Function<List<Expr>, RelNode> widen) {
  /** Returns whether a value is a column, or can become one. */
  boolean has(Expr value) {
    return columns.contains(value) || offers.test(value);
  }
}
