package dev.whittle.enumerable.plan;

import dev.whittle.enumerable.operator.CompiledAggregate;
import dev.whittle.enumerable.operator.CompiledCalc;
import dev.whittle.enumerable.operator.CompiledExpand;
import dev.whittle.enumerable.operator.CompiledJoin;
import dev.whittle.enumerable.operator.CompiledTableScan;
import dev.whittle.enumerable.operator.CompiledUnnest;
import dev.whittle.enumerable.operator.WatchedScan;
import dev.whittle.enumerable.runtime.HeldLimits;
import dev.whittle.enumerable.workaround.LoopJoins;
import dev.whittle.rex.Expr;
import dev.whittle.rex.ExprGraph;
import dev.whittle.rex.ReusePolicy;
import dev.whittle.rules.reuse.Layer;
import dev.whittle.rules.reuse.SubPlans;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.calcite.adapter.enumerable.EnumerableAggregateBase;
import org.apache.calcite.adapter.enumerable.EnumerableHashJoin;
import org.apache.calcite.adapter.enumerable.EnumerableInterpreter;
import org.apache.calcite.adapter.enumerable.EnumerableMergeJoin;
import org.apache.calcite.adapter.enumerable.EnumerableNestedLoopJoin;
import org.apache.calcite.adapter.enumerable.EnumerableRel;
import org.apache.calcite.adapter.enumerable.EnumerableSort;
import org.apache.calcite.adapter.enumerable.EnumerableTableScan;
import org.apache.calcite.adapter.enumerable.EnumerableUnion;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.convert.Converter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.SetOp;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.core.Values;
import org.apache.calcite.rel.core.Window;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeUtil;

/** Puts compiled joins, UNNESTs and scans in place of Calcite's. */
record JoinCompiler(ReusePolicy policy, HeldLimits limits) {
  private static final Set<SqlKind> ORDERLESS =
      Set.of(SqlKind.COUNT, SqlKind.SUM, SqlKind.SUM0, SqlKind.AVG, SqlKind.MIN, SqlKind.MAX);

  /** Takes whether what stands above relies on the order of the rows. */
  RelNode compile(RelNode rel, boolean needsOrder) {
    if (!(rel instanceof EnumerableRel)
        || rel instanceof Converter
        || rel instanceof EnumerableInterpreter
        || rel instanceof TableScan) {
      return CompiledTableScan.of(rel);
    }
    RelNode join =
        rel instanceof Join stock && CompiledJoin.supports(stock) ? join(stock, needsOrder) : rel;
    List<RelNode> inputs = new ArrayList<>();
    join.getInputs()
        .forEach(
            input -> inputs.add(watched(compile(input, reliesOnOrder(join, needsOrder)), join)));
    return CompiledUnnest.of(
        LoopJoins.mend(
            inputs.equals(join.getInputs()) ? join : join.copy(join.getTraitSet(), inputs)),
        policy);
  }

  /**
   * Calcite's own operators that take their whole input never ask whether the statement has been
   * cancelled.
   */
  private static RelNode watched(RelNode input, RelNode reader) {
    boolean takesAll =
        reader instanceof EnumerableSort
            || reader instanceof EnumerableAggregateBase
            || reader instanceof Window
            || reader instanceof SetOp;
    return takesAll && input instanceof EnumerableTableScan scan ? new WatchedScan(scan) : input;
  }

  private RelNode join(Join join, boolean needsOrder) {
    if (join instanceof EnumerableNestedLoopJoin) {
      return CompiledJoin.loop(join, policy, limits);
    }
    if (join instanceof EnumerableHashJoin) {
      return CompiledJoin.hash(join, join.getLeft(), join.getRight(), policy);
    }
    // Hashing holds less than the sort of the right side did, and gives the pairs in the left
    // side's order. But it reads that side to its end.
    if (join instanceof EnumerableMergeJoin
        && isFullSort(join.getRight())
        && (isFullSort(join.getLeft()) || cannotFail(join.getLeft()))) {

      boolean sorts = needsOrder || !isFullSort(join.getLeft());
      return CompiledJoin.hash(
          join,
          sorts ? join.getLeft() : join.getLeft().getInput(0),
          keyed(join) ? join.getRight().getInput(0) : join.getRight(),
          policy);
    }
    return join;
  }

  /**
   * Returns whether the right side is sorted by nothing but the keys, so that equal ones keep their
   * order.
   */
  private static boolean keyed(Join join) {
    return join.analyzeCondition()
        .rightKeys
        .containsAll(((Sort) join.getRight()).getCollation().getKeys());
  }

  private static boolean isFullSort(RelNode rel) {
    return rel instanceof EnumerableSort sort && sort.fetch == null && sort.offset == null;
  }

  private static boolean cannotFail(RelNode rel) {
    return isFullSort(rel)
        || rel instanceof TableScan
        || rel instanceof Values
        || (rel instanceof CompiledCalc calc
            && Layer.read(new ExprGraph(), calc).roots().stream().allMatch(Expr::cannotFail)
            && cannotFail(calc.getInput()))
        || (rel instanceof EnumerableMergeJoin join
            && join.analyzeCondition().isEqui()
            && join.getInputs().stream().allMatch(JoinCompiler::cannotFail));
  }

  private static boolean reliesOnOrder(RelNode rel, boolean needsOrder) {
    if (rel instanceof CompiledAggregate aggregate) {
      // Fractions add up differently in another order.
      return !aggregate.getAggCallList().stream()
          .allMatch(
              call ->
                  ORDERLESS.contains(call.getAggregation().getKind())
                      && !SqlTypeUtil.isApproximateNumeric(call.getType()));
    }
    boolean handsOn =
        rel instanceof CompiledCalc
            || rel instanceof CompiledExpand
            || rel instanceof CompiledJoin
            || rel instanceof EnumerableUnion;
    return handsOn ? needsOrder || SubPlans.isNonDeterministic(rel) : !isFullSort(rel);
  }
}
