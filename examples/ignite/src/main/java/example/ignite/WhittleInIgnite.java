package example.ignite;

import static org.apache.ignite.internal.processors.query.calcite.util.RexUtils.replaceInputRefs;
import static org.apache.ignite.internal.processors.query.calcite.util.RexUtils.replaceLocalRefs;

import dev.whittle.rules.WhittlePrograms;
import dev.whittle.rules.host.HostOperators;
import dev.whittle.rules.program.RuleChoice;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.tools.Program;
import org.apache.ignite.internal.processors.query.calcite.prepare.PlannerPhase;
import org.apache.ignite.internal.processors.query.calcite.rel.IgniteIndexScan;
import org.apache.ignite.internal.processors.query.calcite.rel.IgniteLimit;
import org.apache.ignite.internal.processors.query.calcite.rel.IgniteTableScan;
import org.apache.ignite.internal.processors.query.calcite.rel.ProjectableFilterableTableScan;
import org.apache.ignite.internal.processors.query.calcite.rel.logical.IgniteLogicalTableScan;

/** All that Ignite needs in order to use Whittle. */
public final class WhittleInIgnite implements HostOperators {
  static final RuleChoice CHOICE = RuleChoice.DEFAULT.withOperators(new WhittleInIgnite());

  /** Returns what {@code IgnitePlanner.transform} runs in place of a phase's own program. */
  public static Program program(PlannerPhase phase, Program own) {
    return phase == PlannerPhase.OPTIMIZATION ? WhittlePrograms.around(own, CHOICE) : own;
  }

  @Override
  public Scan open(TableScan scan) {
    return scan instanceof ProjectableFilterableTableScan it
        ? new Scan(
            it.requiredColumns(),
            it.condition() == null ? null : replaceLocalRefs(it.condition()),
            it.projects() == null ? null : replaceLocalRefs(it.projects()))
        : null;
  }

  @Override
  public TableScan close(TableScan scan, Scan parts, RelDataType row, RelTraitSet traits) {
    var cluster = scan.getCluster();
    var table = scan.getTable();
    var columns = parts.columns();
    var filter = parts.condition() == null ? null : replaceInputRefs(parts.condition());
    var projects = parts.projects() == null ? null : replaceInputRefs(parts.projects());
    if (scan instanceof IgniteIndexScan it) {
      return new IgniteIndexScan(
          cluster,
          traits,
          table,
          it.indexName(),
          row,
          projects,
          filter,
          it.searchBounds(),
          columns,
          it.collation());
    }
    return scan instanceof IgniteTableScan
        ? new IgniteTableScan(cluster, traits, table, row, projects, filter, columns)
        : IgniteLogicalTableScan.create(
            cluster, traits, table, scan.getHints(), row, projects, filter, columns);
  }

  @Override
  public boolean keepsColumns(RelNode operator) {
    return operator instanceof IgniteLimit || STANDARD.keepsColumns(operator);
  }
}
