package dev.whittle.rules.expand;

import dev.whittle.rex.Expr;
import dev.whittle.rex.ExprGraph;
import dev.whittle.rex.ReusePolicy;
import dev.whittle.rex.Verdict;
import dev.whittle.rules.decision.Decisions;
import dev.whittle.rules.program.ReplacingRule;
import dev.whittle.rules.program.RuleConfig;
import dev.whittle.rules.reuse.Layer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.calcite.plan.RelOptRuleCall;
import org.apiguardian.api.API;

/**
 * Computes what the branches of an Expand have in common once a row, in a Project below it.
 *
 * <pre>
 * Expand [u, f(t) &lt;= 1], [u, f(t) &lt;= 7]       Expand [u, f &lt;= 1], [u, f &lt;= 7]
 *   Scan                                  =&gt;     Project u, f := f(t)
 *                                                  Scan
 * </pre>
 *
 * <ul>
 *   <li>A call is hoisted only if it runs for every row anyway. One whose every use is in a CASE
 *       arm or behind a gate stays, and the Expand is marked to share it lazily.
 *   <li>It is deterministic, costly enough to be worth a column, and no later call can change its
 *       value.
 * </ul>
 *
 * <p>It ends because afterwards each repeated call is below the Expand or marked.
 */
public final class ExpandHoistRule extends ReplacingRule {
  private ExpandHoistRule(RuleConfig<ExpandHoistRule> config) {
    super(config);
  }

  @Override
  public void onMatch(RelOptRuleCall call) {
    Expand expand = call.rel(0);
    Expand hoisted = hoist(expand);
    if (!hoisted.equals(expand)) {
      replace(call, hoisted);
    }
  }

  /** Returns the Expand after hoisting; itself if there is nothing to do. */
  @API(status = API.Status.INTERNAL)
  public Expand hoist(Expand expand) {
    ReusePolicy policy = policy();
    ExprGraph graph = new ExprGraph();
    ExpandInput input = ExpandInput.of(graph, expand, policy);
    Layer layer = input.layer();
    List<List<Expr>> branches = expand.read(graph, layer.projects());
    List<Expr> columns = branches.stream().flatMap(List::stream).toList();
    if (columns.stream().anyMatch(Expr::isPinned)) {
      decline(expand, () -> "not hoisted: a lambda reads a column");
      return expand;
    }
    Verdict verdict = expand.verdict(branches, policy);
    Decisions.declinedEach(this, expand, () -> verdict.refusals(layer.inputNames()));

    Set<Expr> below = hoistable(layer, verdict, columns);
    Set<Expr> above = Expr.postOrder(columns, below::contains);
    boolean lazy = verdict.shared().stream().anyMatch(e -> above.contains(e) && !below.contains(e));
    boolean moves =
        above.stream().anyMatch(e -> below.contains(e) && !layer.projects().contains(e))
            || layer.projects().stream()
                .anyMatch(e -> e.isComputed() && above.contains(e) && !below.contains(e))
            || recomputes(expand, layer, graph);
    if (!moves && (!lazy || expand.sharing() != null)) {
      return expand;
    }
    ExpandInput.Split split =
        input.split(below, branches, expand.branches().stream().map(Expand.Branch::gates).toList());
    Decisions.fired(this, expand, () -> savings(verdict, above, below, layer));
    return expand.copy(expand.getTraitSet(), split.input(), split.branches(), lazy ? policy : null);
  }

  /** Returns the nodes to compute below the Expand. */
  private Set<Expr> hoistable(Layer layer, Verdict verdict, List<Expr> columns) {
    ReusePolicy policy = policy();
    Predicate<Expr> fitsColumn = e -> verdict.canKeep(e) && policy.forColumns().canKeep(e);
    Set<Expr> below = new LinkedHashSet<>();
    verdict.with(Verdict.Reuse.EAGER).stream().filter(fitsColumn).forEach(below::add);
    List<Expr> layerRoots = new ArrayList<>(layer.conjuncts());
    layerRoots.addAll(layer.projects());
    layer.projects().stream().filter(Expr::isComputed).forEach(below::add);
    policy.alwaysRun(layerRoots).stream()
        .filter(e -> e.isStable() && fitsColumn.test(e) && policy.isCostly(e, below::contains))
        .forEach(below::add);

    // A guarded call cannot be shared between two operators, so whatever holds one that a branch
    // also needs must stay in the branches.
    while (true) {
      Set<Expr> above = Expr.postOrder(columns, below::contains);
      Set<Expr> lazy = new HashSet<>(verdict.with(Verdict.Reuse.LAZY));
      lazy.retainAll(above);
      lazy.removeAll(below);
      if (lazy.isEmpty()
          || !below.removeIf(e -> !Collections.disjoint(lazy, Expr.postOrder(List.of(e))))) {
        return below;
      }
    }
  }

  /** Returns whether a branch spells out a costly value that is already a column of its input. */
  private boolean recomputes(Expand expand, Layer layer, ExprGraph graph) {
    List<Expr> refs = graph.columns(layer.rowType());
    List<Expr> spelled = expand.read(graph, refs).stream().flatMap(List::stream).toList();
    var meanings = graph.replace(spelled, ExprGraph.pairs(refs, layer.projects()));
    return Expr.postOrder(spelled).stream()
        .filter(e -> e.isStable() && policy().isCostly(e, leaf -> false))
        .anyMatch(e -> layer.projects().contains(meanings.get(e)));
  }

  private static String savings(Verdict verdict, Set<Expr> above, Set<Expr> below, Layer layer) {
    return above.stream()
        .filter(e -> verdict.isShared(e) || below.contains(e))
        .map(
            e ->
                "`%s` runs %s"
                    .formatted(
                        e.describe(layer.inputNames()),
                        below.contains(e)
                            ? "once a row, below the Expand"
                            : "at most once a row, when a branch first needs it"))
        .collect(Collectors.joining("; "));
  }

  /** Rule configuration. */
  public interface Config {
    RuleConfig<ExpandHoistRule> DEFAULT =
        RuleConfig.of(ExpandHoistRule::new, LogicalExpand.class, expand -> true);
  }
}
