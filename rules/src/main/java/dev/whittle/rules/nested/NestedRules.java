package dev.whittle.rules.nested;

import dev.whittle.rex.path.FieldPath;
import dev.whittle.rules.decision.Passes;
import dev.whittle.rules.nested.NestedTransposeRule.Config;
import dev.whittle.rules.walk.Plans;
import java.util.List;
import java.util.function.Predicate;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rex.RexShuttle;
import org.apiguardian.api.API;

/** The rules that prune nested fields, and the pass that runs them. */
@API(status = API.Status.INTERNAL)
public final class NestedRules {
  public static final RowFoldRule ROW_FOLD = RowFoldRule.Config.DEFAULT.toRule();
  public static final NestedTransposeRule PROJECT_TRANSPOSE = Config.PROJECT.toRule();
  public static final NestedTransposeRule SORT_TRANSPOSE = Config.SORT.toRule();
  public static final NestedTransposeRule WINDOW_TRANSPOSE = Config.WINDOW.toRule();
  public static final NestedTransposeRule JOIN_TRANSPOSE = Config.JOIN.toRule();
  public static final NestedTransposeRule SEMI_JOIN_TRANSPOSE = Config.SEMI_JOIN.toRule();
  public static final NestedTransposeRule UNION_TRANSPOSE = Config.UNION.toRule();
  public static final NestedTransposeRule UNNEST_TRANSPOSE = Config.UNNEST.toRule();
  public static final NestedTransposeRule CORRELATE_TRANSPOSE = Config.CORRELATE.toRule();
  public static final NestedTransposeRule AGGREGATE_TRANSPOSE = Config.AGGREGATE.toRule();
  public static final NestedTransposeRule EXPAND_TRANSPOSE = Config.EXPAND.toRule();
  public static final NestedTransposeRule FILTER_TRANSPOSE = Config.FILTER.toRule();

  private NestedRules() {}

  /** Returns the rules in the order that adds the fewest Projects. */
  public static List<RelOptRule> all() {
    return List.of(
        ROW_FOLD,
        PROJECT_TRANSPOSE,
        SORT_TRANSPOSE,
        WINDOW_TRANSPOSE,
        JOIN_TRANSPOSE,
        SEMI_JOIN_TRANSPOSE,
        UNION_TRANSPOSE,
        UNNEST_TRANSPOSE,
        CORRELATE_TRANSPOSE,
        AGGREGATE_TRANSPOSE,
        EXPAND_TRANSPOSE,
        FILTER_TRANSPOSE);
  }

  /**
   * Runs the enabled rules until none fires, in sub-queries too. Returns {@code rel} itself if none
   * does.
   */
  public static RelNode prune(RelNode rel, Predicate<RelOptRule> enabled) {
    List<RelOptRule> rules = all().stream().filter(enabled).toList();

    RelNode pruned = prune(rel, rules);
    RelNode shared =
        rules.contains(PROJECT_TRANSPOSE) ? SharedLeaves.narrow(pruned, PROJECT_TRANSPOSE) : pruned;
    return shared.equals(pruned) ? pruned : prune(shared, enabled);
  }

  private static RelNode prune(RelNode rel, List<RelOptRule> rules) {
    // A planner does not look into expressions.
    RexShuttle subQueries = Plans.onSubQueries(query -> prune(query, rules));
    RelNode outer =
        Plans.bottomUp(
            rel, node -> RowFoldRule.hasExpressions(node) ? node.accept(subQueries) : node);
    if (!holdsNested(outer) && !Plans.contains(outer, RowFoldRule::buildsRow)) {
      return outer;
    }
    RelNode pruned = Passes.together(rules, outer);
    return pruned.deepEquals(rel) ? rel : pruned;
  }

  /** Returns whether any operator of a plan has a struct, a collection or a map in its row. */
  public static boolean holdsNested(RelNode root) {
    return Plans.operators(root).anyMatch(NestedRules::hasNested);
  }

  static boolean hasNested(RelNode rel) {
    return rel.getRowType().getFieldList().stream().anyMatch(f -> FieldPath.isNested(f.getType()));
  }
}
