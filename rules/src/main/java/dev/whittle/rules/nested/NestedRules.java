package dev.whittle.rules.nested;

import com.google.common.collect.Streams;
import com.google.common.graph.Traverser;
import dev.whittle.rex.path.FieldPath;
import dev.whittle.rules.decision.Passes;
import dev.whittle.rules.nested.NestedTransposeRule.Config;
import dev.whittle.rules.walk.Plans;
import java.util.List;
import java.util.function.Predicate;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.plan.hep.HepMatchOrder;
import org.apache.calcite.plan.hep.HepProgram;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rex.RexFieldAccess;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexSubQuery;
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

  /** Returns whether a rule makes only operators and functions that Calcite itself has. */
  public static boolean isPortable(RelOptRule rule) {
    return !rule.equals(UNNEST_TRANSPOSE);
  }

  /**
   * Runs the enabled rules until none fires, in sub-queries too. Returns {@code rel} itself if none
   * does.
   */
  public static RelNode prune(RelNode rel, Predicate<RelOptRule> enabled) {
    List<RelOptRule> rules = all().stream().filter(enabled).toList();
    if (rules.isEmpty()) {
      return rel;
    }
    HepProgram program =
        HepProgram.builder().addMatchOrder(HepMatchOrder.TOP_DOWN).addRuleCollection(rules).build();
    return prune(rel, program);
  }

  private static RelNode prune(RelNode rel, HepProgram program) {
    SubQueries subQueries = new SubQueries(program);
    RelNode outer = subQueries.visit(rel);
    if (!subQueries.sawFoldable && !holdsNested(outer)) {
      return outer;
    }
    RelNode pruned = Passes.run(program, outer);
    return pruned.deepEquals(rel) ? rel : pruned;
  }

  /** Returns whether any operator of a plan has a struct, a collection or a map in its row. */
  public static boolean holdsNested(RelNode root) {
    return Streams.stream(
            Traverser.<RelNode>forGraph(rel -> rel.stripped().getInputs()).breadthFirst(root))
        .anyMatch(NestedRules::hasNested);
  }

  static boolean hasNested(RelNode rel) {
    return rel.getRowType().getFieldList().stream().anyMatch(f -> FieldPath.isNested(f.getType()));
  }

  /** Prunes the plans inside expressions, which a planner does not look into. */
  private static final class SubQueries extends RexShuttle {
    private final HepProgram program;
    private boolean sawFoldable;

    SubQueries(HepProgram program) {
      this.program = program;
    }

    RelNode visit(RelNode rel) {
      return Plans.bottomUp(
          rel, node -> RowFoldRule.hasExpressions(node) ? node.accept(this) : node);
    }

    @Override
    public RexNode visitSubQuery(RexSubQuery subQuery) {
      RexSubQuery visited = (RexSubQuery) super.visitSubQuery(subQuery);
      RelNode pruned = prune(visited.rel, program);
      return pruned.equals(visited.rel) ? visited : visited.clone(pruned);
    }

    @Override
    public RexNode visitFieldAccess(RexFieldAccess access) {
      sawFoldable |= RowFoldRule.isFoldable(access);
      return super.visitFieldAccess(access);
    }
  }
}
