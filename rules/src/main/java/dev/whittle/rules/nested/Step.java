package dev.whittle.rules.nested;

import dev.whittle.rex.path.PathSet;
import dev.whittle.rules.leaves.Narrowed;
import dev.whittle.rules.leaves.Splitter;
import org.apache.calcite.rel.RelNode;
import org.jspecify.annotations.Nullable;

/** How leaves go below one kind of operator. */
interface Step {
  /** Returns whether {@code rel} is of this step's kind. */
  boolean accepts(RelNode rel);

  /** Returns the part of a chain whose source this step narrows, or null if there is none. */
  default @Nullable ReaderChain locate(ReaderChain chain) {
    return chain.downTo(this::accepts);
  }

  /** Returns whether one of Calcite's rules does the opposite of this step. */
  default boolean canBeUndone() {
    return false;
  }

  /**
   * Rebuilds {@code rel} to give at least {@code demand}, a part of its row. The result is used
   * only if {@code splitter} has taken some value apart.
   */
  Narrowed narrow(RelNode rel, PathSet demand, Splitter splitter);
}
