package dev.whittle.rules.reuse;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.whittle.rex.Expr;
import dev.whittle.rex.ExprBuilder;
import dev.whittle.rex.ExprGraph;
import dev.whittle.rex.ReusePolicy;
import dev.whittle.rex.RexWriter;
import dev.whittle.rex.Verdict;
import dev.whittle.rex.Verdict.Lifetime;
import dev.whittle.rules.decision.Decisions;
import dev.whittle.rules.host.Joins;
import dev.whittle.rules.host.Operators;
import dev.whittle.rules.program.RuleConfig;
import dev.whittle.rules.program.WhittleRule;
import dev.whittle.rules.volcano.CallCosts;
import dev.whittle.rules.walk.Plans;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.plan.RelOptRuleCall;
import org.apache.calcite.rel.RelDistribution;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.RelFactories;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.core.Values;
import org.apache.calcite.rel.metadata.BuiltInMetadata;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.schema.StreamableTable;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.tools.RelBuilder;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/**
 * Has a costly call in a join's condition that reads one side run once for a row of that side, and
 * not once a pair.
 *
 * <pre>
 * Join f(l.a) &lt; r.a            Join $f &lt; r.a
 *   Scan l               =&gt;      Project a, $f := CASE WHEN has_rows THEN f(a) END
 *   Scan r                         Join
 *                                    Scan l
 *                                    Aggregate of the first row of r
 *                                Scan r
 * </pre>
 *
 * <p>A value that the side has computed anyway is just carried up. Any other becomes a column only
 * if no call runs on a new row:
 *
 * <ul>
 *   <li>The join has no keys, and no term guards the call, so every pair runs it.
 *   <li>The other side is known to have a row, or is a plain scan, whose first row can be asked for
 *       ahead without sending it between nodes.
 *   <li>The value is small and cannot change, as the join may hold it.
 * </ul>
 *
 * <p>It ends because each firing takes a call out of the condition.
 */
public final class JoinCallRule extends WhittleRule {
  private static final Set<RelDistribution.Type> WHOLE =
      Set.of(
          RelDistribution.Type.ANY,
          RelDistribution.Type.SINGLETON,
          RelDistribution.Type.BROADCAST_DISTRIBUTED);

  private JoinCallRule(RuleConfig<JoinCallRule> config) {
    super(config);
  }

  @Override
  protected boolean applies(RelOptRuleCall call) {
    return Layer.hasCostlyCall(call.rel(0), policy())
        && (!isVolcano(call) || CallCosts.areCharged(call.rel(0).getCluster()));
  }

  @Override
  public void onMatch(RelOptRuleCall call) {
    for (int side = 0; side < 2; side++) {
      RelNode result = new Side(call, side).rewrite();
      if (result != null) {
        replace(call, result);
        return;
      }
    }
  }

  /** The calls of a condition on one input. */
  private final class Side {
    private final RelOptRuleCall call;
    private final Join join;
    private final int side;
    private final RelNode input;
    private final ExprGraph graph = new ExprGraph();
    private final ExprBuilder builder;
    private final List<List<Expr>> columns;
    private final List<Expr> own;
    private final Expr condition;
    private final ReusePolicy policy = policy().forColumns();

    Side(RelOptRuleCall call, int side) {
      this.call = call;
      this.join = call.rel(0);
      this.side = side;
      this.input = join.getInput(side);
      this.builder = new ExprBuilder(graph, join.getCluster().getRexBuilder());
      this.columns = join.getInputs().stream().map(rel -> graph.columns(rel.getRowType())).toList();
      this.own = columns.get(side);
      this.condition = graph.read(join.getCondition(), Expr.concat(columns.get(0), columns.get(1)));
    }

    @Nullable RelNode rewrite() {
      List<Expr> calls =
          Expr.postOrder(List.of(condition)).stream()
              .filter(node -> Verdict.isWorthKeeping(node, Lifetime.PASSING, policy))
              .filter(
                  node ->
                      Collections.disjoint(Expr.postOrder(List.of(node)), columns.get(1 - side)))
              .toList();
      Operators operators = calls.isEmpty() || condition.isPinned() ? null : Operators.of(call);
      if (operators == null) {
        return null;
      }
      ComputedValues source = new ValueTracer(graph, config.choice(), join, operators).trace(input);
      Map<Expr, Expr> values = graph.replace(calls, ExprGraph.pairs(own, source.columns()));
      List<Expr> carried =
          calls.stream()
              .filter(
                  use ->
                      Verdict.isWorthKeeping(use, Lifetime.HELD, policy)
                          && source.has(requireNonNull(values.get(use))))
              .toList();
      if (!carried.isEmpty() && config.choice().isEnabled(CalcCarryRule.Config.DEFAULT.toRule())) {
        say(carried, "is read from below, not computed for each pair");
        return over(
            source.widen().apply(carried.stream().map(values::get).toList()), carried, operators);
      }
      List<Expr> outermost =
          Expr.postOrder(List.of(condition), calls::contains).stream()
              .filter(calls::contains)
              .filter(use -> !config.choice().operators().keepsCalls(join) && isSafe(use))
              .toList();
      if (outermost.isEmpty()) {
        return null;
      }
      say(outermost, "runs once a row, not once a pair");
      return over(hoist(outermost, operators), outermost, operators);
    }

    private boolean isSafe(Expr use) {
      String obstacle = obstacle(use);
      if (obstacle != null) {
        decline(join, () -> "`" + describe(use) + "` runs for each pair, as " + obstacle);
      }
      return obstacle == null;
    }

    private @Nullable String obstacle(Expr use) {
      if (!join.analyzeCondition().leftKeys.isEmpty()
          || !policy.alwaysRun(List.of(condition)).contains(use)
          || (side == 1 && !join.getJoinType().projectsRight())) {
        return "some rows may reach it in none";
      }
      if (!Verdict.isWorthKeeping(use, Lifetime.HELD, policy)) {
        return "its value may be large";
      }
      if (hasOneRowAtMost() && Plans.operators(input).anyMatch(this::joinsCalls)) {
        return "a row is in one pair, and a host may spare other calls by ordering the joins anew";
      }
      boolean isInOr =
          condition.conjuncts().stream()
              .anyMatch(
                  term -> term.kind() == SqlKind.OR && Expr.postOrder(List.of(term)).contains(use));
      if (isInOr && Plans.operators(input).anyMatch(JoinCallRule::isPartitioned)) {
        return "a host may filter the side by its OR before it sends the rows";
      }
      boolean canAsk =
          join.getConvention() == Convention.NONE
              && Plans.operators(other()).allMatch(JoinCallRule::isPlainRead);
      if (hasRows()) {
        return null;
      }
      return !canAsk
          ? "the other side may be empty"
          : Plans.operators(other()).anyMatch(JoinCallRule::isPartitioned)
              ? "the other side may be empty, and to ask would send rows between nodes"
              : null;
    }

    private RelNode other() {
      return join.getInput(1 - side);
    }

    private boolean hasRows() {
      return Objects.requireNonNullElse(call.getMetadataQuery().getMinRowCount(other()), 0d) >= 1;
    }

    private boolean hasOneRowAtMost() {
      return Objects.requireNonNullElse(call.getMetadataQuery().getMaxRowCount(other()), 2d) <= 1;
    }

    private boolean joinsCalls(RelNode rel) {
      return rel instanceof Join
          && Plans.operators(rel).anyMatch(part -> Layer.hasCostlyCall(part, policy()));
    }

    private RelNode hoist(List<Expr> calls, Operators operators) {
      if (hasRows()) {
        return new Layer(input, own, null, Expr.concat(own, calls), Columns.append(input, calls))
            .write(join, Columns.traitsAbove(input, join), operators);
      }
      RelBuilder b = RelFactories.LOGICAL_BUILDER.create(join.getCluster(), null);
      b.push(input)
          .push(other())
          .project(List.of(b.literal(0)), List.of("DUMMY"))
          .limit(0, 1)
          .aggregate(b.groupKey(), b.countStar("$rows"))
          // As for a scalar sub-query. Into an inner join, a host would push the condition above.
          .join(JoinRelType.LEFT);
      RexNode test = b.greaterThan(b.field(own.size()), b.literal(0));
      List<Expr> row = Expr.concat(own, List.of(graph.column(b.field(own.size()).getType())));
      List<Expr> guarded =
          calls.stream().map(use -> builder.when(graph.read(test, row), use)).toList();
      return new Layer(
              b.build(), row, null, Expr.concat(own, guarded), Columns.append(input, guarded))
          .asFilterAndProject(operators);
    }

    /** Rebuilds the join on an input that has a further column for each of {@code calls}. */
    private RelNode over(RelNode wider, List<Expr> calls, Operators operators) {
      List<Expr> added = Util.skip(graph.columns(wider.getRowType()), own.size());
      List<Expr> row =
          side == 0
              ? Expr.concat(Expr.concat(own, added), columns.get(1))
              : Expr.concat(Expr.concat(columns.get(0), own), added);
      Join shifted = Joins.over(join, side == 0 ? wider : other(), side == 0 ? other() : wider);
      Join rebuilt =
          Joins.on(
              shifted,
              RexWriter.over(row)
                  .write(graph.rewrite(List.of(condition), ExprGraph.pairs(calls, added)).get(0)));
      List<Expr> output = graph.columns(rebuilt.getRowType());
      List<Expr> kept =
          IntStream.range(0, output.size())
              .filter(column -> !added.contains(row.get(column)))
              .mapToObj(output::get)
              .toList();
      return new Layer(rebuilt, output, null, kept, join.getRowType())
          .write(join, join.getTraitSet(), operators);
    }

    private String describe(Expr use) {
      return use.describe(
          Stream.concat(
                  join.getLeft().getRowType().getFieldNames().stream(),
                  join.getRight().getRowType().getFieldNames().stream())
              .toList());
    }

    private void say(List<Expr> calls, String saving) {
      Decisions.fired(
          JoinCallRule.this,
          join,
          () ->
              calls.stream()
                  .map(use -> "`" + describe(use) + "` " + saving)
                  .collect(joining("; ")));
    }
  }

  private static boolean isPartitioned(RelNode rel) {
    boolean isKnown =
        rel instanceof TableScan
            && Plans.hasMetadata(rel, BuiltInMetadata.Distribution.Handler.class);
    RelDistribution rows = isKnown ? rel.getCluster().getMetadataQuery().distribution(rel) : null;
    return rows != null && !WHOLE.contains(rows.getType());
  }

  /**
   * Returns whether reading an operator's first row a second time repeats no call, and cannot fail.
   */
  private static boolean isPlainRead(RelNode rel) {
    return rel instanceof Values
        || (rel instanceof TableScan scan && scan.getTable().unwrap(StreamableTable.class) == null)
        || (Layer.isLayer(rel)
            && Layer.read(new ExprGraph(), rel).roots().stream().allMatch(Expr::cannotFail));
  }

  /** Rule configuration. */
  public interface Config {
    RuleConfig<JoinCallRule> DEFAULT = RuleConfig.of(JoinCallRule::new, Join.class, Joins::isPlain);
  }
}
