package dev.whittle.enumerable.workaround;

import java.math.BigDecimal;
import java.util.List;
import org.apache.calcite.adapter.enumerable.EnumerableCalc;
import org.apache.calcite.adapter.enumerable.EnumerableNestedLoopJoin;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexProgramBuilder;

/**
 * Mends Calcite's nested-loop join. It tells unmatched right rows apart by identity, and holds a
 * row of one column as its bare value, so two NULLs or two small integers come out as one row.
 */
public final class LoopJoins {
  private LoopJoins() {}

  /** Gives such a right side a spare column, which makes each of its rows an object of its own. */
  public static RelNode mend(RelNode rel) {
    if (!(rel instanceof EnumerableNestedLoopJoin join)
        || !join.getJoinType().generatesNullsOnLeft()
        || join.getRight().getRowType().getFieldCount() != 1) {
      return rel;
    }
    RexBuilder rex = rel.getCluster().getRexBuilder();
    RexProgramBuilder padded = new RexProgramBuilder(join.getRight().getRowType(), rex);
    padded.addIdentity();
    padded.addProject(rex.makeExactLiteral(BigDecimal.ZERO), "$spare");
    RelNode right = EnumerableCalc.create(join.getRight(), padded.getProgram());
    Join wider = join.copy(join.getTraitSet(), List.of(join.getLeft(), right));
    RexProgramBuilder unpadded = new RexProgramBuilder(wider.getRowType(), rex);
    join.getRowType().getFieldList().forEach(f -> unpadded.addProject(f.getIndex(), f.getName()));
    return EnumerableCalc.create(wider, unpadded.getProgram());
  }
}
