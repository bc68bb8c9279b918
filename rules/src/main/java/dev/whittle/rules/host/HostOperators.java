package dev.whittle.rules.host;

import java.util.List;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Exchange;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/** What an engine's operators do that Calcite's classes do not show. Each method has a default. */
public interface HostOperators {
  /** Operators that do just what their classes say. */
  HostOperators STANDARD = new HostOperators() {};

  /**
   * What a scan does to the rows of its table. The expressions read the {@code columns} as their
   * input.
   *
   * @param columns null for all
   * @param condition null if every row passes
   * @param projects null if the scan gives the columns as they are
   */
  record Scan(
      @Nullable ImmutableBitSet columns,
      @Nullable RexNode condition,
      @Nullable List<RexNode> projects) {}

  /** Returns the filter and the projection that a scan holds, or null if it can hold none. */
  default @Nullable Scan open(TableScan scan) {
    return null;
  }

  /** Returns a scan like one that was {@linkplain #open opened}, but that holds {@code parts}. */
  default TableScan close(TableScan scan, Scan parts, RelDataType rowType, RelTraitSet traits) {
    throw new UnsupportedOperationException("HostOperators that open a scan must close it too");
  }

  /**
   * Returns whether an operator only drops, reorders or sends rows, whatever columns those have.
   */
  default boolean keepsColumns(RelNode operator) {
    return operator instanceof Sort || operator instanceof Exchange;
  }

  /**
   * Returns the columns by which an operator drops rows, or null if it drops none or does more. Its
   * row must begin with that of its one input, whatever columns that has.
   */
  default @Nullable ImmutableBitSet dropsRowsBy(RelNode operator) {
    return operator instanceof Sort sort && (sort.fetch != null || sort.offset != null)
        ? ImmutableBitSet.of(sort.getCollation().getKeys())
        : keepsColumns(operator) && !(operator instanceof Sort || operator instanceof Exchange)
            ? ImmutableBitSet.of()
            : null;
  }

  /**
   * Returns whether AND and OR stop at the operand that decides. Calcite's generated code does not.
   */
  default boolean skipsOperands() {
    return false;
  }

  /**
   * Returns whether {@code f} in {@code SUM(CASE WHEN p THEN f(x) END)} runs only where {@code p}
   * holds. Calcite's {@code AGGREGATE_CASE_TO_FILTER} makes it run on every row.
   */
  default boolean keepsGuardsOfArguments() {
    return false;
  }

  /** Returns whether a join itself runs a call on one side once for each row of that side. */
  default boolean keepsCalls(Join join) {
    return false;
  }

  /** Says why an operator must carry a struct whole, as a key, or returns null if it need not. */
  default @Nullable String needsWhole(RelNode operator, RelDataType struct) {
    return null;
  }
}
