package dev.whittle.plantests;

import com.google.common.collect.Sets;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.calcite.adapter.enumerable.EnumerableRules;
import org.apache.calcite.plan.RelOptLattice;
import org.apache.calcite.plan.RelOptMaterialization;
import org.apache.calcite.plan.RelOptPlanner;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.RelFactories;
import org.apache.calcite.rel.logical.LogicalAggregate;
import org.apache.calcite.rel.logical.LogicalUnion;
import org.apache.calcite.rel.metadata.DefaultRelMetadataProvider;
import org.apache.calcite.rel.metadata.RelMetadataProvider;
import org.apache.calcite.rel.rules.AggregateReduceFunctionsRule;
import org.apache.calcite.rel.rules.CoreRules;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.tools.Program;
import org.apache.calcite.tools.Programs;
import org.apache.calcite.tools.RelBuilder;
import org.apache.calcite.util.ImmutableBitSet;

/**
 * Implements a plan as it is written. Calcite's own program would run the very rules that are under
 * test, and so make their mistakes on both sides.
 */
final class PlainProgram implements Program {
  private static final RelMetadataProvider METADATA = DefaultRelMetadataProvider.INSTANCE;

  /** Without these, Calcite cannot run some operators at all. */
  private static final List<RelOptRule> NEEDED =
      List.of(
          CoreRules.PROJECT_TO_LOGICAL_PROJECT_AND_WINDOW,
          CoreRules.CALC_TO_WINDOW,
          AggregateReduceFunctionsRule.Config.DEFAULT
              .withFunctionsToReduce(
                  Sets.difference(
                      AggregateReduceFunctionsRule.Config.DEFAULT_FUNCTIONS_TO_REDUCE,
                      Set.of(SqlKind.SUM)))
              .toRule(),
          CoreRules.MULTI_JOIN_OPTIMIZE,
          CoreRules.MATCH,
          EnumerableRules.ENUMERABLE_CALC_RULE);

  @Override
  public RelNode run(
      RelOptPlanner planner,
      RelNode rel,
      RelTraitSet traits,
      List<RelOptMaterialization> views,
      List<RelOptLattice> lattices) {
    List<RelOptRule> rules = new ArrayList<>(NEEDED);
    planner.getRules().stream()
        .filter(rule -> !rule.getClass().getPackageName().equals(CoreRules.class.getPackageName()))
        .forEach(rules::add);
    List<RelOptRule> toCalcs =
        List.of(
            EnumerableRules.ENUMERABLE_FILTER_TO_CALC_RULE,
            EnumerableRules.ENUMERABLE_PROJECT_TO_CALC_RULE);
    return Programs.sequence(
            Programs.subQuery(METADATA),
            (same, plan, required, noViews, noLattices) ->
                Rewrites.everywhere(plan, PlainProgram::simple),
            Programs.ofRules(rules),
            Programs.hep(toCalcs, /* noDag= */ true, METADATA))
        .run(planner, rel, traits, views, lattices);
  }

  /** Writes grouping sets as a union, and DISTINCT calls over rows that are distinct already. */
  private static RelNode simple(RelNode rel) {
    if (!(rel instanceof LogicalAggregate aggregate)
        || (Aggregate.isSimple(aggregate) && !aggregate.containsDistinctCall())) {
      return rel;
    }
    List<RelNode> sets =
        aggregate.getGroupSets().stream().map(set -> oneSet(aggregate, set)).toList();
    return sets.size() == 1 ? sets.get(0) : LogicalUnion.create(sets, true);
  }

  private static RelNode oneSet(Aggregate aggregate, ImmutableBitSet keys) {
    RelBuilder b =
        RelFactories.LOGICAL_BUILDER
            .create(aggregate.getCluster(), null)
            .transform(config -> config.withSimplify(false));
    List<AggregateCall> measures =
        aggregate.getAggCallList().stream()
            .filter(call -> call.getAggregation().getKind() != SqlKind.GROUPING)
            .toList();
    // Each DISTINCT measure gets rows of its own. Each measure has a flag that is true on its rows.
    int width = aggregate.getInput().getRowType().getFieldCount();
    b.push(aggregate.getInput());
    b.projectPlus(
        measures.stream()
            .map(
                call ->
                    call.hasFilter() && !call.isDistinct()
                        ? b.field(call.filterArg)
                        : b.literal(!call.isDistinct()))
            .toList());
    for (int own = 0; own < measures.size(); own++) {
      AggregateCall call = measures.get(own);
      if (!call.isDistinct()) {
        continue;
      }
      b.push(aggregate.getInput());
      if (call.hasFilter()) {
        b.filter(b.field(call.filterArg));
      }
      ImmutableBitSet read =
          keys.union(ImmutableBitSet.of(call.getArgList()))
              .union(ImmutableBitSet.of(call.collation.getKeys()));
      List<RexNode> columns = new ArrayList<>();
      for (RexNode field : b.fields()) {
        columns.add(
            read.get(columns.size()) ? field : b.getRexBuilder().makeNullLiteral(field.getType()));
      }
      for (int flag = 0; flag < measures.size(); flag++) {
        columns.add(b.literal(flag == own));
      }
      b.project(columns).distinct().union(true);
    }
    RelNode input = b.build();
    List<AggregateCall> calls = new ArrayList<>();
    measures.forEach(
        call ->
            calls.add(
                call.withDistinct(false)
                    .adaptTo(
                        input, call.getArgList(), width + calls.size(), -1, keys.cardinality())));
    b.push(LogicalAggregate.create(input, List.of(), keys, null, calls));
    List<RexNode> row = new ArrayList<>();
    aggregate
        .getGroupSet()
        .forEach(key -> row.add(keys.get(key) ? b.field(keys.indexOf(key)) : b.literal(null)));
    for (AggregateCall call : aggregate.getAggCallList()) {
      row.add(
          measures.contains(call)
              ? b.field(keys.cardinality() + measures.indexOf(call))
              : b.literal(
                  call.getArgList().stream()
                      .reduce(0, (bits, key) -> 2 * bits + (keys.get(key) ? 0 : 1))));
    }
    return b.project(row).convert(aggregate.getRowType(), true).build();
  }
}
