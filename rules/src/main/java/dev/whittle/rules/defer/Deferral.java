package dev.whittle.rules.defer;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.whittle.rex.Expr;
import dev.whittle.rex.ExprGraph;
import dev.whittle.rex.Mutation;
import dev.whittle.rex.ReusePolicy;
import dev.whittle.rules.host.HostOperators;
import dev.whittle.rules.host.Joins;
import dev.whittle.rules.host.Operators;
import dev.whittle.rules.host.Traits;
import dev.whittle.rules.program.RuleChoice;
import dev.whittle.rules.reuse.Layer;
import dev.whittle.rules.walk.Plans;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.calcite.linq4j.Ord;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Exchange;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexOver;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/** Takes the costly columns of one input out of the operators that compute and carry them. */
final class Deferral {
  /** What a text or a collection of no stated size is taken to weigh, in bytes. */
  private static final int LARGE = 1_000;

  private final ExprGraph graph = new ExprGraph();
  private final ReusePolicy policy;
  private final HostOperators host;
  private final RelNode top;
  private final Operators operators;
  private final Consumer<String> obstacles;
  private final List<String> deferred = new ArrayList<>();

  /** The operator that has computed the columns. Their new one is of its kind. */
  private @Nullable RelNode source;

  /**
   * A plan without some of its columns. Each has given its place to one of its arguments, or to a
   * constant, and further arguments are at the end.
   *
   * @param inputs the values of the new plan's columns
   * @param columns the old plan's columns, in terms of those
   */
  private record Lean(RelNode rel, List<Expr> inputs, List<Expr> columns) {}

  Deferral(RuleChoice choice, RelNode top, Operators operators, Consumer<String> obstacles) {
    this.policy = choice.policy();
    this.host = choice.operators();
    this.top = top;
    this.operators = operators;
    this.obstacles = obstacles;
  }

  String saving() {
    return deferred.stream()
        .map(call -> "`" + call + "` runs only on the rows that are kept")
        .collect(joining("; "));
  }

  static ImmutableBitSet columnsOf(Layer layer, List<Expr> values) {
    Set<Expr> nodes = Expr.postOrder(values);
    ImmutableBitSet.Builder columns = ImmutableBitSet.builder();
    Ord.forEach(
        layer.inputs(),
        (input, i) -> columns.addAll(nodes.contains(input) ? List.of(i) : List.of()));
    nodes.stream()
        .filter(node -> node.isPinned() && node.operands().isEmpty())
        .forEach(node -> columns.addAll(RelOptUtil.InputFinder.bits(node.template())));
    return columns.build();
  }

  /**
   * Returns the top operator with the columns computed after it, or null if none can be.
   *
   * @param read the columns of that input which it reads
   */
  @Nullable RelNode past(int input, ImmutableBitSet read) {
    Lean lean =
        lean(
            top.getInput(input),
            read.union(
                ImmutableBitSet.of(
                    top instanceof Join ? List.of() : Traits.keys(top.getInput(input)))),
            !Layer.isLayer(top));
    if (lean == null) {
      return null;
    }
    if (Layer.isLayer(top)) {
      Layer own = Layer.read(graph, top, lean.columns);
      return new Layer(lean.rel, lean.inputs, own.condition(), own.projects(), top.getRowType())
          .write(top, top.getTraitSet(), operators);
    }
    List<RelNode> inputs = new ArrayList<>(top.getInputs());
    inputs.set(input, lean.rel);
    RelNode rel =
        top instanceof Join join
            ? Joins.over(join, inputs.get(0), inputs.get(1))
            : top.copy(top.getTraitSet(), inputs);
    int first = input * top.getInput(0).getRowType().getFieldCount();
    List<Expr> others = graph.columns(rel.getRowType());
    List<Expr> before = others.subList(0, first);
    List<Expr> after = Util.skip(others, first + lean.inputs.size());
    return new Layer(
            rel,
            Expr.concat(Expr.concat(before, lean.inputs), after),
            null,
            Expr.concat(Expr.concat(before, lean.columns), after),
            top.getRowType())
        .write(requireNonNull(source), top.getTraitSet(), operators);
  }

  private @Nullable Lean lean(RelNode input, ImmutableBitSet read, boolean isHeld) {
    RelNode rel = Plans.stripped(input);
    if (rel.getConvention() != top.getConvention()) {
      return null;
    }
    if (Layer.isLayer(rel)) {
      return layer(
          rel, read, isHeld || Plans.expressions(rel).stream().anyMatch(RexOver::containsOver));
    }
    Lean below =
        host.keepsColumns(rel) && host.dropsRowsBy(rel) == null
            ? lean(rel.getInput(0), read.union(keys(rel)), true)
            : null;
    return below == null
        ? null
        : new Lean(rel.copy(rel.getTraitSet(), List.of(below.rel)), below.inputs, below.columns);
  }

  private static ImmutableBitSet keys(RelNode rel) {
    return ImmutableBitSet.of(Traits.keys(rel))
        .union(
            ImmutableBitSet.of(
                rel instanceof Sort sort
                    ? sort.getCollation().getKeys()
                    : rel instanceof Exchange exchange
                        ? exchange.getDistribution().getKeys()
                        : List.of()));
  }

  private @Nullable Lean layer(RelNode rel, ImmutableBitSet read, boolean isHeld) {
    Layer layer = Layer.read(graph, rel);
    if (RexUtil.SubQueryFinder.find(Plans.expressions(rel)) != null) {
      return null;
    }
    List<Expr> staying =
        Expr.concat(layer.conjuncts(), read.asList().stream().map(layer.projects()::get).toList());
    List<Expr> moving =
        layer.projects().stream()
            .filter(column -> !staying.contains(column) && moves(column, layer, staying, isHeld))
            .toList();
    if (!moving.isEmpty()) {
      moving.forEach(column -> deferred.add(layer.describe(column)));
      source = rel;
      return without(moving, layer, rel);
    }
    // The layer may only hand on a column that is computed further down.
    List<Expr> own =
        Expr.concat(
            staying,
            layer.projects().stream().filter(column -> !layer.inputs().contains(column)).toList());
    Lean below = lean(layer.input(), columnsOf(layer, own), isHeld);
    if (below == null) {
      return null;
    }
    Layer over = Layer.read(graph, rel, below.columns);
    List<Expr> lifted =
        over.projects().stream()
            .filter(column -> below.columns.contains(column) && !below.inputs.contains(column))
            .toList();
    return without(
        lifted,
        new Layer(below.rel, below.inputs, over.condition(), over.projects(), over.rowType()),
        rel);
  }

  private boolean moves(Expr column, Layer layer, List<Expr> staying, boolean isHeld) {
    if (CostlyColumns.functions(column, policy).isEmpty()) {
      return false;
    }
    String obstacle = CostlyColumns.obstacle(column, layer, staying, policy);
    int weight =
        arguments(List.of(column), layer).stream()
            .filter(argument -> !layer.projects().contains(argument))
            .mapToInt(argument -> weight(argument.type()))
            .sum();
    if (obstacle == null && isHeld && weight > weight(column.type())) {
      obstacle = "has arguments that are heavier to hold than it is";
    }
    if (obstacle != null) {
      obstacles.accept("not put off: `" + layer.describe(column) + "` " + obstacle);
    }
    return obstacle == null;
  }

  private static List<Expr> arguments(List<Expr> columns, Layer layer) {
    return Expr.postOrder(columns).stream().filter(layer.inputs()::contains).toList();
  }

  private static int weight(RelDataType type) {
    if (type.isStruct()) {
      return type.getFieldList().stream().mapToInt(field -> weight(field.getType())).sum();
    }
    if (SqlTypeUtil.isString(type)) {
      return type.getPrecision() < 0 ? LARGE : Math.min(type.getPrecision(), LARGE);
    }
    return Mutation.isMutable(type) ? LARGE : Long.BYTES;
  }

  private Lean without(List<Expr> moving, Layer layer, RelNode like) {
    Deque<Expr> arguments = new ArrayDeque<>(arguments(moving, layer));
    arguments.removeAll(layer.projects());
    Expr filler = graph.read(like.getCluster().getRexBuilder().makeLiteral(false), List.of());
    List<Expr> projects = new ArrayList<>();
    layer
        .projects()
        .forEach(
            column ->
                projects.add(
                    !moving.contains(column)
                        ? column
                        : arguments.isEmpty() ? filler : arguments.pop()));
    projects.addAll(arguments);
    RelNode rel =
        Layer.of(layer.input(), layer.inputs(), layer.condition(), projects)
            .write(like, like.getTraitSet(), operators);
    List<Expr> inputs = graph.columns(rel.getRowType());
    Map<Expr, Expr> reads = new HashMap<>();
    Ord.forEach(projects, (value, i) -> reads.putIfAbsent(value, inputs.get(i)));
    reads.remove(filler);
    List<Expr> columns = new ArrayList<>(graph.rewrite(layer.projects(), reads));
    Ord.forEach(
        layer.projects(),
        (value, i) -> columns.set(i, moving.contains(value) ? columns.get(i) : inputs.get(i)));
    return new Lean(rel, inputs, columns);
  }
}
