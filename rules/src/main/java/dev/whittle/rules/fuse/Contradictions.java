package dev.whittle.rules.fuse;

import dev.whittle.rex.RexTrees;
import dev.whittle.rules.walk.Plans;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.plan.RelOptPredicateList;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.metadata.RelMetadataQuery;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;

/**
 * Finds conditions that no row of their inputs can pass. A host drops what is below one, and what
 * is joined to it. Once fused, it is only one operand of an OR.
 */
final class Contradictions {
  private Contradictions() {}

  static boolean areIn(RelNode plan) {
    return Plans.contains(plan, Contradictions::passesNoRow);
  }

  private static boolean passesNoRow(RelNode rel) {
    RexNode condition =
        rel instanceof Filter filter
            ? filter.getCondition()
            : rel instanceof Join join ? join.getCondition() : null;
    if (condition == null || condition.isAlwaysTrue()) {
      return false;
    }
    RelMetadataQuery mq = rel.getCluster().getMetadataQuery();
    RelOptPredicateList own = mq.getPulledUpPredicates(rel);
    List<RexNode> terms = new ArrayList<>(List.of(condition));
    int offset = 0;
    for (RelNode input : rel.getInputs()) {
      List<RexNode> known = new ArrayList<>(mq.getPulledUpPredicates(input).pulledUpPredicates);
      known.addAll(offset == 0 ? own.leftInferredPredicates : own.rightInferredPredicates);
      terms.addAll(RexUtil.shift(known, offset));
      offset += input.getRowType().getFieldCount();
    }
    RexBuilder rex = rel.getCluster().getRexBuilder();
    return RexTrees.simplified(RexUtil.composeConjunction(rex, terms), rex).isAlwaysFalse();
  }
}
