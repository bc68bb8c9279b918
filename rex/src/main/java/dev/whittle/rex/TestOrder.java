package dev.whittle.rex;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.util.Util;
import org.apiguardian.api.API;

/** Puts the operands of AND and OR in the order in which they cost least. */
@API(status = API.Status.INTERNAL)
public final class TestOrder {
  private final ExprGraph graph;
  private final ExprBuilder builder;
  private final RexBuilder rex;
  private final ReusePolicy policy;
  private boolean isBlocked;

  public TestOrder(ExprGraph graph, RexBuilder rex, ReusePolicy policy) {
    this.graph = graph;
    this.builder = new ExprBuilder(graph, rex);
    this.rex = rex;
    this.policy = policy;
  }

  /** Returns whether a cheap test has had to stay behind a costly one. */
  public boolean isBlocked() {
    return isBlocked;
  }

  /** Sorts each AND and OR in some expressions. */
  public List<Expr> sort(List<Expr> roots) {
    return graph.transform(roots, node -> isLogic(node) ? sorted(node) : node);
  }

  private static boolean isLogic(Expr node) {
    return node.kind() == SqlKind.AND || node.kind() == SqlKind.OR;
  }

  private static Stream<Expr> operands(Expr node, SqlKind kind) {
    return node.kind() == kind
        ? node.operands().stream().flatMap(operand -> operands(operand, kind))
        : Stream.of(node);
  }

  private Expr sorted(Expr node) {
    List<Expr> written = operands(node, node.kind()).toList();
    List<Expr> terms = new ArrayList<>();
    List<Double> costs = new ArrayList<>();
    for (Expr term : written) {
      double cost = cost(term);
      int position = terms.size();
      // It goes before the costlier ones at the end, and so past no guard of its own price.
      while (position > 0 && costs.get(position - 1) > cost) {
        if (!policy.mayRunEarly(term) || !terms.get(position - 1).isStable()) {
          isBlocked = true;
          break;
        }
        position--;
      }
      terms.add(position, term);
      costs.add(position, cost);
    }
    return terms.equals(written) ? node : graph.call((RexCall) node.template(), terms);
  }

  /**
   * Returns what the costly calls of a term take. The order of the others is not worth a change.
   */
  private double cost(Expr term) {
    return costlyCalls(term).mapToDouble(node -> policy.cost((RexCall) node.template())).sum();
  }

  private Stream<Expr> costlyCalls(Expr term) {
    return Expr.postOrder(List.of(term)).stream()
        .filter(
            node ->
                node.template() instanceof RexCall call
                    && policy.isCostly(call)
                    && !node.isConstant());
  }

  /** Returns the first of some terms, if they cost less than the rest, which is deterministic. */
  public List<Expr> cheapStart(List<Expr> terms) {
    List<Expr> start = terms.stream().takeWhile(term -> cost(term) <= cost(terms.get(0))).toList();
    List<Expr> rest = Util.skip(terms, start.size());
    // Calcite's code runs a call that both have just once.
    return !rest.isEmpty()
            && terms.stream().allMatch(Expr::isStable)
            && start.stream().flatMap(this::costlyCalls).noneMatch(Expr.postOrder(rest)::contains)
        ? start
        : List.of();
  }

  /**
   * Writes each AND and OR as a CASE that skips its costly operands, where only TRUE counts.
   *
   * @param hasCondition whether the first root is a condition. Its own terms stay as they are.
   */
  public List<Expr> asCases(boolean hasCondition, List<Expr> roots) {
    Multiset<Expr> uses = HashMultiset.create(roots);
    Expr.postOrder(roots).forEach(node -> uses.addAll(node.operands()));
    List<Expr> rewritten =
        new ArrayList<>(
            graph.transform(
                roots,
                node -> {
                  if (node.kind() != SqlKind.CASE) {
                    return node;
                  }
                  List<Expr> operands = new ArrayList<>(node.operands());
                  for (int i = 0; i < operands.size() - 1; i += 2) {
                    operands.set(i, asCase(operands.get(i), uses));
                  }
                  return operands.equals(node.operands())
                      ? node
                      : graph.call((RexCall) node.template(), operands);
                }));
    if (hasCondition) {
      List<Expr> terms = rewritten.get(0).conjuncts();
      List<Expr> cases = terms.stream().map(term -> asCase(term, uses)).toList();
      rewritten.set(0, cases.equals(terms) ? rewritten.get(0) : builder.and(cases));
    }
    return rewritten;
  }

  private Expr asCase(Expr test, Multiset<Expr> uses) {
    List<Expr> terms = isLogic(test) ? operands(test, test.kind()).toList() : List.of();
    List<Expr> cheap = cheapStart(terms);
    List<Expr> rest = Util.skip(terms, cheap.size());
    // Apart, the uses of a call would each run it.
    if (cheap.isEmpty()
        || uses.count(test) > 1
        || rest.stream()
            .flatMap(term -> Expr.postOrder(List.of(term)).stream())
            .anyMatch(node -> uses.count(node) > 1 && cost(node) > 0)) {
      return test;
    }
    boolean isAnd = test.kind() == SqlKind.AND;
    Expr first = isAnd ? builder.and(cheap) : builder.or(cheap);
    Expr then = asCase(isAnd ? builder.and(rest) : builder.or(rest), uses);
    Expr decided = builder.constant(rex.makeLiteral(!isAnd));
    return builder.call(
        then.type(),
        SqlStdOperatorTable.CASE,
        isAnd ? List.of(first, then, decided) : List.of(first, decided, then));
  }
}
