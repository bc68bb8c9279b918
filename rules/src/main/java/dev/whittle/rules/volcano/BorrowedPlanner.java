package dev.whittle.rules.volcano;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.apache.calcite.plan.RelOptPlanner;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.plan.RelRule;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.util.Util;
import org.apiguardian.api.API;

/** Changes the rules of a caller's planner, and puts them back in their order when it is closed. */
@API(status = API.Status.INTERNAL)
public final class BorrowedPlanner implements AutoCloseable {
  private final RelOptPlanner planner;
  private final List<RelOptRule> original;
  private final List<RelOptRule> added = new ArrayList<>();
  private int firstRemoved;

  public BorrowedPlanner(RelOptPlanner planner) {
    this.planner = planner;
    this.original = planner.getRules();
    this.firstRemoved = original.size();
  }

  public void add(RelOptRule rule) {
    if (planner.addRule(rule)) {
      added.add(rule);
    }
  }

  /** Puts other rules in the place of one, if the planner has it. */
  public void replace(RelOptRule rule, RelOptRule... others) {
    if (planner.removeRule(rule)) {
      firstRemoved = Math.min(firstRemoved, original.indexOf(rule));
      List.of(others).forEach(this::add);
    }
  }

  /** Lets a rule fire only where the last operator that it matches passes a test. */
  public <N extends RelNode> void restrict(RelRule<?> rule, Class<N> last, Predicate<N> test) {
    replace(
        rule,
        new RestrictedRule(
            rule.toString(), rule, call -> test.test(last.cast(Util.last(call.getRelList())))));
  }

  @Override
  public void close() {
    added.forEach(planner::removeRule);
    for (RelOptRule rule : Util.skip(original, firstRemoved)) {
      planner.removeRule(rule);
      planner.addRule(rule);
    }
  }
}
