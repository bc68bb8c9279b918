package dev.whittle.rules.defer;

import dev.whittle.rex.ExprGraph;
import dev.whittle.rules.host.Joins;
import dev.whittle.rules.host.Operators;
import dev.whittle.rules.program.RuleConfig;
import dev.whittle.rules.program.WhittleRule;
import dev.whittle.rules.reuse.Layer;
import java.util.List;
import org.apache.calcite.plan.RelOptRuleCall;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinInfo;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/**
 * Computes a costly column after an operator that only drops rows: a Top-N, a filter, the filter on
 * a rank, a semi or an anti join, or an inner join on a unique key of the other side.
 *
 * <pre>
 * Sort by k fetch 3                   Project f(a), k
 *   Project f(a), k           =&gt;        Sort by k fetch 3
 *     Scan t                              Project a, k
 *                                           Scan t
 * </pre>
 *
 * <ul>
 *   <li>No row is multiplied or padded on the way, so the call runs on no new row.
 *   <li>Nothing on the way reads the column, and its calls run nowhere below.
 *   <li>The value is deterministic.
 *   <li>If rows are held or sent on the way, its arguments are no heavier than it is.
 * </ul>
 *
 * <p>It ends because each firing moves a call up the plan.
 */
public final class DeferCallRule extends WhittleRule {
  private DeferCallRule(RuleConfig<DeferCallRule> config) {
    super(config);
  }

  @Override
  public boolean mayHaveWork(RelNode plan) {
    return CostlyColumns.areIn(plan, policy());
  }

  @Override
  protected boolean applies(RelOptRuleCall call) {
    return !isVolcano(call);
  }

  @Override
  public void onMatch(RelOptRuleCall call) {
    RelNode top = call.rel(0);
    for (int input = 0; input < top.getInputs().size(); input++) {
      ImmutableBitSet read = dropsRowsBy(call, input);
      Operators operators = read == null ? null : Operators.of(call);
      if (read != null && operators != null) {
        Deferral deferral =
            new Deferral(config.choice(), top, operators, reason -> decline(top, () -> reason));
        RelNode result = deferral.past(input, read);
        if (result != null) {
          fire(call, result, deferral::saving);
          return;
        }
      }
    }
  }

  /**
   * Returns the columns by which an operator drops rows of an input, or null if it does more or
   * less.
   */
  private @Nullable ImmutableBitSet dropsRowsBy(RelOptRuleCall call, int input) {
    RelNode rel = call.rel(0);
    if (Layer.isLayer(rel)) {
      Layer layer = Layer.read(new ExprGraph(), rel);
      return layer.condition() == null || layer.isPinned()
          ? null
          : Deferral.columnsOf(layer, List.of(layer.condition()));
    }
    if (!(rel instanceof Join join)) {
      return config.choice().operators().dropsRowsBy(rel);
    }
    JoinInfo keys = join.analyzeCondition();
    boolean onlyDrops =
        Joins.isPlain(join)
            && (join.getJoinType().projectsRight()
                ? join.getJoinType() == JoinRelType.INNER
                    && !keys.leftKeys.isEmpty()
                    && CostlyColumns.areIn(join.getInput(input), policy())
                    && Boolean.TRUE.equals(
                        call.getMetadataQuery()
                            .areColumnsUnique(
                                join.getInput(1 - input),
                                input == 0 ? keys.rightSet() : keys.leftSet()))
                : input == 0);
    int first = input * join.getLeft().getRowType().getFieldCount();
    return onlyDrops
        ? RelOptUtil.InputFinder.bits(join.getCondition())
            .intersect(
                ImmutableBitSet.range(
                    first, first + join.getInput(input).getRowType().getFieldCount()))
            .shift(-first)
        : null;
  }

  /** Rule configuration. */
  public interface Config {
    RuleConfig<DeferCallRule> DEFAULT =
        RuleConfig.of(
            DeferCallRule::new,
            RelNode.class,
            rel -> !(rel instanceof Project) && rel.getVariablesSet().isEmpty());
  }
}
