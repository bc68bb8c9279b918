package dev.whittle.rules.nested;

import dev.whittle.rex.path.FieldPath;
import dev.whittle.rex.path.Hop;
import dev.whittle.rex.path.PathLayout;
import dev.whittle.rex.path.PathSet;
import dev.whittle.rules.leaves.Leaves;
import dev.whittle.rules.leaves.Narrowed;
import dev.whittle.rules.leaves.Splitter;
import dev.whittle.rules.scan.NestedTable;
import dev.whittle.rules.walk.Plans;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Correlate;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.core.Uncollect;
import org.apache.calcite.rel.core.Window;
import org.apache.calcite.rel.logical.LogicalCorrelate;
import org.apache.calcite.rel.logical.LogicalProject;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/**
 * Makes a correlated UNNEST ask for only the fields that are read of each element. That request is
 * a path like any other, and the other steps take it down the left side.
 */
final class UnnestStep implements Step {
  /**
   * The right side of a Correlate that unnests one array of structs.
   *
   * @param columns the column of {@code uncollect} that each column of the right side is
   * @param array the Project that gives the array
   */
  private record Unnest(List<Integer> columns, Uncollect uncollect, Project array) {
    static @Nullable Unnest of(RelNode right) {
      RelNode rel = Plans.stripped(right);
      List<Integer> columns = ImmutableBitSet.range(rel.getRowType().getFieldCount()).asList();
      if (rel instanceof LogicalProject names
          && names.getProjects().stream().allMatch(RexInputRef.class::isInstance)) {
        columns = names.getProjects().stream().map(e -> ((RexInputRef) e).getIndex()).toList();
        rel = Plans.stripped(names.getInput());
      }
      if (!(rel instanceof Uncollect uncollect)
          || !(Plans.stripped(uncollect.getInput()) instanceof LogicalProject array)
          || array.getProjects().size() != 1) {
        return null;
      }
      Unnest unnest = new Unnest(columns, uncollect, array);
      RelDataType type = array.getProjects().get(0).getType();
      RelDataType element = type.getComponentType();
      return type.getSqlTypeName() == SqlTypeName.ARRAY
              && element != null
              && element.isStruct()
              && element.getFieldCount() == unnest.fieldCount()
          ? unnest
          : null;
    }

    int fieldCount() {
      return uncollect.getRowType().getFieldCount() - (uncollect.withOrdinality ? 1 : 0);
    }
  }

  @Override
  public boolean accepts(RelNode rel) {
    return rel instanceof LogicalCorrelate correlate && Unnest.of(correlate.getRight()) != null;
  }

  @Override
  public Narrowed narrow(RelNode rel, PathSet demand, Splitter splitter) {
    Correlate correlate = (Correlate) rel;
    Unnest unnest = Unnest.of(correlate.getRight());
    List<FieldPath> reads = CorrelateStep.reads(correlate);
    if (unnest == null || reads == null || reads.size() != 1) {
      return Narrowed.unchanged(rel);
    }
    RelDataType leftRow = correlate.getLeft().getRowType();
    int leftCount = leftRow.getFieldCount();
    List<Integer> read =
        IntStream.range(0, unnest.columns().size())
            .filter(column -> !demand.in(leftCount + column).isEmpty())
            .boxed()
            .toList();
    ImmutableBitSet used =
        ImmutableBitSet.of(read.stream().map(unnest.columns()::get).toList())
            .intersect(ImmutableBitSet.range(unnest.fieldCount()));
    // An element needs a field to be counted by.
    ImmutableBitSet fields = used.isEmpty() ? ImmutableBitSet.range(1) : used;
    FieldPath array = reads.get(0);
    String obstacle = obstacle(correlate, unnest, fields, array, demand);
    if (obstacle != null) {
      splitter.decline(() -> array.describe(leftRow) + " " + obstacle);
      return Narrowed.unchanged(rel);
    }
    Hop pick = new Hop.Pick(fields);
    splitter.save(leftRow, array, List.of(array.plus(List.of(pick))));

    RexNode picked =
        pick.from(unnest.array().getProjects().get(0), rel.getCluster().getRexBuilder());
    Uncollect old = unnest.uncollect();
    RelNode elements =
        old.copy(
            old.getTraitSet(),
            Leaves.LOGICAL.project(
                unnest.array().getInput(),
                List.of(picked),
                unnest.array().getRowType().getFieldNames()));
    List<FieldPath> kept = read.stream().map(FieldPath::whole).toList();
    List<FieldPath> places =
        read.stream()
            .map(unnest.columns()::get)
            .map(column -> FieldPath.whole(fields.get(0, column).cardinality()))
            .toList();
    RelNode right =
        Leaves.LOGICAL.project(
            elements,
            Leaves.reads(elements, places),
            Leaves.names(kept, correlate.getRight().getRowType()));
    return new Narrowed(
        correlate.copy(correlate.getTraitSet(), List.of(correlate.getLeft(), right)),
        Narrowed.unchanged(correlate.getLeft())
            .beside(new Narrowed(right, PathLayout.of(kept)), leftCount));
  }

  private static @Nullable String obstacle(
      Correlate correlate, Unnest unnest, ImmutableBitSet fields, FieldPath array, PathSet demand) {
    if (fields.cardinality() == unnest.fieldCount()) {
      return "is read in full";
    }
    if (!Correlation.isRead(correlate, unnest.array().getProjects().get(0))) {
      return "is the operand of a call";
    }
    if (demand.paths().stream().anyMatch(path -> path.covers(array))) {
      return "is used whole";
    }
    return Plans.operators(correlate.getLeft()).anyMatch(UnnestStep::gains)
        ? null
        : "is held by no operator, so a copy would not pay";
  }

  /** Returns whether an operator holds rows, or is a scan that can leave fields unread. */
  private static boolean gains(RelNode rel) {
    return rel instanceof Join
        || rel instanceof Sort
        || rel instanceof Window
        || (rel instanceof TableScan scan && scan.getTable().unwrap(NestedTable.class) != null)
        || (rel instanceof Project project && project.containsOver());
  }
}
