package dev.whittle.rules.program;

import org.apache.calcite.rel.rules.SubstitutionRule;
import org.apiguardian.api.API;

/**
 * A rule whose result takes the old plan's place in Volcano. The default costs are blind to calls,
 * guards and the width of a row, and would keep the plan as it was.
 */
@API(status = API.Status.INTERNAL)
public abstract class ReplacingRule extends WhittleRule implements SubstitutionRule {
  /** Creates a rule. */
  protected ReplacingRule(RuleConfig<?> config) {
    super(config);
  }

  @Override
  public final boolean autoPruneOld() {
    return true;
  }
}
