package dev.whittle.rules.reuse;

import dev.whittle.rex.Expr;
import dev.whittle.rex.ExprBuilder;
import dev.whittle.rex.ExprGraph;
import dev.whittle.rex.RexTrees;
import dev.whittle.rex.RexWriter;
import dev.whittle.rules.decision.Decisions;
import dev.whittle.rules.host.Joins;
import dev.whittle.rules.program.ReplacingRule;
import dev.whittle.rules.program.RuleConfig;
import dev.whittle.rules.walk.Plans;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.plan.RelOptRuleCall;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.logical.LogicalJoin;
import org.apache.calcite.rel.logical.LogicalProject;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/**
 * Puts a computed key of an outer join back behind the terms that the query wrote before it.
 * Calcite's converter makes each key a column, which runs for every row.
 *
 * <pre>
 * Join left on g AND k = id             Join left on g AND k = id
 *   Project g := c &lt;&gt; 0, k := 12 / c  =&gt;    Project g := c &lt;&gt; 0, k := CASE WHEN c &lt;&gt; 0 THEN 12 / c END
 * </pre>
 *
 * <ul>
 *   <li>The side keeps its unmatched rows. On any other, the terms become a filter.
 *   <li>Nothing but later terms of the condition reads the key.
 *   <li>The terms cannot fail, and read only this side.
 * </ul>
 *
 * <p>It ends because it leaves a key that has its guard.
 */
public final class JoinKeyGuardRule extends ReplacingRule {
  private JoinKeyGuardRule(RuleConfig<JoinKeyGuardRule> config) {
    super(config);
  }

  @Override
  public void onMatch(RelOptRuleCall call) {
    Project top = call.rel(0);
    Join join = call.rel(1);
    for (int side = 0; side < 2; side++) {
      RelNode guarded =
          Joins.pads(join, 1 - side)
                  && Plans.stripped(join.getInput(side)) instanceof LogicalProject keys
              ? guard(top, join, side, keys)
              : null;
      if (guarded != null) {
        List<RelNode> inputs =
            side == 0 ? List.of(guarded, join.getRight()) : List.of(join.getLeft(), guarded);
        List<RelDataTypeField> row =
            inputs.stream().flatMap(input -> input.getRowType().getFieldList().stream()).toList();
        RexNode condition =
            join.getCondition()
                .accept(
                    RexTrees.onColumns(
                        ref -> new RexInputRef(ref.getIndex(), row.get(ref.getIndex()).getType())));
        RelNode rebuilt =
            Joins.copy(join, join.getTraitSet(), condition, inputs.get(0), inputs.get(1));
        replace(call, top.copy(top.getTraitSet(), List.of(rebuilt)));
        return;
      }
    }
  }

  private @Nullable RelNode guard(Project top, Join join, int side, Project keys) {
    ExprGraph graph = new ExprGraph();
    ExprBuilder builder = new ExprBuilder(graph, join.getCluster().getRexBuilder());
    Layer layer = Layer.read(graph, keys);
    int first = side * join.getLeft().getRowType().getFieldCount();
    ImmutableBitSet own = ImmutableBitSet.range(first, first + layer.projects().size());
    ImmutableBitSet read = RelOptUtil.InputFinder.bits(top.getProjects(), null);
    List<Expr> columns = new ArrayList<>(layer.projects());
    List<Expr> guards = new ArrayList<>();
    if (hasNullKey(join, 1 - side)) {
      guards.add(graph.read(join.getCluster().getRexBuilder().makeLiteral(false), List.of()));
    }
    for (RexNode term :
        layer.isPinned() ? List.<RexNode>of() : RelOptUtil.conjunctions(join.getCondition())) {
      ImmutableBitSet columnsOfTerm = RelOptUtil.InputFinder.bits(term);
      for (int column : columnsOfTerm.intersect(own).except(read)) {
        Expr key = columns.get(column - first);
        if (!guards.isEmpty()
            && key.isStable()
            && !key.cannotFail()
            && !(key.kind() == SqlKind.CASE && key.operands().get(0).equals(builder.and(guards)))) {
          columns.set(column - first, builder.when(builder.and(guards), key));
        }
      }
      read = read.union(columnsOfTerm);
      Expr guard =
          own.contains(columnsOfTerm)
              ? graph.read(RexUtil.shift(term, -first), layer.projects())
              : null;
      if (guard != null && guard.cannotFail()) {
        guards.add(guard);
      }
    }
    if (columns.equals(layer.projects())) {
      Decisions.declinedEach(
          this,
          join,
          () ->
              guards.isEmpty() || layer.projects().stream().allMatch(Expr::cannotFail)
                  ? List.of()
                  : List.of("no unread key follows a guard"));
      return null;
    }
    Decisions.fired(this, join, () -> "a key runs only where the terms before it hold");
    return keys.copy(
        keys.getTraitSet(),
        keys.getInput(),
        RexWriter.over(layer.inputs()).write(columns),
        Columns.rowType(keys, columns, keys.getRowType().getFieldNames()));
  }

  /** No pair matches then, and Calcite's simplifier would have dropped the whole condition. */
  private static boolean hasNullKey(Join join, int side) {
    return Plans.stripped(join.getInput(side)) instanceof Project keys
        && RelOptUtil.conjunctions(join.getCondition()).stream()
            .filter(term -> term.isA(SqlKind.EQUALS))
            .flatMap(term -> ((RexCall) term).getOperands().stream())
            .map(
                key ->
                    key instanceof RexInputRef ref
                        ? ref.getIndex() - side * join.getLeft().getRowType().getFieldCount()
                        : -1)
            .anyMatch(
                key ->
                    key >= 0
                        && key < keys.getProjects().size()
                        && RexUtil.isNull(keys.getProjects().get(key)));
  }

  /** Rule configuration. */
  public interface Config {
    RuleConfig<JoinKeyGuardRule> DEFAULT =
        RuleConfig.of(
            JoinKeyGuardRule::new,
            LogicalProject.class,
            project -> project.getVariablesSet().isEmpty(),
            b ->
                b.oneInput(
                    input ->
                        input
                            .operand(LogicalJoin.class)
                            .predicate(
                                join -> join.getJoinType().isOuterJoin() && Joins.isPlain(join))
                            .anyInputs()));
  }
}
