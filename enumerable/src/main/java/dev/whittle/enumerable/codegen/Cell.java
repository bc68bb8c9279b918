package dev.whittle.enumerable.codegen;

import org.apache.calcite.linq4j.tree.Expression;
import org.apache.calcite.linq4j.tree.Expressions;

/** Where generated code keeps a value once it has computed it, and for how long. */
public interface Cell {
  /** Returns the test of whether the value is yet to be computed. */
  Expression isEmpty();

  /** Adds the code that fills the cell. It is called before {@link #load}. */
  void store(Value value, Block block);

  Value load(Block block);

  /** Returns a cell whose value holds for as long as {@code counter} stays the same. */
  static Cell until(Expression counter, GeneratedClass owner) {
    Expression filledAt = owner.field("filledAt", long.class);
    // No stamp is 0, so a new cell is empty, and nothing is ever cleared.
    Expression stamp = Expressions.add(counter, Expressions.constant(1L));
    return new Cell() {
      private Value kept = new Value(Value.NULL, Value.TRUE);

      @Override
      public Expression isEmpty() {
        return Expressions.notEqual(filledAt, stamp);
      }

      @Override
      public void store(Value value, Block block) {
        kept = Value.of(owner.field("kept", value.java().type));
        block.assign(kept.java(), value.java());
        if (value.hasNullFlag()) {
          kept = new Value(kept.java(), owner.field("keptIsNull", boolean.class));
          block.assign(kept.isNull(), value.isNull());
        }
        block.assign(filledAt, stamp);
      }

      @Override
      public Value load(Block block) {
        Expression java = block.let("value", kept.java());
        return kept.hasNullFlag()
            ? new Value(java, block.let("isNull", kept.isNull()))
            : Value.of(java);
      }
    };
  }
}
