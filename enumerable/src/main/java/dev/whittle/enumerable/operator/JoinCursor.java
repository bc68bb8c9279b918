package dev.whittle.enumerable.operator;

import com.google.common.base.Suppliers;
import dev.whittle.enumerable.codegen.Block;
import dev.whittle.enumerable.codegen.Cell;
import dev.whittle.enumerable.codegen.Value;
import dev.whittle.rex.Expr;
import dev.whittle.rex.Verdict;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.apache.calcite.linq4j.tree.Expression;
import org.apache.calcite.linq4j.tree.Expressions;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rex.RexNode;
import org.jspecify.annotations.Nullable;

/**
 * Goes through the pairs of a join, in Calcite's order: for each left row its right rows, and at
 * the end the right rows that found none.
 *
 * <p>The right side runs only once the left has a row, and a failure of the left counts only if the
 * right has one. So which side the planner has put where does not decide whether a query fails.
 *
 * <p>A subclass says which right rows are candidates for a left one.
 */
abstract class JoinCursor implements Cursor {
  private static final Expression NO_ROW = Expressions.constant(0);

  final CompiledJoin join;
  final LoopGenerator loop;
  final Rows left;
  final Rows rightInput;
  final RightSide right;

  /** The next candidate, or 0 if the left row has no more. */
  final Expression candidate;

  private final Level leftLevel;
  private final Expression hasLeft;
  private final Expression isLeftOpen;
  private final Expression isUnmatched;
  private final List<Expr> row = new ArrayList<>();
  private final @Nullable Expr condition;
  private final Supplier<Expression> advance = Suppliers.memoize(this::declareAdvance);

  /** Takes the terms of the condition that are not the subclass's job. */
  JoinCursor(CompiledJoin join, List<RexNode> terms, LoopGenerator loop) {
    JoinRelType type = join.getJoinType();
    this.join = join;
    this.loop = loop;
    this.rightInput = loop.rows(join.getRight());
    this.left = loop.outerRows(join.getLeft(), join.policy());
    this.leftLevel = loop.kept.level(null);
    this.right =
        new RightSide(rightInput, join.getRight().getRowType(), type.generatesNullsOnRight(), loop);
    this.candidate = loop.owner.field("candidate", int.class);
    this.hasLeft = loop.owner.field("hasLeft", boolean.class);
    this.isLeftOpen = loop.owner.field("isLeftOpen", boolean.class);
    this.isUnmatched = loop.owner.field("isUnmatched", boolean.class);
    left.columns()
        .forEach(
            column ->
                row.add(
                    type.generatesNullsOnLeft()
                        ? loop.orNull(column, hasLeft, leftLevel)
                        : column));
    row.addAll(right.columns);
    this.condition = loop.builder.andOrNull(loop.graph.read(terms, row));
    if (condition != null) {
      loop.kept.share(
          List.of(condition),
          Verdict.of(List.of(condition), List.of(), join.policy()),
          right.level);
      loop.kept.keepAcrossRows(List.of(condition), join.policy());
    }
  }

  static Rows rows(CompiledJoin join, LoopGenerator loop) {
    JoinCursor cursor =
        join instanceof CompiledJoin.CompiledHashJoin hash
            ? new HashJoinCursor(hash, loop)
            : new LoopJoinCursor(join, loop);
    return new Rows(
        cursor, cursor.right.level, null, cursor.row.subList(0, join.getRowType().getFieldCount()));
  }

  /** Adds the code that starts the right side afresh. */
  abstract void openRight(Block block);

  /** Adds the code that computes what the join needs of each left row. */
  void readKeys(Block block) {}

  /** Adds the code that sets {@link #candidate} for a new left row. */
  abstract void firstCandidate(Block block);

  /** Returns the test of whether there is a candidate. */
  abstract Expression hasCandidate();

  /**
   * Adds the code that moves {@link #candidate} on, and returns whether the right row at which the
   * join is has the left one's keys.
   */
  abstract Expression takeCandidate(Block block);

  /** Adds the code that finds out whether the right side has a row. */
  abstract Expression hasRight(Block block);

  /** Adds the code that holds the rest of the right side. */
  abstract void holdAll(Block block);

  /**
   * Declares the methods that store right rows. They are written once all that reads those rows has
   * been.
   */
  abstract void declareStorage();

  @Override
  public final Expression open() {
    return loop.owner.later(
        "open",
        void.class,
        List.of(),
        body -> {
          body.assign(candidate, NO_ROW);
          body.assign(isUnmatched, Value.FALSE);
          body.assign(hasLeft, Value.TRUE);
          openRight(body);
          body.assign(isLeftOpen, Value.FALSE);
        });
  }

  @Override
  public final Expression advance() {
    return advance.get();
  }

  private Expression declareAdvance() {
    Cell isMatched = join.getJoinType().generatesNullsOnLeft() ? right.matchFlag() : null;
    Expression method =
        loop.owner.later(
            "advance",
            boolean.class,
            List.of(),
            body -> {
              Expression matches =
                  loop.owner.function("matches", List.of(), block -> loop.test(condition, block));
              Expression start = loop.owner.function("nextLeft", List.of(), this::nextLeft);
              body.loop(
                  hasLeft,
                  each -> {
                    loop.whileRows(
                        right.level,
                        hasCandidate(),
                        each,
                        pair -> tryCandidate(matches, isMatched, pair));
                    if (join.getJoinType().generatesNullsOnRight()
                        || join.getJoinType() == JoinRelType.ANTI) {
                      each.when(
                          isUnmatched,
                          lonely -> {
                            lonely.assign(isUnmatched, Value.FALSE);
                            lonely.assign(right.at, NO_ROW);
                            lonely.increment(right.level.counter());
                            lonely.returns(Value.TRUE);
                          });
                    }
                    each.assign(hasLeft, start);
                  });
              if (isMatched != null) {
                unmatchedRight(isMatched, body);
              }
              body.returns(Value.FALSE);
            });
    declareStorage();
    return method;
  }

  private Expression nextLeft(Block block) {
    Block keys = loop.owner.body();
    readKeys(keys);
    Block found = loop.owner.body();
    found.assign(isUnmatched, Value.TRUE);
    firstCandidate(found);
    Expression start = loop.owner.method("startLeft", void.class, List.of(), found);
    block.increment(leftLevel.counter());
    Expression isFound = block.variable("isFound", boolean.class);
    block.attempt(
        read -> {
          read.when(
              Expressions.not(isLeftOpen),
              first -> {
                first.assign(isLeftOpen, Value.TRUE);
                first.run(left.cursor().open());
              });
          read.when(
              loop.next(left),
              row -> {
                row.run(loop.owner.method("readKeys", void.class, List.of(), keys));
                row.assign(isFound, Value.TRUE);
              });
        },
        failed ->
            join.getJoinType().generatesNullsOnRight() || join.getJoinType() == JoinRelType.ANTI
                ? Value.TRUE
                : hasRight(failed));
    block.when(
        isFound,
        next -> {
          next.run(start);
          next.returns(Value.TRUE);
        });
    block.assign(right.at, NO_ROW);
    if (join.getJoinType().generatesNullsOnLeft()) {
      holdAll(block);
    }
    return Value.FALSE;
  }

  private void tryCandidate(Expression matches, @Nullable Cell isMatched, Block block) {
    block.assign(right.at, candidate);
    block.increment(right.level.counter());

    block.when(
        Expressions.andAlso(takeCandidate(block), matches),
        match -> {
          match.assign(isUnmatched, Value.FALSE);
          if (isMatched != null) {
            isMatched.store(Value.of(Value.TRUE), match);
          }
          if (!join.getJoinType().projectsRight()) {
            match.assign(candidate, NO_ROW);
          }
          if (join.getJoinType() != JoinRelType.ANTI) {
            match.returns(Value.TRUE);
          }
        });
  }

  private void unmatchedRight(Cell isMatched, Block block) {
    block.loop(
        Expressions.lessThan(Expressions.add(right.at, Expressions.constant(1)), right.end),
        each -> {
          each.increment(right.at);
          each.increment(right.level.counter());
          each.when(isMatched.isEmpty(), lonely -> lonely.returns(Value.TRUE));
        });
  }
}
