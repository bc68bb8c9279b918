package dev.whittle.rules.match;

import com.google.common.collect.ImmutableMap;
import dev.whittle.rules.program.Capability;
import dev.whittle.rules.program.FallbackRule;
import java.util.List;
import java.util.Map;
import org.apache.calcite.plan.RelOptPlanner;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelWriter;
import org.apache.calcite.rel.core.Match;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apiguardian.api.API;

/**
 * A Match that says whether the aggregates of its DEFINEs are lazy, and shows all its clauses in
 * EXPLAIN. Calcite's leaves out the measures, so a planner takes two that differ only there for
 * one.
 */
@Capability.Needs(Capability.MARKED_MATCH)
public class MarkedMatch extends Match {
  private static final RelOptRule UNMARK =
      FallbackRule.of(
          "MatchUnmarkRule",
          MarkedMatch.class,
          (match, b) -> match.clauses().writePlain(match, match.getInput()));

  private final Clauses clauses;
  private final boolean lazy;

  /** Creates a Match with the pattern and the options of {@code like}. */
  @API(status = API.Status.INTERNAL)
  public MarkedMatch(Match like, RelTraitSet traits, RelNode input, Clauses clauses, boolean lazy) {
    super(
        like.getCluster(),
        traits,
        input,
        clauses.rowType(),
        like.getPattern(),
        like.isStrictStart(),
        like.isStrictEnd(),
        clauses.definitions(),
        // Calcite's constructor takes time quadratic in their aggregates, at each copy.
        Map.of(),
        like.getAfter(),
        like.getSubsets(),
        like.isAllRows(),
        clauses.partitionKeys(),
        clauses.orderKeys(),
        like.getInterval());
    this.clauses = clauses;
    this.lazy = lazy;
  }

  @Override
  public ImmutableMap<String, RexNode> getMeasures() {
    return ImmutableMap.copyOf(clauses.measures());
  }

  /** Returns whether an aggregate of a DEFINE runs only when evaluation reaches it. */
  public boolean isLazy() {
    return lazy;
  }

  @API(status = API.Status.INTERNAL)
  public Clauses clauses() {
    return clauses;
  }

  @Override
  public MarkedMatch copy(RelTraitSet traits, List<RelNode> inputs) {
    return new MarkedMatch(this, traits, sole(inputs), clauses, lazy);
  }

  /** Returns a logical Match with its DEFINEs and measures rewritten; this one if they stay. */
  @API(status = API.Status.INTERNAL)
  public Match rewrite(RexShuttle shuttle) {
    Clauses rewritten = clauses.rewrite(column -> column, shuttle);
    return rewritten.equals(clauses) ? this : rewritten.write(this, input);
  }

  /** Gives a planner with no use for the mark a way to drop it. */
  @Override
  public RelNode onRegister(RelOptPlanner planner) {
    if (getClass() == MarkedMatch.class) {
      planner.addRule(UNMARK);
    }
    return super.onRegister(planner);
  }

  @Override
  public RelWriter explainTerms(RelWriter writer) {
    // Expressions go as text, in which A.x differs from B.x.
    return writer
        .input("input", input)
        .item("partition", partitionKeys.asList())
        .item("order", orderKeys)
        .item("passed", clauses.passed())
        .item("measures", getMeasures().toString())
        .item("allRows", allRows)
        .item("after", after)
        .item("pattern", pattern)
        .itemIf("isStrictStarts", true, strictStart)
        .itemIf("isStrictEnds", true, strictEnd)
        .itemIf("interval", interval, interval != null)
        .itemIf("subsets", subsets, !subsets.isEmpty())
        .item("define", patternDefinitions.toString())
        .itemIf("lazy", Reads.aggregates(patternDefinitions.values()), lazy);
  }
}
