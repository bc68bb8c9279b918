package dev.whittle.rex.path;

import static org.apache.calcite.sql.fun.SqlStdOperatorTable.IS_NOT_TRUE;
import static org.apache.calcite.sql.fun.SqlStdOperatorTable.IS_TRUE;
import static org.apache.calcite.sql.fun.SqlStdOperatorTable.NOT;

import dev.whittle.rex.RexTrees;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexFieldAccess;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.sql.SqlKind;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;

/** Which column of a narrow row holds which path of the wide row that it replaces. */
@API(status = API.Status.INTERNAL)
public final class PathLayout {
  private final NavigableMap<FieldPath, Integer> columns;

  private PathLayout(NavigableMap<FieldPath, Integer> columns) {
    this.columns = columns;
  }

  /** Returns the layout that gives each path a column, in row order. */
  public static PathLayout of(PathSet paths) {
    return of(paths.paths());
  }

  /** Returns the layout that gives each path a column, in the order given. */
  public static PathLayout of(List<FieldPath> paths) {
    NavigableMap<FieldPath, Integer> columns = new TreeMap<>();
    for (FieldPath path : paths) {
      columns.put(path, columns.size());
    }
    return new PathLayout(columns);
  }

  /**
   * Returns the layout of two rows side by side.
   *
   * @param wideCount the number of columns in this layout's wide row
   * @param narrowCount the number of columns in this layout's narrow row
   */
  public PathLayout beside(PathLayout right, int wideCount, int narrowCount) {
    NavigableMap<FieldPath, Integer> both = new TreeMap<>(columns);
    right.columns.forEach((path, column) -> both.put(path.shift(wideCount), column + narrowCount));
    return new PathLayout(both);
  }

  /** Returns where a column that was kept whole has gone. */
  public int columnOf(int wideColumn) {
    return columnOf(FieldPath.whole(wideColumn));
  }

  /** Returns the column that holds a path, or a value around it. */
  public int columnOf(FieldPath path) {
    return holderOf(path).getValue();
  }

  /** Turns an expression over the wide row into one of the same type over the narrow row. */
  public RexNode rewrite(RexNode expression, RexBuilder rex, RelDataType narrowRow) {
    return expression.accept(new Rewriter(rex, narrowRow));
  }

  private Map.Entry<FieldPath, Integer> holderOf(FieldPath path) {
    Map.Entry<FieldPath, Integer> holder = columns.floorEntry(path);
    if (holder == null || !holder.getKey().covers(path)) {
      throw new IllegalArgumentException("no column holds " + path + " in " + columns);
    }
    return holder;
  }

  /** Points each read at the column that holds it. */
  private final class Rewriter extends RexShuttle {
    private final RexBuilder rex;
    private final RelDataType narrowRow;

    Rewriter(RexBuilder rex, RelDataType narrowRow) {
      this.rex = rex;
      this.narrowRow = narrowRow;
    }

    @Override
    public RexNode visitInputRef(RexInputRef ref) {
      return new RexInputRef(columnOf(ref.getIndex()), ref.getType());
    }

    @Override
    public RexNode visitFieldAccess(RexFieldAccess access) {
      RexNode leaf = fromLeaf(access);
      return leaf != null ? leaf : super.visitFieldAccess(access);
    }

    @Override
    public RexNode visitCall(RexCall call) {
      RexNode leaf = fromLeaf(call);
      return leaf != null ? leaf : super.visitCall(call);
    }

    /** Returns null unless the node reads a path in a value that has been taken apart. */
    private @Nullable RexNode fromLeaf(RexNode node) {
      FieldPath path = FieldPath.readBy(node);
      if (path == null) {
        return null;
      }
      Map.Entry<FieldPath, Integer> holder = holderOf(path);
      List<Hop> taken = holder.getKey().hops();
      if (taken.isEmpty() || (path.isPresence() && !holder.getKey().isPresence())) {
        return null;
      }
      RexNode leaf =
          new FieldPath(holder.getValue(), path.hops().subList(taken.size(), path.hops().size()))
              .toRex(rex, narrowRow);
      if (path.isPresence()) {
        return nullTest(node.getKind(), leaf);
      }
      return leaf.getType().equals(node.getType())
          ? leaf
          : RexTrees.cast(node.getType(), leaf, rex);
    }

    private RexNode nullTest(SqlKind kind, RexNode present) {
      if (present.getType().isNullable()) {
        return rex.makeCall(kind == SqlKind.IS_NULL ? IS_NOT_TRUE : IS_TRUE, present);
      }
      return kind == SqlKind.IS_NULL ? rex.makeCall(NOT, present) : present;
    }
  }

  /** As {@link #columnOf(int)}, but returns -1 for a column that has gone or been taken apart. */
  public int find(int wideColumn) {
    return columns.getOrDefault(FieldPath.whole(wideColumn), -1);
  }
}
