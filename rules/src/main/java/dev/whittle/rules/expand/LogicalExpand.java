package dev.whittle.rules.expand;

import static java.util.Objects.requireNonNull;

import dev.whittle.rex.ReusePolicy;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.plan.RelOptPlanner;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelInput;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/** An {@link Expand} that is not tied to an engine. */
public final class LogicalExpand extends Expand {
  private LogicalExpand(
      RelTraitSet traits,
      RelNode input,
      List<Branch> branches,
      List<String> names,
      @Nullable ReusePolicy sharing) {
    super(input.getCluster(), traits, input, branches, names, sharing);
  }

  /** Reads an Expand from JSON. If it shared calls, it does so under the default policy. */
  public LogicalExpand(RelInput json) {
    this(
        json.getTraitSet(),
        json.getInput(),
        branches(json),
        requireNonNull(json.getStringList("fields")),
        json.get("lazy") == null ? null : ReusePolicy.DEFAULT);
  }

  private static List<Branch> branches(RelInput json) {
    List<RexNode> columns = requireNonNull(json.getExpressionList("branches"));
    int width = requireNonNull(json.getStringList("fields")).size();
    List<Branch> branches = new ArrayList<>();
    for (ImmutableBitSet gates : requireNonNull(json.getBitSetList("gates"))) {
      int start = branches.size() * width;
      branches.add(new Branch(columns.subList(start, start + width), gates));
    }
    return branches;
  }

  /**
   * Creates an Expand. A column has one type in all branches, though it may be nullable in some.
   *
   * @param names a name for each column of a branch
   */
  public static LogicalExpand create(RelNode input, List<Branch> branches, List<String> names) {
    RelTraitSet traits = input.getCluster().traitSetOf(Convention.NONE);
    return new LogicalExpand(traits, input, branches, names, null);
  }

  @Override
  public LogicalExpand copy(
      RelTraitSet traits, RelNode input, List<Branch> branches, @Nullable ReusePolicy sharing) {
    return new LogicalExpand(traits, input, branches, names(), sharing);
  }

  /** Gives a planner whose engine has no Expand a way to run one. */
  @Override
  public RelNode onRegister(RelOptPlanner planner) {
    planner.addRule(ExpandAsJoin.RULE);
    return super.onRegister(planner);
  }
}
