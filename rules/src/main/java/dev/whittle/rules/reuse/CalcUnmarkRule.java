package dev.whittle.rules.reuse;

import org.apache.calcite.plan.Convention;
import org.apache.calcite.plan.RelOptRuleCall;
import org.apache.calcite.plan.RelRule;
import org.apache.calcite.plan.volcano.VolcanoPlanner;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.logical.LogicalCalc;
import org.apache.calcite.rel.rules.TransformationRule;
import org.apache.calcite.rex.RexProgram;
import org.immutables.value.Value;

/**
 * Offers Volcano a plain Calc in place of a {@link MarkedCalc}, so that conventions that know no
 * marks can still implement it.
 */
@Value.Enclosing
final class CalcUnmarkRule extends RelRule<CalcUnmarkRule.Config> implements TransformationRule {
  static final CalcUnmarkRule INSTANCE =
      new CalcUnmarkRule(
          ImmutableCalcUnmarkRule.Config.builder()
              .operandSupplier(b -> b.operand(MarkedCalc.class).trait(Convention.NONE).anyInputs())
              .build());

  private CalcUnmarkRule(Config config) {
    super(config);
  }

  @Override
  public boolean matches(RelOptRuleCall call) {
    return call.getPlanner() instanceof VolcanoPlanner;
  }

  @Override
  public void onMatch(RelOptRuleCall call) {
    MarkedCalc calc = call.rel(0);
    RexProgram program = calc.getProgram().normalize(calc.getCluster().getRexBuilder(), null);
    RelNode plain = LogicalCalc.create(calc.getInput(), program);
    call.transformTo(plain);
  }

  /** Rule configuration. */
  @Value.Immutable
  interface Config extends RelRule.Config {
    @Override
    default CalcUnmarkRule toRule() {
      return new CalcUnmarkRule(this);
    }
  }
}
