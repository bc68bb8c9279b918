package dev.whittle.enumerable.operator;

import dev.whittle.enumerable.codegen.Block;
import dev.whittle.enumerable.codegen.Value;
import dev.whittle.rex.Expr;
import dev.whittle.rex.Mutation;
import java.util.List;
import org.apache.calcite.linq4j.tree.Expression;
import org.apache.calcite.linq4j.tree.Expressions;
import org.apache.calcite.rel.core.Aggregate;

/**
 * An Aggregate without calls, as a filter that passes the first row of each key. So under another
 * Aggregate, only a set of the keys is held.
 */
final class DistinctCursor implements Cursor {
  private static final Expression SEEN = Expressions.field(null, Boolean.class, "TRUE");

  private final LoopGenerator loop;
  private final Rows input;
  private final List<Expr> keys;
  private final GroupTable table;

  private DistinctCursor(LoopGenerator loop, Rows input, List<Expr> keys) {
    this.loop = loop;
    this.input = input;
    this.keys = keys;
    this.table = GroupTable.of(loop, keys);
  }

  /** The branches of an Expand are better off with a table each. */
  static boolean canRun(Aggregate aggregate) {
    return aggregate.getAggCallList().isEmpty()
        && aggregate.getGroupCount() > 0
        && Aggregate.isSimple(aggregate)
        && !(aggregate.getInput() instanceof CompiledExpand)
        && aggregate.getRowType().getFieldList().stream()
            .noneMatch(key -> Mutation.isMutable(key.getType()));
  }

  static Rows rows(Aggregate aggregate, LoopGenerator loop) {
    Rows input = loop.rows(aggregate.getInput());
    List<Expr> keys = aggregate.getGroupSet().asList().stream().map(input.columns()::get).toList();
    keys.stream().filter(Expr::isComputed).forEach(key -> loop.kept.keep(key, input.level()));
    return new Rows(new DistinctCursor(loop, input, keys), input.level(), null, keys);
  }

  @Override
  public Expression open() {
    Block body = loop.owner.body();
    table.start(body);
    body.run(input.cursor().open());
    return loop.owner.method("open", void.class, List.of(), body);
  }

  @Override
  public Expression advance() {
    Expression isNew = loop.owner.function("isNew", List.of(), this::isNew);
    return loop.owner.function(
        "nextDistinct",
        List.of(),
        body -> {
          body.loop(loop.next(input), row -> row.when(isNew, first -> first.returns(Value.TRUE)));
          return Value.FALSE;
        });
  }

  private Expression isNew(Block block) {
    Expression isNew = block.variable("isNew", boolean.class);
    table.createIfNew(
        keys.stream().map(key -> loop.compiler().value(key, block)).toList(),
        block,
        missing -> {
          missing.assign(isNew, Value.TRUE);
          return SEEN;
        });
    return isNew;
  }
}
