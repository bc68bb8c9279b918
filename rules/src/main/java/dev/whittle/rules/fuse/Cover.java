package dev.whittle.rules.fuse;

import dev.whittle.rex.Expr;
import dev.whittle.rex.ExprGraph;
import dev.whittle.rules.reuse.Layer;
import java.util.List;
import java.util.Set;
import org.apache.calcite.rel.RelNode;

/**
 * One plan that has the rows of several others.
 *
 * @param inputs the values of its columns
 * @param views how each of the others is had back
 * @param known tests that each of its rows has passed
 */
record Cover(RelNode rel, List<Expr> inputs, List<View> views, Set<Expr> known) {
  /**
   * The rows of one plan within a cover.
   *
   * @param filter the terms that pick its rows, in the order in which they may run
   * @param columns they may run only on those rows
   */
  record View(List<Expr> filter, List<Expr> columns) {
    /** Returns the view of an operator, given that this is the view of its {@link Twins#core}. */
    View under(RelNode top, ExprGraph graph) {
      if (!Twins.isOpen(top)) {
        return this;
      }
      View below = under(top.getInput(0), graph);
      Layer layer = Layer.read(graph, top, below.columns);
      return new View(Expr.concat(below.filter, layer.conjuncts()), layer.projects());
    }

    List<Expr> roots() {
      return Expr.concat(filter, columns);
    }
  }

  Cover(RelNode rel, List<Expr> inputs) {
    this(rel, inputs, List.of(), Set.of());
  }

  Cover with(List<View> others) {
    return new Cover(rel, inputs, others, known);
  }

  /** Returns whether each plan has all the rows. */
  boolean isUnfiltered() {
    return views.stream().allMatch(view -> view.filter.isEmpty());
  }
}
