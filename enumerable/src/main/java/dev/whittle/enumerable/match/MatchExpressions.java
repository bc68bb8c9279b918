package dev.whittle.enumerable.match;

import static java.util.Objects.requireNonNull;

import dev.whittle.enumerable.codegen.Sharing;
import dev.whittle.rex.Expr;
import dev.whittle.rex.ExprGraph;
import dev.whittle.rex.ReusePolicy;
import dev.whittle.rex.Verdict;
import dev.whittle.rex.Verdict.Lifetime;
import dev.whittle.rules.match.Position;
import dev.whittle.rules.match.Read;
import dev.whittle.rules.match.Reads;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.calcite.rel.core.Match;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/**
 * The DEFINEs, the measures and the arguments of their aggregates, in one graph over their reads.
 */
final class MatchExpressions {
  private final ExprGraph graph = new ExprGraph();
  private final Reads extractor;
  private final List<Expr> leaves = new ArrayList<>();
  private final Map<Expr, Read> reads = new HashMap<>();

  private final Map<Integer, Expr> anyRow = new HashMap<>();

  MatchExpressions(Match match) {
    this.extractor = new Reads(match);
  }

  ExprGraph graph() {
    return graph;
  }

  Expr add(RexNode expression) {
    RexNode plain = extractor.extract(expression);
    for (Read read : Util.skip(extractor.all(), leaves.size())) {
      Expr leaf = graph.column(read.type());
      leaves.add(leaf);
      reads.put(leaf, read);
    }
    return graph.read(plain, leaves);
  }

  Read read(Expr leaf) {
    return requireNonNull(reads.get(leaf));
  }

  /** Returns the leaves under some expressions. Those of an aggregate's arguments are not. */
  List<Expr> leaves(List<Expr> roots) {
    return Expr.postOrder(roots).stream().filter(reads::containsKey).toList();
  }

  /** Returns the leaves that stand for aggregates. */
  List<Expr> aggregates() {
    return leaves.stream().filter(leaf -> read(leaf) instanceof Read.Aggregation).toList();
  }

  List<Expr> arguments(Read.Aggregation aggregation) {
    return graph.read(aggregation.call().getOperands(), leaves);
  }

  /**
   * Adds what to compute at most once in one evaluation of {@code roots}. That includes each read
   * of the history, which also keeps the compiler from making it ahead of need.
   */
  Sharing share(List<Expr> roots, ReusePolicy policy, Sharing sharing) {
    sharing.add(Verdict.of(roots, List.of(), policy));
    leaves(roots).stream()
        .filter(leaf -> read(leaf).reach() == Read.Reach.HISTORY)
        .forEach(sharing.perRow()::add);
    Expr.postOrder(roots).stream()
        .filter(node -> outlivesRow(node, policy))
        .forEach(sharing.perRow()::add);
    return sharing;
  }

  /**
   * Returns whether a node is a costly call that reads just one row, or just the finished match.
   */
  boolean outlivesRow(Expr node, ReusePolicy policy) {
    return policy.isCostly(node, node.operands()::contains)
        && (isFinal(node)
            ? Verdict.isWorthKeeping(node, Lifetime.PASSING, policy)
            : rowOf(node) != null && Verdict.isWorthKeeping(node, Lifetime.HELD, policy));
  }

  boolean isFinal(Expr node) {
    return leaves(List.of(node)).stream()
        .map(this::read)
        .allMatch(
            read ->
                (read instanceof Read.Column column && column.at().isFinal())
                    || (read instanceof Read.Aggregation total && total.isFinal()));
  }

  /** Returns the one row whose columns a node reads, or null if it reads anything else. */
  @Nullable Position rowOf(Expr node) {
    Set<Optional<Position>> rows =
        leaves(List.of(node)).stream()
            .map(
                leaf ->
                    Optional.ofNullable(
                        read(leaf) instanceof Read.Column column ? column.at() : null))
            .collect(Collectors.toSet());
    return rows.size() == 1 ? rows.iterator().next().orElse(null) : null;
  }

  /**
   * Returns a node that is the same for one computation on any row, given one that has a {@link
   * #rowOf}.
   */
  Expr onAnyRow(Expr node) {
    Map<Expr, Expr> moved = new HashMap<>();
    leaves(List.of(node))
        .forEach(
            leaf ->
                moved.put(
                    leaf,
                    anyRow.computeIfAbsent(
                        ((Read.Column) read(leaf)).index(), column -> graph.column(leaf.type()))));
    return graph.rewrite(List.of(node), moved).get(0);
  }
}
