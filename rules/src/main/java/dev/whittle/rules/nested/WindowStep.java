package dev.whittle.rules.nested;

import dev.whittle.rex.path.FieldPath;
import dev.whittle.rex.path.PathLayout;
import dev.whittle.rex.path.PathSet;
import dev.whittle.rules.leaves.Leaves;
import dev.whittle.rules.leaves.Narrowed;
import dev.whittle.rules.leaves.Origins;
import dev.whittle.rules.leaves.Splitter;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Window;
import org.apache.calcite.rel.logical.LogicalWindow;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/**
 * Takes the leaves below a Window, or below a Project with OVER.
 *
 * <p>A Window names columns and constants by position, and Calcite's versions have no common way to
 * renumber them. So each column keeps its place, and several leaves share theirs as a small ROW.
 */
final class WindowStep implements Step {
  @Override
  public boolean accepts(RelNode rel) {
    return rel instanceof LogicalWindow;
  }

  @Override
  public @Nullable ReaderChain locate(ReaderChain chain) {
    return chain.readers().get(0) instanceof Project project && project.containsOver()
        ? chain.downTo(rel -> true)
        : chain.downTo(this::accepts);
  }

  @Override
  public boolean canBeUndone() {
    return true;
  }

  @Override
  public Narrowed narrow(RelNode rel, PathSet demand, Splitter splitter) {
    if (!(rel instanceof LogicalWindow window)) {
      return splitter.split(rel, demand, column -> null);
    }
    RelNode input = window.getInput();
    RelDataType row = input.getRowType();
    PathSet needed =
        demand
            .union(PathSet.of(columnsRead(window).asList().stream().map(FieldPath::whole).toList()))
            .slice(0, row.getFieldCount());
    PathSet kept = splitter.split(row, needed, column -> obstacle(input, column, needed));
    if (kept == null) {
      return Narrowed.unchanged(window);
    }
    RelNode packed = pack(input, kept);
    RelDataType windowRow =
        rel.getCluster()
            .getTypeFactory()
            .builder()
            .addAll(packed.getRowType().getFieldList())
            .addAll(Util.skip(window.getRowType().getFieldList(), row.getFieldCount()))
            .build();
    RelNode narrow =
        new LogicalWindow(
            window.getCluster(),
            window.getTraitSet(),
            window.getHints(),
            packed,
            window.constants,
            windowRow,
            window.groups);
    int calls = windowRow.getFieldCount() - row.getFieldCount();
    for (int call = 0; call < calls; call++) {
      kept = kept.plusWhole(row.getFieldCount() + call);
    }
    return new Narrowed(unpack(narrow, kept, window.getRowType()), PathLayout.of(kept));
  }

  private static ImmutableBitSet columnsRead(Window window) {
    ImmutableBitSet.Builder columns = ImmutableBitSet.builder();
    for (Window.Group group : window.groups) {
      List<RexNode> expressions = new ArrayList<>(group.aggCalls);
      Stream.of(group.lowerBound.getOffset(), group.upperBound.getOffset())
          .filter(Objects::nonNull)
          .forEach(expressions::add);
      columns.addAll(group.keys).addAll(group.orderKeys.getKeys());
      columns.addAll(RelOptUtil.InputFinder.bits(expressions, null));
    }
    return columns.build();
  }

  private static @Nullable String obstacle(RelNode input, int column, PathSet needed) {
    RelDataType type = input.getRowType().getFieldList().get(column).getType();
    boolean everyField =
        type.isStruct()
            && IntStream.range(0, type.getFieldCount())
                .allMatch(f -> needed.paths().contains(FieldPath.ofFields(column, List.of(f))));
    return everyField ? "is read in full" : Origins.obstacle(input, column);
  }

  private static RelNode pack(RelNode input, PathSet kept) {
    RexBuilder rex = input.getCluster().getRexBuilder();
    RelDataType row = input.getRowType();
    List<RexNode> columns = new ArrayList<>();
    for (RelDataTypeField field : row.getFieldList()) {
      PathSet paths =
          FieldPath.isNested(field.getType())
              ? PathSet.of(kept.in(field.getIndex()))
              : PathSet.of(List.of(FieldPath.whole(field.getIndex())));
      List<RexNode> leaves = Leaves.reads(input, paths.paths());
      columns.add(
          switch (leaves.size()) {
            case 0 -> rex.makeLiteral(false);
            case 1 -> leaves.get(0);
            default ->
                rex.makeCall(
                    RexUtil.createStructType(
                        rex.getTypeFactory(), leaves, Leaves.names(paths.paths(), row), null),
                    SqlStdOperatorTable.ROW,
                    leaves);
          });
    }
    return Leaves.LOGICAL.project(input, columns, row.getFieldNames());
  }

  private static RelNode unpack(RelNode window, PathSet kept, RelDataType wideRow) {
    List<FieldPath> places = new ArrayList<>();
    for (FieldPath path : kept.paths()) {
      List<FieldPath> sharing = kept.in(path.column());
      places.add(
          FieldPath.ofFields(
              path.column(), sharing.size() == 1 ? List.of() : List.of(sharing.indexOf(path))));
    }
    return Leaves.LOGICAL.project(
        window, Leaves.reads(window, places), Leaves.names(kept.paths(), wideRow));
  }
}
