package dev.whittle.rules.match;

import static java.util.Objects.requireNonNull;

import dev.whittle.rex.Expr;
import dev.whittle.rex.ExprGraph;
import dev.whittle.rex.RexTrees;
import dev.whittle.rules.decision.Decisions;
import dev.whittle.rules.program.RuleConfig;
import dev.whittle.rules.program.WhittleRule;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.plan.RelOptRuleCall;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Match;
import org.apache.calcite.rel.logical.LogicalFilter;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;

/**
 * Takes the terms of a filter that read only partition keys below a Match, which then never sees
 * the other partitions.
 *
 * <pre>
 * Filter b = 1 AND n &gt; 2          Filter n &gt; 2
 *   Match by b              =&gt;      Match by b
 *                                     Filter b = 1
 * </pre>
 *
 * <p>A term must be unable to fail, as it now runs on partitions without a match too. The rule ends
 * because each firing moves a term down.
 */
public final class FilterMatchTransposeRule extends WhittleRule {
  private FilterMatchTransposeRule(RuleConfig<FilterMatchTransposeRule> config) {
    super(config);
  }

  @Override
  public void onMatch(RelOptRuleCall call) {
    Filter filter = call.rel(0);
    Match match = call.rel(1);
    List<Integer> passed = requireNonNull(Clauses.of(match)).passed();
    List<RexNode> below = new ArrayList<>();
    List<RexNode> above = new ArrayList<>();
    ExprGraph graph = new ExprGraph();
    List<Expr> columns = graph.columns(match.getRowType());
    for (RexNode term : RelOptUtil.conjunctions(filter.getCondition())) {
      Expr read = graph.read(term, columns);
      if (read.cannotFail()
          && !read.isPinned()
          && !read.isConstant()
          && RelOptUtil.InputFinder.bits(term).asList().stream()
              .allMatch(
                  column ->
                      column < passed.size() && match.getPartitionKeys().get(passed.get(column)))) {
        below.add(
            term.accept(
                RexTrees.onColumns(
                    ref ->
                        RexInputRef.of(
                            passed.get(ref.getIndex()), match.getInput().getRowType()))));
      } else {
        above.add(term);
      }
    }
    if (below.isEmpty()) {
      decline(match, () -> "no term is a plain test of the partition keys");
      return;
    }
    Decisions.fired(this, match, () -> "the other partitions are not matched");
    RexBuilder rex = match.getCluster().getRexBuilder();
    RelNode narrow =
        match.copy(
            match.getTraitSet(),
            List.of(
                LogicalFilter.create(match.getInput(), RexUtil.composeConjunction(rex, below))));
    replace(
        call,
        above.isEmpty()
            ? narrow
            : filter.copy(filter.getTraitSet(), narrow, RexUtil.composeConjunction(rex, above)));
  }

  /** Rule configuration. */
  public interface Config {
    RuleConfig<FilterMatchTransposeRule> DEFAULT =
        RuleConfig.of(
            FilterMatchTransposeRule::new, LogicalFilter.class, filter -> true, Clauses::below);
  }
}
