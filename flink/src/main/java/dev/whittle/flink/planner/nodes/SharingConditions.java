package dev.whittle.flink.planner.nodes;

import dev.whittle.rex.ReusePolicy;
import dev.whittle.rules.host.Joins;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Calc;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexLocalRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexProgram;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.Pair;
import scala.Option;

/**
 * Shares calls in the conditions of joins, lookup joins and {@code ChangelogNormalize}. To all but
 * Flink's code generator a condition stays as it was, so the plan, its compiled form and the state
 * are stock's.
 */
record SharingConditions(ReusePolicy policy, RexBuilder rex) {
  /**
   * A record that arrives meets the other side's rows one after another, whichever side it is of.
   */
  RelNode in(Join join) {
    int width = join.getLeft().getRowType().getFieldCount();
    List<ImmutableBitSet> sides =
        List.of(
            ImmutableBitSet.range(width),
            ImmutableBitSet.range(width, width + join.getRight().getRowType().getFieldCount()));
    List<RexNode> terms = RelOptUtil.conjunctions(join.getCondition());
    List<RexNode> shared = share(terms, sides);
    return shared.stream().anyMatch(CustomCall.class::isInstance)
        ? Joins.on(join, RexUtil.composeConjunction(rex, shared))
        : join;
  }

  /** Changes an operator itself, as its constructor differs from release to release. */
  RelNode inFieldsOf(RelNode operator) {
    Internals.replace(operator, RexNode.class, this::share);
    Internals.replace(
        operator,
        Option.class,
        option ->
            option.isEmpty()
                ? option
                : option.get() instanceof RexNode condition
                    ? Option.apply(share(condition))
                    : option.get() instanceof RexProgram program
                        ? Option.apply(share(program))
                        : option);
    return operator;
  }

  RelNode withLazyColumns(Calc calc) {
    RexProgram program = calc.getProgram();
    RexLocalRef condition = program.getCondition();
    RexNode lazy =
        condition == null ? null : LazyColumns.in(program.expandLocalRef(condition), policy);
    return lazy instanceof CustomCall
        ? calc.copy(
            calc.getTraitSet(),
            calc.getInput(),
            expanding(program, List.of(condition), List.of(lazy)))
        : calc;
  }

  private RexNode share(RexNode condition) {
    return share(List.of(condition), List.of()).get(0);
  }

  private RexProgram share(RexProgram program) {
    List<RexLocalRef> refs = new ArrayList<>(program.getProjectList());
    Stream.ofNullable(program.getCondition()).forEach(refs::add);
    return expanding(
        program, refs, share(refs.stream().map(program::expandLocalRef).toList(), List.of()));
  }

  /** Flink generates code from what the references of a program expand to. */
  private static RexProgram expanding(
      RexProgram program, List<RexLocalRef> refs, List<RexNode> trees) {
    return new RexProgram(
        program.getInputRowType(),
        program.getExprList(),
        program.getProjectList(),
        program.getCondition(),
        program.getOutputRowType()) {
      @Override
      public RexNode expandLocalRef(RexLocalRef ref) {
        return refs.contains(ref) ? trees.get(refs.indexOf(ref)) : super.expandLocalRef(ref);
      }
    };
  }

  private List<RexNode> share(List<RexNode> written, List<ImmutableBitSet> steady) {
    SharingCode code = new SharingCode(written, policy, rex).keep(steady, /* canClear= */ false);
    if (code.isStock()) {
      return written;
    }
    return Pair.zip(written, code.expressions()).stream()
        .map(
            pair ->
                pair.left instanceof RexCall call
                    ? new CustomCall(call, generator -> generator.generateExpression(pair.right))
                    : pair.left)
        .toList();
  }
}
