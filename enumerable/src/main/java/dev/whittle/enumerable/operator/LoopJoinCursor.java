package dev.whittle.enumerable.operator;

import static java.util.Objects.requireNonNull;

import dev.whittle.enumerable.codegen.Block;
import dev.whittle.enumerable.codegen.Value;
import dev.whittle.enumerable.runtime.Allowance;
import dev.whittle.enumerable.runtime.HeldLimits;
import dev.whittle.rules.reuse.SubPlans;
import java.util.List;
import org.apache.calcite.linq4j.tree.Expression;
import org.apache.calcite.linq4j.tree.Expressions;
import org.apache.calcite.plan.RelOptUtil;
import org.jspecify.annotations.Nullable;

/**
 * Takes every right row for a candidate. The right side runs once, and no further than some left
 * row needs it. If its rows outgrow the limit, it runs again for each left row, as in Calcite.
 */
final class LoopJoinCursor extends JoinCursor {
  private static final Expression FIRST_ROW = Expressions.constant(1);

  private final Expression bytes;
  private final Expression allowance;
  private final Expression isOpen;
  private final Expression isComplete;
  private final Expression isTooLarge;
  private @Nullable Expression start;
  private @Nullable Expression more;

  LoopJoinCursor(CompiledJoin join, LoopGenerator loop) {
    super(join, RelOptUtil.conjunctions(join.getCondition()), loop);
    this.bytes = loop.owner.field("bytes", long.class);
    this.allowance = loop.owner.field("allowance", Allowance.class);
    this.isOpen = loop.owner.field("isOpen", boolean.class);
    this.isComplete = loop.owner.field("isComplete", boolean.class);
    this.isTooLarge = loop.owner.field("isTooLarge", boolean.class);
  }

  @Override
  void openRight(Block block) {
    block.assign(isOpen, Value.FALSE);
    block.assign(isTooLarge, Value.FALSE);
    block.assign(bytes, Expressions.constant(0L));
    boolean isDeterministic = !SubPlans.isNonDeterministic(join.getRight());
    HeldLimits limits =
        SubPlans.mayLendObjects(join.getRight(), join.policy())
            ? new HeldLimits(-1, join.limits().spoolBytes())
            : join.limits();
    block.when(
        Expressions.equal(allowance, Value.NULL),
        first ->
            first.assign(
                allowance, LoopGenerator.call("track", limits.allowance(isDeterministic))));
  }

  @Override
  void firstCandidate(Block block) {
    block.when(
        Expressions.orElse(isTooLarge, Expressions.not(isOpen)),
        again -> again.run(requireNonNull(start)));
    block.assign(candidate, FIRST_ROW);
  }

  @Override
  Expression hasCandidate() {
    return Expressions.andAlso(
        Expressions.notEqual(candidate, Expressions.constant(0)),
        Expressions.orElse(Expressions.lessThan(candidate, right.end), requireNonNull(more)));
  }

  @Override
  Expression takeCandidate(Block block) {
    block.increment(candidate);
    return Value.TRUE;
  }

  @Override
  Expression hasRight(Block block) {
    firstCandidate(block);
    return hasCandidate();
  }

  @Override
  void holdAll(Block block) {
    block.when(Expressions.not(isOpen), closed -> closed.run(requireNonNull(start)));
    block.loop(requireNonNull(more), each -> {});
  }

  @Override
  void declareStorage() {
    more =
        loop.owner.later(
            "more",
            boolean.class,
            List.of(),
            body -> {
              Block hold = loop.owner.body();
              hold.when(
                  isTooLarge,
                  overwrite -> {
                    overwrite.assign(right.end, FIRST_ROW);
                    overwrite.assign(candidate, FIRST_ROW);
                  });
              right.append(bytes, hold);
              checkSize(hold);
              Expression holdRow = loop.owner.method("hold", void.class, List.of(), hold);
              body.assign(
                  isComplete,
                  Expressions.orElse(isComplete, Expressions.not(loop.next(rightInput))));
              body.when(Expressions.not(isComplete), found -> found.run(holdRow));
              body.returns(Expressions.not(isComplete));
            });
    start =
        loop.owner.later(
            "start",
            void.class,
            List.of(),
            body -> {
              right.clear(body);
              body.assign(isOpen, Value.TRUE);
              body.assign(isComplete, Value.FALSE);
              body.run(rightInput.cursor().open());
            });
  }

  /** Calcite holds the whole right side of a RIGHT or a FULL join too. */
  private void checkSize(Block block) {
    if (join.getJoinType().generatesNullsOnLeft()) {
      return;
    }
    block.assign(bytes, Expressions.add(bytes, Expressions.constant(1L)));
    block.assign(
        isTooLarge,
        Expressions.orElse(
            isTooLarge, Expressions.not(Expressions.call(allowance, "covers", bytes))));
  }
}
