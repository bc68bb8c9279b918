package dev.whittle.enumerable.operator;

import dev.whittle.rules.scan.BatchTable;
import dev.whittle.rules.scan.NarrowedTable;
import org.apache.calcite.adapter.enumerable.EnumerableInterpreter;
import org.apache.calcite.adapter.enumerable.EnumerableRel;
import org.apache.calcite.adapter.enumerable.EnumerableRelImplementor;
import org.apache.calcite.adapter.enumerable.EnumerableTableScan;
import org.apache.calcite.interpreter.Bindables;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.TableScan;

/** Scans a {@link BatchTable}, in the loop of the operator above it. */
public final class CompiledTableScan extends TableScan implements EnumerableRel {
  private CompiledTableScan(RelNode like, TableScan scan) {
    super(like.getCluster(), like.getTraitSet(), scan.getHints(), scan.getTable());
  }

  /** Returns {@code rel} itself unless it is Calcite's scan of all columns of such a table. */
  public static RelNode of(RelNode rel) {
    RelNode source = rel instanceof EnumerableInterpreter ? rel.getInput(0) : rel;
    boolean isPlain =
        source instanceof EnumerableTableScan
            || (rel instanceof EnumerableInterpreter
                && source instanceof Bindables.BindableTableScan scan
                && scan.filters.isEmpty()
                && scan.projects.equals(scan.identity()));
    return isPlain && NarrowedTable.withBatches(((TableScan) source).getTable()) != null
        ? new CompiledTableScan(rel, (TableScan) source)
        : rel;
  }

  @Override
  public Result implement(EnumerableRelImplementor implementor, Prefer prefer) {
    return LaneGenerator.implement(this, implementor, prefer);
  }
}
