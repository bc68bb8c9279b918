package dev.whittle.enumerable.operator;

import dev.whittle.rules.host.Conversion;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.calcite.adapter.enumerable.EnumerableConvention;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.rel.RelNode;

/** Makes the rules that implement logical operators in the enumerable convention. */
public final class ToEnumerable {
  private ToEnumerable() {}

  public static <R extends RelNode> RelOptRule rule(
      String name, Class<R> type, Predicate<R> applies, Function<R, RelNode> convert) {
    return Conversion.rule(name, type, applies, EnumerableConvention.INSTANCE, convert);
  }

  /** Returns the only input of {@code rel}, in the enumerable convention and in any order. */
  public static RelNode input(RelNode rel) {
    return RelOptRule.convert(
        rel.getInput(0), rel.getCluster().traitSetOf(EnumerableConvention.INSTANCE));
  }
}
