package dev.whittle.rules.host;

import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.convert.ConverterRule;
import org.apiguardian.api.API;

/** A rule that implements one class of logical operator in a convention. */
@API(status = API.Status.INTERNAL)
public final class Conversion extends ConverterRule {
  private final Function<RelNode, RelNode> convert;

  private Conversion(Config config, Function<RelNode, RelNode> convert) {
    super(config);
    this.convert = convert;
  }

  public static <R extends RelNode> RelOptRule rule(
      String name,
      Class<R> type,
      Predicate<R> applies,
      Convention convention,
      Function<R, RelNode> convert) {
    return Config.INSTANCE
        .withConversion(type, applies, Convention.NONE, convention, name)
        .withRuleFactory(config -> new Conversion(config, rel -> convert.apply(type.cast(rel))))
        .toRule();
  }

  /** Returns the converter rules that take an operator, in the planner of its cluster. */
  public static Stream<ConverterRule> rulesFor(RelNode rel) {
    return rel.getCluster().getPlanner().getRules().stream()
        .filter(rule -> rule instanceof ConverterRule && rule.getOperand().matches(rel))
        .map(ConverterRule.class::cast);
  }

  @Override
  public RelNode convert(RelNode rel) {
    return convert.apply(rel);
  }
}
