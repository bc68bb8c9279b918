package dev.whittle.rules.scan;

import com.google.common.collect.Lists;
import dev.whittle.rules.decision.Decisions;
import dev.whittle.rules.program.ReplacingRule;
import dev.whittle.rules.program.RuleConfig;
import dev.whittle.rules.walk.Plans;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.plan.RelOptRuleCall;
import org.apache.calcite.plan.RelOptTable;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.logical.LogicalAggregate;
import org.apache.calcite.rel.logical.LogicalFilter;
import org.apache.calcite.rel.logical.LogicalProject;
import org.apache.calcite.rel.logical.LogicalTableScan;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelRecordType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.schema.StreamableTable;

/**
 * Offers a {@link NestedTable} the paths that a plan reads, so that it reads no others. A {@link
 * BatchTable} is offered the filters too.
 *
 * <pre>{@code
 * Project ship.city              Project ship.city
 *   Filter total > 10       =>     Filter total > 10
 *     Scan orders                    Scan orders read: total, ship.city
 * }</pre>
 *
 * <ul>
 *   <li>A Project or an Aggregate reads the scan's row, with nothing but Filters in between. Only
 *       then are all the reads in sight.
 *   <li>None of them sets a correlation variable or holds a correlated sub-query, which would read
 *       the row by position from elsewhere.
 *   <li>The table is no stream, because the narrowed table would not be one.
 * </ul>
 *
 * <p>No expression moves, so the rule adds no work and no error. It ends because each firing takes
 * a field out of the scan's row, or gives the scan its first filters.
 */
public final class NestedScanRule extends ReplacingRule {

  private NestedScanRule(RuleConfig<NestedScanRule> config) {
    super(config);
  }

  /** The result is a logical scan, so only logical operators can stand on it. */
  private static boolean endsRow(RelNode rel) {
    return rel instanceof LogicalProject || rel instanceof LogicalAggregate;
  }

  @Override
  public boolean mayHaveWork(RelNode plan) {
    return Plans.contains(
        plan, rel -> rel instanceof TableScan scan && takesPaths(scan.getTable()));
  }

  @Override
  public void onMatch(RelOptRuleCall call) {
    RelNode top = call.rel(0);
    List<Filter> filters = new ArrayList<>();
    RelNode below = Plans.stripped(top.getInput(0));
    // Once Volcano has merged sets, a Filter can be its own input.
    while (below instanceof LogicalFilter filter && !filters.contains(filter)) {
      filters.add(filter);
      below = Plans.stripped(filter.getInput());
    }
    if (below instanceof LogicalTableScan scan && takesPaths(scan.getTable())) {
      narrow(call, top, filters, scan);
    }
  }

  private static boolean takesPaths(RelOptTable table) {
    RelOptTable source = NarrowedTable.sourceOf(table);
    return source.unwrap(NestedTable.class) != null && source.unwrap(StreamableTable.class) == null;
  }

  private void narrow(
      RelOptRuleCall call, RelNode top, List<Filter> filters, LogicalTableScan scan) {
    List<RexNode> expressions = new ArrayList<>(expressions(top));
    filters.forEach(filter -> expressions.add(filter.getCondition()));
    Reads reads = new Reads(expressions);
    if (reads.isCorrelated()
        || !top.getVariablesSet().isEmpty()
        || filters.stream().anyMatch(filter -> !filter.getVariablesSet().isEmpty())) {
      decline(scan, () -> "a correlated sub-query reads the row by position");
      return;
    }
    RelDataType read =
        reads.demand().isEmpty()
            ? new RelRecordType(List.of())
            : reads.demand().narrow(scan.getRowType());
    NarrowedTable before = scan.getTable().unwrap(NarrowedTable.class);
    List<LeafFilter> offered =
        NarrowedTable.withBatches(scan.getTable()) == null
            ? List.of()
            : LeafFilter.of(
                filters.stream()
                    .flatMap(filter -> RelOptUtil.conjunctions(filter.getCondition()).stream())
                    .toList(),
                scan.getRowType());
    boolean hasFilters = before != null && !before.filters().isEmpty();
    if ((read.equals(scan.getRowType()) && (offered.isEmpty() || hasFilters))
        || (before != null && before.readsNothing())) {
      if (before == null) {
        decline(scan, () -> "every field is read");
      }
      return;
    }

    NarrowedTable table =
        new NarrowedTable(
            NarrowedTable.sourceOf(scan.getTable()),
            read,
            before != null && hasFilters ? before.filters() : offered);
    RexBuilder rex = scan.getCluster().getRexBuilder();
    RelNode input =
        LogicalTableScan.create(
            scan.getCluster(), table.toRelOptTable(rex.getTypeFactory()), scan.getHints());
    for (Filter filter : Lists.reverse(filters)) {
      RexNode condition = reads.rewrite(filter.getCondition(), rex);
      input = LogicalFilter.create(input, condition).withHints(filter.getHints());
    }
    Decisions.fired(
        this,
        scan,
        () ->
            table.readsNothing()
                ? "reads no column"
                : "reads only " + String.join(", ", table.paths()));
    call.transformTo(rebuild(top, input, reads));
  }

  private static List<RexNode> expressions(RelNode top) {
    if (top instanceof Project project) {
      return project.getProjects();
    }
    return RelOptUtil.getAllFields((Aggregate) top).stream()
        .<RexNode>map(column -> RexInputRef.of(column, top.getInput(0).getRowType()))
        .toList();
  }

  private static RelNode rebuild(RelNode top, RelNode input, Reads reads) {
    if (top instanceof Project project) {
      RexBuilder rex = top.getCluster().getRexBuilder();
      List<RexNode> columns =
          project.getProjects().stream().map(column -> reads.rewrite(column, rex)).toList();
      return Plans.project(input, columns, top.getRowType()).withHints(project.getHints());
    }
    return Plans.over((Aggregate) top, input, reads.demand()::positionOf);
  }

  /** Rule configuration. */
  public interface Config {
    RuleConfig<NestedScanRule> DEFAULT =
        RuleConfig.of(NestedScanRule::new, RelNode.class, NestedScanRule::endsRow);
  }
}
