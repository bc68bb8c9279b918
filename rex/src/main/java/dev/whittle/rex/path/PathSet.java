package dev.whittle.rex.path;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSortedSet;
import com.google.common.collect.Iterables;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexFieldAccess;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apiguardian.api.API;

/**
 * The parts of a row that are needed. A path absorbs the paths under it, so no value is in the set
 * twice.
 */
@API(status = API.Status.INTERNAL)
public final class PathSet {
  private final ImmutableList<FieldPath> paths;

  private PathSet(ImmutableList<FieldPath> paths) {
    this.paths = paths;
  }

  public static PathSet of(Iterable<FieldPath> paths) {
    List<FieldPath> outermost = new ArrayList<>();
    for (FieldPath path : ImmutableSortedSet.copyOf(paths)) {
      if (outermost.isEmpty() || !outermost.get(outermost.size() - 1).covers(path)) {
        outermost.add(path);
      }
    }
    return new PathSet(ImmutableList.copyOf(outermost));
  }

  /** Returns every column of a row, whole. */
  public static PathSet all(RelDataType row) {
    return of(IntStream.range(0, row.getFieldCount()).mapToObj(FieldPath::whole).toList());
  }

  /**
   * Returns what some expressions read of a row.
   *
   * <p>A field access that is typed NOT NULL and yet can give NULL counts as a read of its whole
   * column. No column could stand in for it: a nullable one would change the type, and a NOT NULL
   * one would lose the NULL.
   */
  public static PathSet readBy(List<? extends RexNode> expressions, RelDataType row) {
    Collector collector = new Collector(row);
    expressions.forEach(expression -> expression.accept(collector));
    return of(collector.paths);
  }

  /** Returns the paths in row order. */
  public List<FieldPath> paths() {
    return paths;
  }

  /** Returns the paths that start at a column. */
  public List<FieldPath> in(int column) {
    return paths.stream().filter(path -> path.column() == column).toList();
  }

  public boolean hasWhole(int column) {
    return paths.contains(FieldPath.whole(column));
  }

  public PathSet plusWhole(int column) {
    return of(Iterables.concat(paths, List.of(FieldPath.whole(column))));
  }

  public PathSet union(PathSet other) {
    return of(Iterables.concat(paths, other.paths));
  }

  /** Returns the paths in {@code count} columns from {@code first}, which becomes column 0. */
  public PathSet slice(int first, int count) {
    return of(
        paths.stream()
            .filter(path -> path.column() >= first && path.column() < first + count)
            .map(path -> path.shift(-first))
            .toList());
  }

  /** A shuttle, not a visitor, so that it reaches just the nodes that a rewrite will reach. */
  private static final class Collector extends RexShuttle {
    private final RelDataType row;
    private final List<FieldPath> paths = new ArrayList<>();

    Collector(RelDataType row) {
      this.row = row;
    }

    @Override
    public RexNode visitInputRef(RexInputRef ref) {
      paths.add(FieldPath.whole(ref.getIndex()));
      return ref;
    }

    @Override
    public RexNode visitFieldAccess(RexFieldAccess access) {
      return collect(access) ? access : super.visitFieldAccess(access);
    }

    @Override
    public RexNode visitCall(RexCall call) {
      return collect(call) ? call : super.visitCall(call);
    }

    private boolean collect(RexNode node) {
      FieldPath path = FieldPath.readBy(node);
      if (path == null) {
        return false;
      }
      paths.add(path.hidesNull(node, row) ? FieldPath.whole(path.column()) : path);
      return true;
    }
  }
}
