package dev.whittle.rules.nested;

import com.google.common.collect.Streams;
import com.google.common.graph.Traverser;
import dev.whittle.rules.nested.NestedTransposeRule.Config;
import java.util.List;
import java.util.function.Predicate;
import org.apache.calcite.plan.RelOptCostImpl;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.plan.hep.HepMatchOrder;
import org.apache.calcite.plan.hep.HepPlanner;
import org.apache.calcite.plan.hep.HepProgram;
import org.apache.calcite.rel.RelNode;
import org.apiguardian.api.API;

/** The rules that prune nested fields, and the pass that runs them. */
@API(status = API.Status.INTERNAL)
public final class NestedRules {
  public static final NestedTransposeRule JOIN_TRANSPOSE = Config.JOIN.toRule();
  public static final NestedTransposeRule SEMI_JOIN_TRANSPOSE = Config.SEMI_JOIN.toRule();
  public static final NestedTransposeRule PROJECT_TRANSPOSE = Config.PROJECT.toRule();
  public static final NestedTransposeRule UNION_TRANSPOSE = Config.UNION.toRule();

  private NestedRules() {}

  public static List<RelOptRule> all() {
    return List.of(JOIN_TRANSPOSE, SEMI_JOIN_TRANSPOSE, PROJECT_TRANSPOSE, UNION_TRANSPOSE);
  }

  /** Runs the enabled rules until none fires. Returns {@code rel} itself if none does. */
  public static RelNode prune(RelNode rel, Predicate<RelOptRule> enabled) {
    List<RelOptRule> rules = all().stream().filter(enabled).toList();
    if (rules.isEmpty() || !holdsStruct(rel)) {
      return rel;
    }
    HepProgram program =
        HepProgram.builder().addMatchOrder(HepMatchOrder.TOP_DOWN).addRuleCollection(rules).build();
    // As a DAG, Hep would merge subtrees that differ only in the names of their columns.
    boolean noDag = true;
    HepPlanner planner = new HepPlanner(program, null, noDag, null, RelOptCostImpl.FACTORY);
    planner.setRoot(rel);
    RelNode pruned = planner.findBestExp();
    return pruned.deepEquals(rel) ? rel : pruned;
  }

  private static boolean holdsStruct(RelNode root) {
    return Streams.stream(Traverser.<RelNode>forGraph(RelNode::getInputs).breadthFirst(root))
        .anyMatch(NestedTransposeRule::hasStruct);
  }
}
