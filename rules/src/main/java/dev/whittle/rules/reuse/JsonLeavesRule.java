package dev.whittle.rules.reuse;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Iterables;
import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.Multimap;
import dev.whittle.rex.Expr;
import dev.whittle.rex.ExprGraph;
import dev.whittle.rex.JsonFamily;
import dev.whittle.rex.ReusePolicy;
import dev.whittle.rex.Siblings;
import dev.whittle.rules.decision.Decisions;
import dev.whittle.rules.host.Joins;
import dev.whittle.rules.host.Operators;
import dev.whittle.rules.host.Traits;
import dev.whittle.rules.program.RuleConfig;
import dev.whittle.rules.program.WhittleRule;
import dev.whittle.rules.walk.Plans;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.calcite.plan.RelOptRuleCall;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Sort;

/**
 * Takes the values of a JSON text below a join or a sort, and leaves the text behind. It is off by
 * default, because the calls then run on rows that the operator drops.
 *
 * <pre>
 * Project JSON_VALUE(doc, '$.a')        Project $json_value
 *   Join                           =&gt;     Join
 *     Scan logs                             Project id, $json_value := JSON_VALUE(doc, '$.a')
 * </pre>
 *
 * <ul>
 *   <li>Each use of the text is a call that cannot fail and gives NULL for NULL, so it may run
 *       early, and before a row is padded.
 *   <li>The join or the sort does not read the text itself.
 * </ul>
 *
 * <p>It ends because each firing moves calls down the plan.
 */
public final class JsonLeavesRule extends WhittleRule {
  private JsonLeavesRule(RuleConfig<JsonLeavesRule> config) {
    super(config);
  }

  @Override
  public void onMatch(RelOptRuleCall call) {
    RelNode top = call.rel(0);
    ExprGraph graph = new ExprGraph();
    Layer layer = Layer.fuseToStack(graph, top, ReusePolicy.DEFAULT);
    RelNode holder = Plans.stripped(layer.input());
    boolean isJoin = holder instanceof Join join && Joins.isPlain(join);
    if (layer.isPinned()
        || holder.getConvention() != top.getConvention()
        || !(isJoin || config.choice().operators().keepsColumns(holder))) {
      return;
    }
    Multimap<Expr, Expr> leaves = leaves(layer, holder);
    Operators operators = leaves.isEmpty() ? null : Operators.of(call);
    if (operators == null) {
      return;
    }
    // A text's first value takes its place, and the others go to the end of its input.
    List<Expr> row = new ArrayList<>();
    List<RelNode> inputs = new ArrayList<>();
    int first = 0;
    for (RelNode input : holder.getInputs()) {
      int end = Math.min(first + input.getRowType().getFieldCount(), layer.inputs().size());
      List<Expr> old = layer.inputs().subList(first, end);
      List<Expr> values =
          new ArrayList<>(
              old.stream().map(column -> Iterables.getFirst(leaves.get(column), column)).toList());
      old.forEach(column -> leaves.get(column).stream().skip(1).forEach(values::add));
      inputs.add(values.equals(old) ? input : below(input, old, values, top, graph, operators));
      row.addAll(values);
      first = end;
    }
    RelNode narrow =
        holder instanceof Join join
            ? Joins.over(join, inputs.get(0), inputs.get(1))
            : holder.copy(holder.getTraitSet(), inputs);
    Decisions.fired(
        this,
        holder,
        () ->
            leaves.keySet().stream()
                .map(
                    text ->
                        "carries the values of "
                            + text.describe(layer.inputNames())
                            + " in place of the text")
                .collect(joining("; ")));
    replace(
        call,
        new Layer(narrow, row, layer.condition(), layer.projects(), layer.rowType())
            .write(top, top.getTraitSet(), operators));
  }

  /** Returns the calls on each text of which nothing else is read. */
  private Multimap<Expr, Expr> leaves(Layer layer, RelNode holder) {
    Multimap<Expr, Expr> leaves = LinkedHashMultimap.create();
    Set<Expr> reached = Expr.postOrder(layer.roots(), node -> isLeaf(node, layer));
    reached.stream()
        .filter(node -> isLeaf(node, layer))
        .forEach(node -> leaves.put(node.operands().get(0), node));
    Set<Integer> own = new HashSet<>(Traits.keys(holder));
    own.addAll(
        holder instanceof Join join
            ? RelOptUtil.InputFinder.bits(join.getCondition()).asList()
            : holder instanceof Sort sort ? sort.getCollation().getKeys() : List.of());
    for (Expr text : List.copyOf(leaves.keySet())) {
      if (reached.contains(text) || own.contains(layer.inputs().indexOf(text))) {
        decline(
            holder,
            () -> text.describe(layer.inputNames()) + " is used whole, or by a call that may fail");
        leaves.removeAll(text);
      }
    }
    return leaves;
  }

  private static boolean isLeaf(Expr node, Layer layer) {
    return Siblings.hasSubject(node)
        && layer.inputs().contains(node.operands().get(0))
        && JsonFamily.cannotFail(Siblings.overColumn(node));
  }

  private static RelNode below(
      RelNode input,
      List<Expr> old,
      List<Expr> values,
      RelNode like,
      ExprGraph graph,
      Operators operators) {
    // A join may have made the columns nullable.
    List<Expr> columns = graph.columns(input.getRowType());
    List<Expr> projects = graph.rewrite(values, ExprGraph.pairs(old, columns));
    return Layer.of(input, columns, null, projects)
        .write(like, Columns.traitsAbove(input, like), operators);
  }

  /** Rule configuration. */
  public interface Config {
    RuleConfig<JsonLeavesRule> DEFAULT =
        RuleConfig.of(JsonLeavesRule::new, RelNode.class, Layer::isLayer);
  }
}
