package dev.whittle.rules.nested;

import dev.whittle.rex.path.FieldPath;
import dev.whittle.rex.path.PathSet;
import dev.whittle.rules.leaves.Narrowed;
import dev.whittle.rules.leaves.Splitter;
import java.util.List;
import java.util.Set;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Correlate;
import org.apache.calcite.rel.core.CorrelationId;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/**
 * Takes the leaves on each side of a Correlate, those that the right reads of the left included.
 */
final class CorrelateStep implements Step {
  private static final Set<JoinRelType> KNOWN_TYPES =
      Set.of(JoinRelType.INNER, JoinRelType.LEFT, JoinRelType.SEMI, JoinRelType.ANTI);

  @Override
  public boolean accepts(RelNode rel) {
    return rel instanceof Correlate correlate && KNOWN_TYPES.contains(correlate.getJoinType());
  }

  @Override
  public Narrowed narrow(RelNode rel, PathSet demand, Splitter splitter) {
    Correlate correlate = (Correlate) rel;
    List<FieldPath> reads = reads(correlate);
    if (reads == null) {
      splitter.decline(() -> Correlation.OBSTACLE);
      return Narrowed.unchanged(rel);
    }
    int leftCount = correlate.getLeft().getRowType().getFieldCount();
    PathSet neededLeft = demand.slice(0, leftCount).union(PathSet.of(reads));
    PathSet neededRight =
        demand.slice(leftCount, correlate.getRight().getRowType().getFieldCount());
    Narrowed left = splitter.split(correlate.getLeft(), neededLeft, column -> null);
    Narrowed right = splitter.split(correlate.getRight(), neededRight, column -> null);
    if (!splitter.hasSplit()) {
      return Narrowed.unchanged(rel);
    }
    return new Narrowed(
        rebuild(correlate, correlate.getCorrelationId(), left, right.rel(), reads),
        left.beside(right, leftCount));
  }

  /** Returns what the right side reads of the left, or null if some of it is out of sight. */
  static @Nullable List<FieldPath> reads(Correlate correlate) {
    List<FieldPath> reads = Correlation.reads(correlate, List.of());
    return reads != null && columns(reads).contains(correlate.getRequiredColumns()) ? reads : null;
  }

  /** Rebuilds a Correlate on a new left side, whose row goes by the variable {@code id}. */
  static Correlate rebuild(
      Correlate correlate, CorrelationId id, Narrowed left, RelNode right, List<FieldPath> reads) {
    return correlate.copy(
        correlate.getConvention() == Convention.NONE
            ? correlate.getTraitSet()
            : left.traitsFor(correlate),
        left.rel(),
        Correlation.rewriter(correlate, left, old -> id).visit(right),
        id,
        ImmutableBitSet.of(reads.stream().map(left.layout()::columnOf).toList()),
        correlate.getJoinType());
  }

  private static ImmutableBitSet columns(List<FieldPath> paths) {
    return ImmutableBitSet.of(paths.stream().map(FieldPath::column).toList());
  }
}
