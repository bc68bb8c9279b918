package dev.whittle.rules.expand;

import dev.whittle.rex.Expr;
import dev.whittle.rex.ExprGraph;
import dev.whittle.rex.ReusePolicy;
import dev.whittle.rex.RexWriter;
import dev.whittle.rules.reuse.Layer;
import dev.whittle.rules.walk.Plans;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.util.ImmutableBitSet;

/**
 * The layer below an Expand, opened up so that a rule can choose anew what is computed below the
 * Expand and what in its branches.
 *
 * @param like the operator that the layer was read from
 */
record ExpandInput(Layer layer, RelNode like) {
  /** A new input, and the branches written over it. */
  record Split(RelNode input, List<Expand.Branch> branches) {}

  /** Opens the input of {@code parent}, if it is a layer whose columns may be inlined. */
  static ExpandInput of(ExprGraph graph, RelNode parent, ReusePolicy policy) {
    RelNode input = parent.getInput(0);
    RelNode rel = Plans.stripped(input);
    if (Layer.isOurs(rel)) {
      Layer alone = Layer.read(new ExprGraph(), rel);
      if (!alone.isPinned()
          && !alone.namesUnstableValue(policy)
          && alone.depth() < ExprGraph.MAX_DEPTH / 2) {
        return new ExpandInput(Layer.read(graph, rel), rel);
      }
    }
    return new ExpandInput(Layer.identity(graph, input), parent);
  }

  /** Computes {@code below} in the layer, and the rest of {@code branches} above it. */
  Split split(Set<Expr> below, List<List<Expr>> branches, List<ImmutableBitSet> gates) {
    Set<Expr> read =
        Expr.postOrder(branches.stream().flatMap(List::stream).toList(), below::contains);
    List<Expr> kept = new ArrayList<>(layer.inputs());
    List<Expr> computed = read.stream().filter(below::contains).toList();
    if (!computed.isEmpty() || layer.condition() != null) {
      kept.retainAll(read);
      kept.addAll(computed);
    }
    if (kept.isEmpty()) {
      kept.addAll(layer.inputs());
    }
    RexWriter writer = RexWriter.over(kept);
    List<Expand.Branch> written = new ArrayList<>();
    for (int i = 0; i < branches.size(); i++) {
      written.add(new Expand.Branch(writer.write(branches.get(i)), gates.get(i)));
    }
    return new Split(layer.keeping(kept, like), written);
  }
}
