package dev.whittle.rules.reuse;

import dev.whittle.rules.program.Capability;
import java.lang.reflect.Type;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelWriter;
import org.apache.calcite.rel.core.Spool;

/**
 * A sub-plan that stands at several places of a plan. Those with equal keys have the same rows, so
 * an engine computes them at the first place that it reads, and reads them again at the others.
 *
 * <p>If the sub-plan {@link #isDeterministic is deterministic}, the engine may as well compute it
 * again. Otherwise it must not.
 */
@Capability.Needs(Capability.SHARED_PLAN)
public class SharedPlan extends Spool {
  private final String key;

  /** Creates one place of the sub-plan that {@code key} names. */
  public SharedPlan(RelTraitSet traits, RelNode input, String key) {
    super(input.getCluster(), traits, input, Type.LAZY, Type.LAZY);
    this.key = key;
  }

  /** Returns what the places of one sub-plan have in common. */
  public final String key() {
    return key;
  }

  /** Returns whether computing the rows again would give the same. */
  public final boolean isDeterministic() {
    return !SubPlans.isNonDeterministic(input);
  }

  @Override
  protected Spool copy(RelTraitSet traits, RelNode input, Type readType, Type writeType) {
    return new SharedPlan(traits, input, key);
  }

  @Override
  public RelWriter explainTerms(RelWriter writer) {
    return writer.input("input", input).item("key", key);
  }
}
