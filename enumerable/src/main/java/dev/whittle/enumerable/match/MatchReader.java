package dev.whittle.enumerable.match;

import static java.util.Objects.requireNonNull;

import dev.whittle.enumerable.codegen.Block;
import dev.whittle.enumerable.codegen.Cell;
import dev.whittle.enumerable.codegen.HeldColumns;
import dev.whittle.enumerable.codegen.OutputRow;
import dev.whittle.enumerable.codegen.RowReader;
import dev.whittle.enumerable.codegen.Value;
import dev.whittle.enumerable.match.nfa.History;
import dev.whittle.enumerable.match.runtime.MatchEnumerator;
import dev.whittle.rex.Expr;
import dev.whittle.rules.match.Position;
import dev.whittle.rules.match.Read;
import java.util.List;
import org.apache.calcite.adapter.enumerable.PhysType;
import org.apache.calcite.linq4j.tree.BlockStatement;
import org.apache.calcite.linq4j.tree.Expression;
import org.apache.calcite.linq4j.tree.Expressions;
import org.apache.calcite.linq4j.tree.ParameterExpression;
import org.apache.calcite.rex.RexInputRef;
import org.jspecify.annotations.Nullable;

/** Writes the code of each {@link Read}, as calls of the {@link MatchEnumerator} around it. */
final class MatchReader implements RowReader {
  private static final Expression SELF = Expressions.parameter(MatchEnumerator.class, "this");

  private final MatchGenerator.Context context;
  private final @Nullable TallyGenerator tallies;
  private final boolean hasCurrentRow;
  private final ParameterExpression current;

  /**
   * Creates a reader.
   *
   * @param tallies null inside an aggregate
   * @param hasCurrentRow false for measures, as a match may be empty
   */
  MatchReader(
      MatchGenerator.Context context, @Nullable TallyGenerator tallies, boolean hasCurrentRow) {
    this.context = context;
    this.tallies = tallies;
    this.hasCurrentRow = hasCurrentRow;
    this.current = context.owner().parameter("current", int.class);
  }

  static Expression call(String method, Expression... arguments) {
    return Expressions.call(SELF, method, arguments);
  }

  ParameterExpression current() {
    return current;
  }

  @Override
  public List<ParameterExpression> parameters() {
    return List.of(current);
  }

  @Override
  public Value read(Expr leaf, Block block) {
    Read read = context.expressions().read(leaf);
    if (read instanceof Read.Column column) {
      return hasCurrentRow && column.reach() == Read.Reach.CURRENT_ROW
          ? column(current, column.index(), block)
          : columnOrNull(block.let("row", row(column.at())), column.index(), block);
    }
    if (read instanceof Read.Aggregation aggregation) {
      return requireNonNull(tallies).result(leaf, upTo(aggregation.isFinal()), block);
    }
    Expression java;
    if (read instanceof Read.Exists exists) {
      java = exists(row(exists.at()));
    } else if (read instanceof Read.Classifier classifier) {
      java = call("classifier", row(classifier.at()));
    } else {
      java = call("matchNumber");
    }
    return Value.of(block.let("value", java));
  }

  /**
   * A call on one row is kept for that row, whatever leads to it. A missing row has the place
   * before the first.
   */
  @Override
  public @Nullable Cell cell(Expr expr) {
    MatchExpressions expressions = context.expressions();
    if (!expressions.outlivesRow(expr, context.policy())) {
      return null;
    }
    Position at = context.policy().canHold(expr.type()) ? expressions.rowOf(expr) : null;
    return at == null
        ? Cell.until(call("matchesSoFar"), context.owner())
        : context
            .cells()
            .computeIfAbsent(expressions.onAnyRow(expr), key -> context.held().cells(expr.type()))
            .apply(Expressions.subtract(row(at), Expressions.constant(History.NO_ROW)));
  }

  /** Reads a column of a row that exists. */
  Value column(Expression row, int index, Block block) {
    HeldColumns.Column copy = context.numbers().get(index);
    return copy == null ? field(row, index, block) : copy.load(row, block);
  }

  /** As {@link #column}, from the row itself. */
  Value field(Expression row, int index, Block block) {
    block.grow(1);
    PhysType input = context.input();
    Expression typed = typed(row, block);
    return context
        .translator()
        .leaf(
            RexInputRef.of(index, input.getRowType()),
            (builder, field, storageType) -> input.fieldReference(typed, field, storageType),
            block);
  }

  /** Returns a column as the object that the input holds. */
  Expression unconverted(Expression row, int index, Block block) {
    return Expressions.box(context.input().fieldReference(typed(row, block), index, Object.class));
  }

  private Expression typed(Expression row, Block block) {
    return block.let("fields", OutputRow.typed(call("row", row), context.input().getJavaRowType()));
  }

  private Value columnOrNull(Expression row, int index, Block block) {
    block.grow(2);
    ParameterExpression isNull = block.variable("isNull", boolean.class, Value.TRUE);
    ParameterExpression[] result = new ParameterExpression[1];
    BlockStatement read =
        block.nested(
            inner -> {
              Value value = column(row, index, inner);
              result[0] = block.variable("column", value.java().type);
              inner.assign(result[0], value.java());
              inner.assign(isNull, value.isNull());
            });
    block.add(Expressions.ifThen(exists(row), read));
    return new Value(block.let("value", result[0]), block.let("isNull", isNull));
  }

  private static Expression exists(Expression row) {
    return Expressions.notEqual(row, Expressions.constant(History.NO_ROW));
  }

  private Expression upTo(boolean isFinal) {
    return isFinal ? call("lastOfMatch") : current;
  }

  private Expression row(Position at) {
    Expression row = upTo(at.isFinal());
    if (!at.variable().equals(Position.ANY) || at.first() || at.skip() > 0) {
      Expression set = call("set", Expressions.constant(context.spec().set(at.variable(), false)));
      row =
          Expressions.call(
              set, at.first() ? "first" : "last", Expressions.constant(at.skip()), row);
    }
    return at.shift() == 0 ? row : call("shift", row, Expressions.constant(at.shift()));
  }
}
