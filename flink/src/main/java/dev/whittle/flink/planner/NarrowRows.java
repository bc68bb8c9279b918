package dev.whittle.flink.planner;

import dev.whittle.rex.RexTrees;
import dev.whittle.rules.WhittleRules;
import dev.whittle.rules.decision.Decisions;
import dev.whittle.rules.decision.Passes;
import dev.whittle.rules.host.HostOperators;
import dev.whittle.rules.program.RuleChoice;
import dev.whittle.rules.program.WhittleRule;
import dev.whittle.rules.walk.Plans;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Correlate;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Snapshot;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.core.Window;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.runtime.Hook;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.flink.table.planner.plan.rules.logical.PushProjectIntoTableSourceScanRule;
import org.apache.flink.table.planner.plan.utils.TemporalJoinUtil;
import org.jspecify.annotations.Nullable;

/** Runs the nested rules on Flink's logical plan, and tells them what Flink needs whole. */
final class NarrowRows implements HostOperators {
  /** Those that lead to a join. The others would change the state of sorts and aggregates too. */
  private static final List<WhittleRule> JOINS =
      List.of(
          WhittleRules.NESTED_JOIN_TRANSPOSE,
          WhittleRules.NESTED_SEMI_JOIN_TRANSPOSE,
          WhittleRules.NESTED_PROJECT_TRANSPOSE,
          WhittleRules.NESTED_UNION_TRANSPOSE);

  private static final List<WhittleRule> OTHERS =
      List.of(
          WhittleRules.NESTED_SORT_TRANSPOSE,
          WhittleRules.NESTED_WINDOW_TRANSPOSE,
          WhittleRules.NESTED_CORRELATE_TRANSPOSE,
          WhittleRules.NESTED_FILTER_TRANSPOSE,
          WhittleRules.MATCH_LEAVES);

  /** A key is known by its type, which stays the same while the rules move its column. */
  private final Set<RelDataType> keyTypes = new HashSet<>();

  private final RuleChoice choice;
  private final boolean takesTemporalJoins;

  private final Set<RelDataType> mistyped;

  private NarrowRows(RelNode plan, boolean takesTemporalJoins) {
    this.choice = RuleChoice.DEFAULT.without(FlinkPolicy.choice(plan).names()).withOperators(this);
    this.mistyped = MissingElements.mistypedIn(plan);
    this.takesTemporalJoins = takesTemporalJoins;
    Plans.operators(plan).filter(Plans::hasNested).forEach(this::addKeys);
  }

  static RelNode pruneJoins(RelNode plan) {
    if (!Plans.holdsNested(plan)) {
      return plan;
    }
    RelNode pruned =
        Passes.together(new NarrowRows(plan, /* takesTemporalJoins= */ false).rules(JOINS), plan);
    return pruned.equals(plan) ? plan : MissingElements.keepNulls(MultiJoins.rejoin(pruned), plan);
  }

  /**
   * Takes leaves below every operator, and into the sources, where Flink's own rules cannot lift
   * them again.
   */
  static RelNode pruneAll(RelNode plan) {
    if (!Plans.holdsNested(plan)) {
      return plan;
    }
    NarrowRows host = new NarrowRows(plan, /* takesTemporalJoins= */ true);
    List<RelOptRule> rules = new ArrayList<>(host.rules(JOINS));
    rules.addAll(host.rules(OTHERS));
    rules.add(new TimeOperatorRule(host));
    RelNode pruned = Passes.together(rules, plan);
    return pruned.equals(plan) ? plan : intoSources(pruned);
  }

  /** Says what {@link #pruneAll} would save in the operators that have state. */
  static List<String> savingsInState(RelNode plan) {
    List<String> savings = new ArrayList<>();
    if (Plans.holdsNested(plan)) {
      NarrowRows host = new NarrowRows(plan, /* takesTemporalJoins= */ true);
      try (Hook.Closeable listening =
          Decisions.listen(
              decision -> {
                if (decision.fired() && decision.rule().matches(".*(Join|Sort|Window|Match).*")) {
                  savings.add(decision.words());
                }
              })) {
        Passes.together(host.rules(Stream.concat(JOINS.stream(), OTHERS.stream()).toList()), plan);
      }
    }
    return savings;
  }

  private List<WhittleRule> rules(List<WhittleRule> rules) {
    return rules.stream().filter(choice::isEnabled).map(choice::configure).toList();
  }

  private static RelNode intoSources(RelNode plan) {
    return Plans.bottomUp(
        plan,
        rel ->
            rel instanceof Project
                    && rel.getInput(0) instanceof TableScan scan
                    && Plans.hasNested(scan)
                ? Passes.together(List.of(PushProjectIntoTableSourceScanRule.INSTANCE), rel)
                : rel);
  }

  /** A window's partition becomes a key later, when Flink finds a Top-N or a deduplication. */
  private void addKeys(RelNode rel) {
    Stream<ImmutableBitSet> keys =
        rel instanceof Window window
            ? window.groups.stream().map(group -> group.keys)
            : Objects.requireNonNullElse(
                rel.getCluster().getMetadataQuery().getUniqueKeys(rel), Set.<ImmutableBitSet>of())
                .stream();
    List<RelDataTypeField> fields = rel.getRowType().getFieldList();
    keys.forEach(key -> key.forEach(column -> keyTypes.add(fields.get(column).getType())));
  }

  @Override
  public @Nullable String needsWhole(RelNode operator, RelDataType struct) {
    if (operator instanceof Join join
        && isTemporal(join)
        && (!takesTemporalJoins || (isLookup(join) && holds(join.getRight(), struct)))) {
      return "stays whole, as Flink plans a temporal or lookup join by the shape of its inputs";
    }
    if (operator instanceof Correlate correlate && holds(correlate.getRight(), struct)) {
      return "stays whole, as Flink cannot project the rows of a table function";
    }
    if (isAmong(struct, mistyped)) {
      return "stays whole, as Flink takes a missing element of it for NOT NULL";
    }
    return isAmong(struct, keyTypes) ? "is a key, by which Flink stores and updates rows" : null;
  }

  static boolean isTemporal(Join join) {
    return endsInSnapshot(Plans.stripped(join.getRight()))
        || RelOptUtil.conjunctions(join.getCondition()).stream()
            .anyMatch(
                term ->
                    term instanceof RexCall call && TemporalJoinUtil.isTemporalFunctionCon(call));
  }

  private static boolean endsInSnapshot(RelNode rel) {
    return rel instanceof Snapshot
        || ((rel instanceof Project || rel instanceof Filter)
            && endsInSnapshot(Plans.stripped(rel.getInput(0))));
  }

  private static boolean holds(RelNode rel, RelDataType struct) {
    return isAmong(struct, RelOptUtil.getFieldTypeList(rel.getRowType()));
  }

  private static boolean isAmong(RelDataType struct, Collection<RelDataType> types) {
    return types.stream().anyMatch(type -> SqlTypeUtil.equalSansNullability(type, struct));
  }

  /**
   * A leaf in a lookup join's condition could become a key, which the source may be unable to look
   * up.
   */
  private static boolean isLookup(Join join) {
    return RexTrees.calls(List.of(join.getCondition())).stream()
        .noneMatch(call -> call.getOperator().getName().contains("TEMPORAL_JOIN_CONDITION"));
  }
}
