package dev.whittle.enumerable.operator;

import dev.whittle.enumerable.codegen.Block;
import dev.whittle.enumerable.codegen.ExprCompiler;
import dev.whittle.enumerable.codegen.InputRow;
import dev.whittle.enumerable.codegen.Sharing;
import dev.whittle.enumerable.codegen.Value;
import dev.whittle.rex.Expr;
import dev.whittle.rex.ExprBuilder;
import dev.whittle.rex.ExprGraph;
import dev.whittle.rex.ReusePolicy;
import dev.whittle.rex.Verdict;
import dev.whittle.rules.reuse.Layer;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.calcite.adapter.enumerable.EnumerableRel;
import org.apache.calcite.adapter.enumerable.EnumerableRelImplementor;
import org.apache.calcite.linq4j.tree.Expression;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rex.RexBuilder;
import org.jspecify.annotations.Nullable;

/**
 * Calcs and Expands that run in one loop, with no rows between them.
 *
 * @param source the operator whose rows the loop reads
 * @param inputs its columns
 * @param condition what a row must pass to go down any lane
 * @param sharing the nodes whose values are kept
 */
record FusedLoop(
    ExprGraph graph,
    RelNode source,
    List<Expr> inputs,
    @Nullable Expr condition,
    List<Lane> lanes,
    Sharing sharing) {

  /**
   * An Aggregate has code of its own for each lane, which takes longer to compile than it saves.
   */
  private static final int MAX_LANES = 64;

  /** One output row for each input row that passes the gate. */
  record Lane(@Nullable Expr gate, List<Expr> columns) {}

  /** Returns the fused that gives the rows of {@code rel} to an operator that joins its loop. */
  static FusedLoop below(RelNode rel, boolean manyLanes) {
    if (rel instanceof CompiledExpand expand
        && manyLanes
        && expand.branches().size() <= MAX_LANES) {
      return of(expand);
    }
    if (rel instanceof CompiledCalc calc) {
      FusedLoop fused = of(calc);
      // In the loop, a column runs only when it is read. A non-deterministic one must run for every
      // row.
      if (!Layer.read(new ExprGraph(), calc).namesUnstableValue(calc.policy())) {
        return fused;
      }
    }
    ExprGraph graph = new ExprGraph();
    List<Expr> inputs = graph.columns(rel.getRowType());
    return new FusedLoop(graph, rel, inputs, null, List.of(new Lane(null, inputs)), new Sharing());
  }

  static FusedLoop of(CompiledCalc calc) {
    ExprGraph graph = new ExprGraph();
    Layer layer = Layer.read(graph, calc);
    Sharing sharing = new Sharing().add(layer.verdict(calc.policy()));
    List<Lane> lanes = List.of(new Lane(null, layer.projects()));
    return new FusedLoop(graph, calc.getInput(), layer.inputs(), layer.condition(), lanes, sharing);
  }

  static FusedLoop of(CompiledExpand expand) {
    FusedLoop below = below(expand.getInput(), false);
    List<Expr> columns = below.lanes.get(0).columns;
    List<List<Expr>> branches = expand.read(below.graph, columns);
    Set<Expr> shared = below.sharing.perRow();
    columns.stream().filter(Expr::isComputed).forEach(shared::add);
    ReusePolicy sharing = expand.sharing();
    Verdict verdict = expand.verdict(branches, sharing == null ? ReusePolicy.DEFAULT : sharing);
    shared.addAll(verdict.with(Verdict.Reuse.ONE_CALL_SITE));
    below.sharing.perScope().addAll(verdict.with(Verdict.Reuse.MUTABLE));
    if (sharing != null) {
      shared.addAll(verdict.shared());
    }

    RexBuilder rexBuilder = expand.getCluster().getRexBuilder();
    ExprBuilder builder = new ExprBuilder(below.graph, rexBuilder);
    List<Lane> lanes = new ArrayList<>();
    for (List<Expr> branch : branches) {
      List<Expr> gates =
          expand.branches().get(lanes.size()).gates().asList().stream().map(branch::get).toList();
      gates.stream().filter(Expr::isComputed).forEach(shared::add);
      List<Expr> withId = new ArrayList<>(branch);
      withId.add(builder.constant(rexBuilder.makeExactLiteral(BigDecimal.valueOf(lanes.size()))));
      lanes.add(new Lane(gates.isEmpty() ? null : builder.or(gates), withId));
    }
    return new FusedLoop(
        below.graph, below.source, below.inputs, below.condition, lanes, below.sharing);
  }

  /** Adds the loop over the source, which need not compute rows of which nothing is read. */
  void forEachRow(InputRow input, Expression enumerator, Block block, Consumer<Block> body) {
    List<Expr> roots = new ArrayList<>();
    if (condition != null) {
      roots.add(condition);
    }
    lanes.forEach(lane -> roots.addAll(lane.columns));
    input.forEach(enumerator, !Collections.disjoint(Expr.postOrder(roots), inputs), block, body);
  }

  EnumerableRel.Result implementSource(
      EnumerableRelImplementor implementor, EnumerableRel.Prefer prefer) {
    return ((EnumerableRel) source).implement(implementor, prefer);
  }

  /** Adds the code that tests a condition or a gate, which may be absent. */
  static Expression test(@Nullable Expr condition, ExprCompiler compiler, Block block) {
    return condition == null ? Value.TRUE : compiler.inScope(() -> compiler.test(condition, block));
  }
}
