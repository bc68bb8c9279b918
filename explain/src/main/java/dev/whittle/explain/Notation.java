package dev.whittle.explain;

import org.apache.calcite.rel.RelNode;

/** A way to write a plan. */
public enum Notation {
  /** See {@link PlanNode#qualified}. */
  QUALIFIED,
  /** See {@link PlanNode#of}. */
  NAMES,
  /** See {@link PlanNode#inCalciteNotation}. */
  CALCITE;

  /** Describes a plan in this notation. */
  public PlanNode describe(RelNode plan) {
    return switch (this) {
      case QUALIFIED -> PlanNode.qualified(plan);
      case NAMES -> PlanNode.of(plan);
      case CALCITE -> PlanNode.inCalciteNotation(plan);
    };
  }
}
