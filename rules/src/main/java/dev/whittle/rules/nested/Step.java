package dev.whittle.rules.nested;

import dev.whittle.rex.path.PathSet;
import java.util.List;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rex.RexNode;

/** How leaves go below one kind of operator. */
interface Step {
  /** Returns whether {@code rel} is of this step's kind. */
  boolean accepts(RelNode rel);

  /** Returns the expressions that {@code rel} itself evaluates. */
  List<RexNode> expressions(RelNode rel);

  /**
   * Rebuilds {@code rel} to give at least {@code demand}, a part of its row. The result is used
   * only if {@code splitter} has taken some struct apart.
   */
  Narrowed narrow(RelNode rel, PathSet demand, Splitter splitter);
}
