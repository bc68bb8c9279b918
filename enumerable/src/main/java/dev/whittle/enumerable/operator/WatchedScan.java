package dev.whittle.enumerable.operator;

import dev.whittle.enumerable.runtime.Interruptions;
import org.apache.calcite.DataContext;
import org.apache.calcite.adapter.enumerable.EnumerableRelImplementor;
import org.apache.calcite.adapter.enumerable.EnumerableTableScan;
import org.apache.calcite.linq4j.Enumerable;
import org.apache.calcite.linq4j.tree.BlockBuilder;
import org.apache.calcite.linq4j.tree.Expressions;
import org.apache.calcite.linq4j.tree.Types;
import org.apache.calcite.schema.Table;

/** Calcite's own scan, which stops when its statement is cancelled or runs out of time. */
public final class WatchedScan extends EnumerableTableScan {
  public WatchedScan(EnumerableTableScan scan) {
    super(
        scan.getCluster(),
        scan.getTraitSet(),
        scan.getTable(),
        deduceElementType(scan.getTable().unwrap(Table.class)));
  }

  /** Plans show it as what it is to a reader. */
  @Override
  public String getRelTypeName() {
    return EnumerableTableScan.class.getSimpleName();
  }

  @Override
  public Result implement(EnumerableRelImplementor implementor, Prefer prefer) {
    Result scan = super.implement(implementor, prefer);
    BlockBuilder block = new BlockBuilder();
    block.add(
        Expressions.call(
            Types.lookupMethod(Interruptions.class, "watch", Enumerable.class, DataContext.class),
            block.append("rows", scan.block),
            DataContext.ROOT));
    return implementor.result(scan.physType, block.toBlock());
  }
}
