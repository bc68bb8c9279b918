package dev.whittle.rules.match;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.whittle.rules.decision.Decisions;
import dev.whittle.rules.program.RuleConfig;
import dev.whittle.rules.program.WhittleRule;
import dev.whittle.rules.walk.Plans;
import org.apache.calcite.plan.RelOptRuleCall;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Match;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.logical.LogicalProject;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.mapping.Mapping;
import org.apache.calcite.util.mapping.Mappings;
import org.jspecify.annotations.Nullable;

/**
 * Narrows a Match, which holds all its input, to the columns in use.
 *
 * <pre>
 * Match by a, define U as U.b &gt; 0         Match by a, define U as U.b &gt; 0
 *   Scan t                           =&gt;     Project a, b
 *                                             Scan t
 * </pre>
 *
 * <p>{@link Config#PROJECT} drops the measures, and the columns of ALL ROWS PER MATCH, that a
 * Project above does not read. It ends because each firing removes a column.
 */
public final class MatchPruneRule extends WhittleRule {
  private MatchPruneRule(RuleConfig<MatchPruneRule> config) {
    super(config);
  }

  @Override
  public void onMatch(RelOptRuleCall call) {
    RelNode pruned =
        call.rel(0) instanceof Project project
            ? pruneOutput(project, call.rel(1))
            : pruneInput(call.rel(0));
    if (pruned != null) {
      replace(call, pruned);
    }
  }

  private @Nullable RelNode pruneInput(Match match) {
    Clauses clauses = requireNonNull(Clauses.of(match));
    RelDataType input = match.getInput().getRowType();
    ImmutableBitSet used = atLeastOne(clauses.columns());
    if (!drops(match, input, used)) {
      return null;
    }
    RelNode narrow =
        Plans.project(
            match.getInput(),
            used.asList().stream().<RexNode>map(column -> RexInputRef.of(column, input)).toList(),
            match
                .getCluster()
                .getTypeFactory()
                .builder()
                .addAll(used.asList().stream().map(input.getFieldList()::get).toList())
                .build());
    return clauses.renumber(used::indexOf).write(match, narrow);
  }

  private @Nullable RelNode pruneOutput(Project project, Match match) {
    Clauses clauses = requireNonNull(Clauses.of(match));
    // Engines expect the partition keys, and then a measure if a match is one row.
    int keys = Math.min(clauses.passed().size(), match.getPartitionKeys().cardinality());
    ImmutableBitSet needed =
        RelOptUtil.InputFinder.bits(project.getProjects(), null).union(ImmutableBitSet.range(keys));
    if (!match.isAllRows() && needed.length() <= clauses.passed().size()) {
      int withMeasure = Math.min(clauses.passed().size() + 1, match.getRowType().getFieldCount());
      needed = needed.union(ImmutableBitSet.range(withMeasure));
    }
    ImmutableBitSet used = atLeastOne(needed);
    if (!drops(match, match.getRowType(), used)) {
      return null;
    }
    Match narrow =
        clauses.keep(used, match.getCluster().getTypeFactory()).write(match, match.getInput());
    Mapping moved = Mappings.target(used.asList(), match.getRowType().getFieldCount());
    return project.copy(
        project.getTraitSet(),
        narrow,
        RexUtil.apply(moved, project.getProjects()),
        project.getRowType());
  }

  private static ImmutableBitSet atLeastOne(ImmutableBitSet columns) {
    return columns.isEmpty() ? ImmutableBitSet.range(1) : columns;
  }

  /** Reports the decision, and returns whether any column of {@code row} is out of use. */
  private boolean drops(Match match, RelDataType row, ImmutableBitSet used) {
    ImmutableBitSet unused = ImmutableBitSet.range(row.getFieldCount()).except(used);
    if (unused.isEmpty()) {
      decline(match, () -> "every column is in use");
      return false;
    }
    Decisions.fired(
        this,
        match,
        () ->
            unused.asList().stream()
                .map(row.getFieldNames()::get)
                .collect(joining("`, `", "the Match drops `", "`")));
    return true;
  }

  /** A correlation variable knows its row by the positions of the fields. */
  static boolean isUncorrelated(Project project) {
    return project.getVariablesSet().isEmpty()
        && project.getProjects().stream().allMatch(e -> RexUtil.SubQueryFinder.find(e) == null);
  }

  /** Rule configuration. */
  public interface Config {
    RuleConfig<MatchPruneRule> DEFAULT =
        RuleConfig.of(MatchPruneRule::new, Match.class, Clauses::isLogical);

    RuleConfig<MatchPruneRule> PROJECT =
        RuleConfig.of(
                MatchPruneRule::new,
                LogicalProject.class,
                MatchPruneRule::isUncorrelated,
                Clauses::below)
            .withDescription("ProjectMatchPruneRule");
  }
}
