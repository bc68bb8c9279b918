package dev.whittle.rules.nested;

import dev.whittle.rules.decision.Passes;
import dev.whittle.rules.walk.Plans;
import java.util.List;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rex.RexShuttle;
import org.apiguardian.api.API;

/** The phase that prunes nested fields. */
@API(status = API.Status.INTERNAL)
public final class NestedFields {
  private NestedFields() {}

  /**
   * Runs some of the nested rules until none fires, also in sub-queries and shared sub-plans.
   * Returns {@code rel} itself if none does.
   */
  public static RelNode prune(RelNode rel, List<? extends RelOptRule> rules) {
    // A planner does not look into expressions.
    RexShuttle subQueries = Plans.onSubQueries(query -> prune(query, rules));
    RelNode outer =
        Plans.bottomUp(rel, node -> Plans.hasExpressions(node) ? node.accept(subQueries) : node);
    if (!Plans.contains(outer, node -> Plans.hasNested(node) || RowFoldRule.buildsRow(node))) {
      return outer;
    }
    RelNode pruned = Passes.together(rules, outer);
    RelOptRule intoProjects = NestedTransposeRule.Config.PROJECT.toRule();
    RelNode shared =
        rules.contains(intoProjects) ? SharedLeaves.narrow(pruned, intoProjects) : pruned;
    return shared.equals(pruned) ? pruned : prune(shared, rules);
  }
}
