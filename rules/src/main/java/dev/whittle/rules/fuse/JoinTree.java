package dev.whittle.rules.fuse;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import dev.whittle.rex.Expr;
import dev.whittle.rex.ExprGraph;
import dev.whittle.rex.Stability;
import dev.whittle.rules.host.Joins;
import dev.whittle.rules.host.Operators;
import dev.whittle.rules.reuse.Layer;
import dev.whittle.rules.walk.Plans;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.linq4j.Ord;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.logical.LogicalJoin;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.util.Util;
import org.apache.calcite.util.mapping.IntPair;
import org.jspecify.annotations.Nullable;

/**
 * A tree of inner joins, seen as its leaves and the terms between them. A LEFT join on TRUE with a
 * single row, which is what a scalar sub-query becomes, counts as an inner one.
 */
final class JoinTree {
  private final Writer writer;
  private final RelNode top;
  private final Node root;
  private final List<List<Expr>> columns = new ArrayList<>();

  /** For a column that a term equates with others, one that stands for them all. */
  private final Map<Expr, Expr> equal = new HashMap<>();

  /** For each column of the fused leaves, the first that has the same value. */
  private final Map<Expr, Expr> copies = new HashMap<>();

  /** For each column that a LEFT join of the new tree pads, the same with its nullable type. */
  private final Map<Expr, Expr> padded = new HashMap<>();

  /** An operator of the tree. A leaf has a number, and no inputs. */
  private record Node(
      int leaf, boolean isLeftJoin, List<Node> inputs, List<Expr> terms, List<Expr> row) {}

  /** A part of the new tree, and the values of its columns. */
  private record Built(RelNode rel, List<Expr> row) {}

  JoinTree(RelNode top, Writer writer) {
    this.writer = writer;
    this.top = top;
    this.root = read(top);
  }

  static List<RelNode> leaves(RelNode rel) {
    List<RelNode> leaves = new ArrayList<>();
    addLeaves(rel, leaves);
    return leaves;
  }

  private static void addLeaves(RelNode rel, List<RelNode> leaves) {
    if (isInside(rel)) {
      rel.getInputs().forEach(input -> addLeaves(input, leaves));
    } else {
      leaves.add(rel);
    }
  }

  private static boolean isInside(RelNode rel) {
    if (rel instanceof LogicalJoin join) {
      return Joins.isPlain(join)
          && join.getHints().isEmpty()
          && Stability.of(join.getCondition()) == Stability.STABLE
          && (join.getJoinType() == JoinRelType.INNER
              || (join.getJoinType() == JoinRelType.LEFT
                  && join.getCondition().isAlwaysTrue()
                  && Fusion.hasOneRow(join.getRight())));
    }
    // A value that may fail must be computed where it was.
    return Twins.isOpen(rel)
        && Twins.core(rel) instanceof Join
        && Layer.read(new ExprGraph(), rel).roots().stream()
            .allMatch(e -> rel instanceof Filter ? e.isStable() : e.cannotFail())
        && isInside(rel.getInput(0));
  }

  /** Returns the type of a row that has the columns of some plans, one after another. */
  static RelDataType rowOf(List<RelNode> plans) {
    RelDataTypeFactory.Builder row = plans.get(0).getCluster().getTypeFactory().builder();
    plans.forEach(plan -> row.addAll(plan.getRowType().getFieldList()));
    return row.uniquify().build();
  }

  private Node read(RelNode rel) {
    ExprGraph graph = writer.graph();
    if (!isInside(rel)) {
      columns.add(graph.columns(rel.getRowType()));
      return new Node(columns.size() - 1, false, List.of(), List.of(), Util.last(columns));
    }
    List<Node> inputs = rel.getInputs().stream().map(this::read).toList();
    List<Expr> row = inputs.stream().flatMap(input -> input.row.stream()).toList();
    List<Expr> terms;
    if (rel instanceof Join join) {
      terms = graph.read(RelOptUtil.conjunctions(join.getCondition()), row);
    } else {
      Layer layer = Layer.read(graph, rel, row);
      terms = layer.conjuncts();
      row = layer.projects();
    }
    for (Expr term : terms) {
      if (isEquality(term)
          && !chief(term.operands().get(0)).equals(chief(term.operands().get(1)))) {
        equal.put(chief(term.operands().get(0)), chief(term.operands().get(1)));
      }
    }
    return new Node(-1, rel instanceof Join join && Joins.pads(join, 1), inputs, terms, row);
  }

  static boolean isEquality(Expr term) {
    return term.kind() == SqlKind.EQUALS || term.kind() == SqlKind.IS_NOT_DISTINCT_FROM;
  }

  private Expr chief(Expr column) {
    Expr chief = column;
    for (Expr next = equal.get(chief); next != null; next = equal.get(chief)) {
      chief = next;
    }
    return chief;
  }

  /** Returns the pairs of columns of two leaves that are equal in each row of the tree. */
  List<IntPair> keys(int first, int second) {
    List<IntPair> keys = new ArrayList<>();
    Ord.forEach(
        columns.get(first),
        (left, i) ->
            Ord.forEach(
                columns.get(second),
                (right, j) -> {
                  if (chief(left).equals(chief(right))) {
                    keys.add(IntPair.of(i, j));
                  }
                }));
    return keys;
  }

  /**
   * Returns the tree with one plan in the place of the first of some leaves, and without the
   * others. The joins keep their order.
   *
   * @param fused has the columns of those leaves, one after another
   */
  RelNode replace(List<Integer> leaves, RelNode fused, List<RelNode> plans) {
    Obstacle.unless(
        !filtersCalls(leaves, plans),
        "a function of the other inputs might see further rows, in another order of joins");
    Obstacle.unless(
        terms(root).noneMatch(term -> losesGuard(term, leaves)),
        "a function or a division of their columns could go below a join that guards it");
    Obstacle.unless(
        leaves.stream().noneMatch(leaf -> runsTooEarly(leaf, leaves, plans)),
        "a function or a division of one would run before a join that may leave it no row");
    Map<Integer, Built> built = new HashMap<>();
    Ord.forEach(plans, (plan, leaf) -> built.put(leaf, new Built(plan, columns.get(leaf))));
    leaves.forEach(built::remove);
    built.put(
        leaves.get(0),
        new Built(fused, leaves.stream().flatMap(leaf -> columns.get(leaf).stream()).toList()));
    List<Expr> row = requireNonNull(built.get(leaves.get(0))).row;
    if (fused instanceof Project project) {
      Ord.forEach(
          project.getProjects(),
          (value, i) -> copies.put(row.get(i), row.get(project.getProjects().indexOf(value))));
    }
    Built whole = requireNonNull(build(root, built, new ArrayList<>()));
    return writer.select(
        new Cover(whole.rel, pad(whole.row)),
        new Cover.View(List.of(), pad(root.row)),
        top.getRowType());
  }

  private List<Expr> pad(List<Expr> values) {
    return writer.graph().rewrite(values, padded);
  }

  /** Returns whether a leaf takes a risk of its own past what may drop the rows of the first. */
  private boolean runsTooEarly(int leaf, List<Integer> leaves, List<RelNode> plans) {
    int first = leaves.get(0);
    return leaf > first
        && Plans.contains(
            plans.get(leaf),
            rel -> Risks.needsGuard(rel) && !Plans.contains(plans.get(first), rel::deepEquals))
        && (hasTermsAbove(meeting(root, List.of(first, leaf)).inputs.get(0), first)
            || IntStream.range(first, leaf)
                .anyMatch(other -> !leaves.contains(other) && !Fusion.hasOneRow(plans.get(other))));
  }

  private static boolean hasTermsAbove(Node node, int leaf) {
    return leaves(node).anyMatch(own -> own == leaf)
        && (!node.terms.isEmpty()
            || node.inputs.stream().anyMatch(input -> hasTermsAbove(input, leaf)));
  }

  /** Returns whether some leaves help to pick the rows of others, on which a function runs. */
  private boolean filtersCalls(List<Integer> leaves, List<RelNode> plans) {
    List<Expr> own = leaves.stream().flatMap(leaf -> columns.get(leaf).stream()).toList();
    List<Expr> terms = terms(root).toList();
    return terms.stream()
            .anyMatch(
                term ->
                    !term.readsOnly(own)
                        && !Collections.disjoint(Expr.postOrder(List.of(term)), own))
        && (terms.stream()
                .anyMatch(
                    term ->
                        Risks.needsGuard(term)
                            && Collections.disjoint(Expr.postOrder(List.of(term)), own))
            || Ord.zip(plans).stream()
                .filter(plan -> !leaves.contains(plan.i))
                .flatMap(plan -> Plans.all(plan.e).stream())
                .anyMatch(rel -> Plans.calls(rel).stream().anyMatch(Risks::isFunction)));
  }

  /**
   * Returns whether a term on some leaves has so far run after a join that it could now go below.
   */
  private boolean losesGuard(Expr term, List<Integer> leaves) {
    Set<Expr> nodes = Expr.postOrder(List.of(term));
    List<Integer> read =
        leaves(root).filter(leaf -> !Collections.disjoint(nodes, columns.get(leaf))).toList();
    List<Integer> inseparable = leaves.containsAll(read) ? leaves : read;
    return Risks.needsGuard(term)
        && !Collections.disjoint(read, leaves)
        && !leaves(meeting(root, read)).allMatch(inseparable::contains);
  }

  private static Node meeting(Node node, List<Integer> leaves) {
    return node.inputs.stream()
        .filter(input -> leaves(input).toList().containsAll(leaves))
        .findFirst()
        .map(input -> meeting(input, leaves))
        .orElse(node);
  }

  private static Stream<Integer> leaves(Node node) {
    return node.inputs.isEmpty()
        ? Stream.of(node.leaf)
        : node.inputs.stream().flatMap(JoinTree::leaves);
  }

  private static Stream<Expr> terms(Node node) {
    return Stream.concat(node.terms.stream(), node.inputs.stream().flatMap(JoinTree::terms));
  }

  /** Adds to {@code waiting} the terms that read a column which has moved to another part. */
  private @Nullable Built build(Node node, Map<Integer, Built> leaves, List<Expr> waiting) {
    if (node.inputs.isEmpty()) {
      return leaves.get(node.leaf);
    }
    List<Expr> terms = new ArrayList<>();
    List<Built> inputs =
        node.inputs.stream()
            .flatMap(input -> Stream.ofNullable(build(input, leaves, terms)))
            .toList();
    writer.graph().rewrite(node.terms, copies).forEach(term -> terms.add(writer.plain(term)));
    Built first = Iterables.getFirst(inputs, null);
    List<Expr> row =
        inputs.size() == 2
            ? Expr.concat(inputs.get(0).row, inputs.get(1).row)
            : first == null ? List.of() : first.row;
    List<Expr> ready = new ArrayList<>();
    List<Expr> late = new ArrayList<>();
    for (Expr term : terms) {
      boolean isReady =
          first != null
              && Expr.postOrder(List.of(term)).stream()
                  .allMatch(e -> !(e.template() instanceof RexInputRef) || row.contains(e));
      // A term that may fail stays behind those that guard it.
      if (isReady && (term.cannotFail() || late.isEmpty())) {
        ready.add(term);
      } else {
        Obstacle.unless(
            !Risks.callsFunction(term), "a function would run on the rows of a further join");
        late.add(term);
      }
    }
    waiting.addAll(late);
    RexNode condition = writer.condition(pad(row), pad(ready));
    if (first == null || (inputs.size() == 1 && condition.isAlwaysTrue())) {
      return first;
    }
    return new Built(
        inputs.size() == 2
            ? join(node, first.rel, inputs.get(1), condition)
            : Operators.logical().filter(first.rel, condition),
        row);
  }

  /** A host may run either side of an inner join first, even if the other has no rows. */
  private Join join(Node node, RelNode left, Built right, RexNode condition) {
    if (!node.isLeftJoin
        || !condition.isAlwaysTrue()
        || !Fusion.hasOneRow(right.rel)
        || !Plans.contains(right.rel, Risks::needsGuard)) {
      return Joins.inner(left, right.rel, condition);
    }
    Join join =
        LogicalJoin.create(left, right.rel, List.of(), condition, Set.of(), JoinRelType.LEFT);
    List<Expr> row = writer.graph().columns(join.getRowType());
    padded.putAll(ExprGraph.pairs(right.row, Util.last(row, right.row.size())));
    return join;
  }
}
