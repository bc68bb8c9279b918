package dev.whittle.enumerable.operator;

import org.apache.calcite.linq4j.tree.Expression;

/**
 * The code that goes through the rows of one input of a {@link LoopGenerator}. Its place is in
 * fields, so any method can read the current row.
 */
interface Cursor {
  /** Returns a call that goes to before the first row, also to start again. */
  Expression open();

  /** Returns a call that moves to the next row, and says whether there is one. */
  Expression advance();
}
