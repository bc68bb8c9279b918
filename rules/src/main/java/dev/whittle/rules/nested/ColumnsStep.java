package dev.whittle.rules.nested;

import static java.util.Objects.requireNonNull;

import dev.whittle.rex.Stability;
import dev.whittle.rex.path.FieldPath;
import dev.whittle.rex.path.PathSet;
import dev.whittle.rules.leaves.Narrowed;
import dev.whittle.rules.leaves.Origins;
import dev.whittle.rules.leaves.Splitter;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rex.RexNode;
import org.jspecify.annotations.Nullable;

/**
 * Makes an operator that computes its columns give leaves in place of the values that it hands on
 * or builds. An Expand has several lists of columns, and a Project has one.
 */
abstract class ColumnsStep implements Step {
  /** Returns each list of columns, as expressions over the input. */
  abstract List<List<RexNode>> branches(RelNode rel);

  /** Returns the parts of the row that stay, read or not. */
  abstract PathSet fixed(RelNode rel);

  /** Rebuilds {@code rel} with new branches, which give {@code kept}. */
  abstract Narrowed rebuild(RelNode rel, List<List<RexNode>> branches, PathSet kept);

  @Override
  public final Narrowed narrow(RelNode rel, PathSet demand, Splitter splitter) {
    RelNode input = rel.getInput(0);
    List<List<RexNode>> branches = branches(rel);
    PathSet wanted =
        splitter.split(rel.getRowType(), demand, column -> obstacle(branches, column, input));
    if (wanted == null) {
      return Narrowed.unchanged(rel);
    }
    List<FieldPath> paths = new ArrayList<>(wanted.union(fixed(rel)).paths());
    for (List<RexNode> columns : branches) {
      paths.replaceAll(path -> path.isWhole() ? path : reach(columns, path, input));
      for (int column = 0; column < columns.size(); column++) {
        paths.addAll(calls(columns.get(column), column, input));
      }
    }
    PathSet kept = PathSet.of(paths);
    return rebuild(rel, branches.stream().map(b -> give(b, kept, input)).toList(), kept);
  }

  private static @Nullable String obstacle(
      List<List<RexNode>> branches, int column, RelNode input) {
    for (List<RexNode> columns : branches) {
      RexNode value = columns.get(column);
      if (!Parts.comesApart(value, input)) {
        FieldPath path = FieldPath.of(value);
        String deeper = path == null ? null : Origins.obstacle(input, path.column());
        return deeper != null ? deeper : "is computed";
      }
    }
    return null;
  }

  /** Cuts a path short where it meets a call, which each leaf would otherwise run again. */
  private static FieldPath reach(List<RexNode> columns, FieldPath path, RelNode input) {
    return Parts.of(columns.get(path.column()), path.hops(), input) != null
        ? path
        : reach(columns, path.prefix(path.hops().size() - 1), input);
  }

  /**
   * A computed column stays, read or not, and so does each field of a ROW with a non-deterministic
   * call.
   */
  private static List<FieldPath> calls(RexNode value, int column, RelNode input) {
    if (!FieldPath.isNested(value.getType()) || !Parts.comesApart(value, input)) {
      return FieldPath.of(value) == null ? List.of(FieldPath.whole(column)) : List.of();
    }
    if (Stability.of(value) == Stability.STABLE) {
      return List.of();
    }
    return value.getType().getFieldList().stream()
        .map(field -> FieldPath.ofFields(column, List.of(field.getIndex())))
        .toList();
  }

  private static List<RexNode> give(List<RexNode> columns, PathSet kept, RelNode input) {
    return kept.slice(0, columns.size()).paths().stream()
        .map(path -> requireNonNull(Parts.of(columns.get(path.column()), path.hops(), input)))
        .toList();
  }
}
