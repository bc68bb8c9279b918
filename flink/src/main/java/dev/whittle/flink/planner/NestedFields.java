package dev.whittle.flink.planner;

import dev.whittle.rex.path.FieldPath;
import dev.whittle.rex.path.Hop;
import dev.whittle.rules.decision.Passes;
import dev.whittle.rules.nested.KeepWhole;
import dev.whittle.rules.nested.NestedRules;
import dev.whittle.rules.nested.NestedTransposeRule.Config;
import dev.whittle.rules.walk.Plans;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Snapshot;
import org.apache.calcite.rel.core.Window;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.flink.table.planner.plan.utils.TemporalJoinUtil;
import org.jspecify.annotations.Nullable;

/** Runs the nested rules on Flink's logical plan, and tells them what Flink needs whole. */
final class NestedFields implements KeepWhole {
  /** Those that lead to a join. The others would change the state of sorts and aggregates too. */
  private static final List<Config> RULES =
      List.of(Config.JOIN, Config.SEMI_JOIN, Config.PROJECT, Config.UNION);

  /** A key is known by its type, which stays the same while the rules move its column. */
  private final Set<RelDataType> keyTypes = new HashSet<>();

  private NestedFields(RelNode plan) {
    Plans.operators(plan).filter(NestedFields::hasNested).forEach(this::addKeys);
  }

  static RelNode prune(RelNode plan) {
    if (!NestedRules.holdsNested(plan)) {
      return plan;
    }
    KeepWhole keepWhole = new NestedFields(plan);
    List<RelOptRule> rules =
        RULES.stream().<RelOptRule>map(rule -> rule.withKeepWhole(keepWhole).toRule()).toList();
    RelNode pruned = Passes.together(rules, plan);
    return pruned.deepEquals(plan) ? plan : keepNulls(MultiJoins.rejoin(pruned), plan);
  }

  /** An element that is missing is NULL, though Flink gives it the type of the other elements. */
  private static RelNode keepNulls(RelNode pruned, RelNode original) {
    Set<String> ownNames =
        Plans.operators(original)
            .flatMap(rel -> rel.getRowType().getFieldNames().stream())
            .collect(Collectors.toSet());
    return Plans.bottomUp(
        pruned,
        rel -> {
          if (!(rel instanceof Project project)) {
            return rel;
          }
          NullableColumns nullable = new NullableColumns(project.getInput());
          List<RexNode> columns =
              project.getNamedProjects().stream()
                  .map(
                      column ->
                          !ownNames.contains(column.right) && readsElement(column.left)
                              ? nullable.protect(column.left)
                              : column.left)
                  .toList();
          return project.copy(
              project.getTraitSet(), project.getInput(), columns, project.getRowType());
        });
  }

  private static boolean readsElement(RexNode column) {
    FieldPath path = FieldPath.of(column);
    return path != null && path.hops().stream().anyMatch(Hop.Item.class::isInstance);
  }

  private static boolean hasNested(RelNode rel) {
    return rel.getRowType().getFieldList().stream().anyMatch(f -> FieldPath.isNested(f.getType()));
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
  public @Nullable String reason(RelNode operator, RelDataType struct) {
    if (operator instanceof Join join && isTemporal(join)) {
      return "stays whole, as Flink plans a temporal or lookup join by the shape of its inputs";
    }
    return keyTypes.stream().anyMatch(key -> SqlTypeUtil.equalSansNullability(key, struct))
        ? "is a key, by which Flink stores and updates rows"
        : null;
  }

  static boolean isTemporal(Join join) {
    return endsInSnapshot(join.getRight().stripped())
        || RelOptUtil.conjunctions(join.getCondition()).stream()
            .anyMatch(
                term ->
                    term instanceof RexCall call && TemporalJoinUtil.isTemporalFunctionCon(call));
  }

  private static boolean endsInSnapshot(RelNode rel) {
    return rel instanceof Snapshot
        || ((rel instanceof Project || rel instanceof Filter)
            && endsInSnapshot(rel.getInput(0).stripped()));
  }
}
