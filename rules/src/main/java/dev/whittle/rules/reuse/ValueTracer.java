package dev.whittle.rules.reuse;

import dev.whittle.rex.Expr;
import dev.whittle.rex.ExprGraph;
import dev.whittle.rex.Mutation;
import dev.whittle.rex.ReusePolicy;
import dev.whittle.rules.host.HostOperators;
import dev.whittle.rules.host.Joins;
import dev.whittle.rules.host.Operators;
import dev.whittle.rules.host.Traits;
import dev.whittle.rules.program.RuleChoice;
import dev.whittle.rules.walk.Plans;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import org.apache.calcite.linq4j.Ord;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Correlate;
import org.apache.calcite.rel.core.Exchange;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.core.Union;
import org.apache.calcite.rel.core.Window;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCorrelVariable;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.Util;

/**
 * Follows values down a plan, through each operator that keeps a row's values.
 *
 * @param like the operator whose kind new ones have
 */
record ValueTracer(
    ExprGraph graph, ReusePolicy policy, HostOperators host, RelNode like, Operators operators) {
  ValueTracer(ExprGraph graph, RuleChoice choice, RelNode like, Operators operators) {
    this(graph, choice.policy(), choice.operators(), like, operators);
  }

  /** Returns what a plan has computed on the way to each of its rows. */
  ComputedValues trace(RelNode input) {
    RelNode rel = Plans.stripped(input);
    if (rel.getConvention() != like.getConvention()) {
      return opaque(input);
    }
    ComputedValues source;
    if (Layer.isLayer(rel)) {
      source = layer(input, rel);
    } else if (host.keepsColumns(rel)) {
      ComputedValues below = trace(rel.getInput(0));
      source =
          new ComputedValues(
              below.columns(),
              below.offers(),
              rel instanceof Exchange
                      || (rel instanceof Sort sort && !sort.getCollation().getKeys().isEmpty())
                  ? value -> true
                  : below.wouldHold(),
              extra -> rel.copy(rel.getTraitSet(), List.of(below.widen().apply(extra))));
    } else if (rel instanceof Window window) {
      source = window(window);
    } else if (rel instanceof Join join && Joins.isPlain(join)) {
      source = join(join);
    } else if (rel instanceof Correlate correlate && correlate.getJoinType().projectsRight()) {
      source = lateral(correlate, trace(correlate.getLeft()));
    } else if (rel instanceof Union union && union.all) {
      source = union(union, union.getInputs().stream().map(this::trace).toList());
    } else if (rel instanceof Aggregate aggregate && isPlain(aggregate)) {
      source = keys(aggregate, trace(aggregate.getInput()));
    } else {
      source = opaque(input);
    }
    return alsoColumns(source, input);
  }

  private ComputedValues opaque(RelNode rel) {
    return alsoColumns(
        new ComputedValues(
            graph.columns(rel.getRowType()), value -> false, value -> false, extra -> rel),
        rel);
  }

  /** Calcite has made a column of what it computes below a Window, so none need be added. */
  private ComputedValues window(Window window) {
    List<Expr> below = trace(window.getInput()).columns();
    List<Expr> own = graph.columns(window.getRowType());
    return new ComputedValues(
        Expr.concat(below, own.subList(below.size(), own.size())),
        value -> false,
        value -> false,
        extra -> window);
  }

  private ComputedValues layer(RelNode input, RelNode rel) {
    Layer alone = Layer.read(new ExprGraph(), rel);
    if (alone.isPinned()) {
      return opaque(input);
    }
    ComputedValues below = trace(rel.getInput(0));
    int depth = below.columns().stream().mapToInt(Expr::depth).max().orElse(0);
    if (depth + alone.depth() > ExprGraph.MAX_DEPTH / 2) {
      return opaque(input);
    }
    Layer layer = Layer.read(graph, rel, below.columns());
    // A row that comes out has passed every conjunct.

    Set<Expr> inputs = Set.copyOf(below.columns());
    Set<Expr> computed =
        policy.alwaysRun(Expr.concat(layer.conjuncts(), layer.projects()), inputs::contains);
    computed.addAll(inputs);
    // A non-deterministic value is a plain column further up, so that no use of it can be moved
    // down.
    List<Expr> columns =
        layer.projects().stream()
            .map(column -> column.isStable() ? column : graph.column(column.type()))
            .toList();
    return new ComputedValues(
        columns,
        below.offers().or(computed::contains),
        value -> !computed.contains(value) && below.wouldHold().test(value),
        extra -> {
          List<Expr> fromBelow = extra.stream().filter(e -> !computed.contains(e)).toList();
          return new Layer(
                  fromBelow.isEmpty() ? layer.input() : below.widen().apply(fromBelow),
                  Expr.concat(below.columns(), fromBelow),
                  layer.condition(),
                  Expr.concat(layer.projects(), extra),
                  Columns.append(rel, extra))
              .write(rel, rel.getTraitSet(), operators);
        });
  }

  /** A padded side offers nothing: a call may turn the NULLs of a padded row into a value. */
  private ComputedValues join(Join join) {
    JoinRelType type = join.getJoinType();
    ComputedValues left =
        type.generatesNullsOnLeft() ? opaque(join.getLeft()) : trace(join.getLeft());
    ComputedValues right =
        type.generatesNullsOnRight() || !type.projectsRight()
            ? opaque(join.getRight())
            : trace(join.getRight());
    List<Expr> columns = new ArrayList<>(graph.columns(join.getRowType()));
    int leftWidth = left.columns().size();
    for (int i = 0; i < columns.size(); i++) {
      if (i < leftWidth ? !type.generatesNullsOnLeft() : !type.generatesNullsOnRight()) {
        columns.set(i, i < leftWidth ? left.columns().get(i) : right.columns().get(i - leftWidth));
      }
    }
    return new ComputedValues(
        columns,
        left.offers().or(right.offers()),
        value -> true,
        extra -> widen(join, left, right, columns, extra));
  }

  private RelNode widen(
      Join join, ComputedValues left, ComputedValues right, List<Expr> old, List<Expr> extra) {
    List<Expr> fromLeft = extra.stream().filter(left.offers()).toList();
    List<Expr> fromRight = extra.stream().filter(left.offers().negate()).toList();
    int leftWidth = left.columns().size();
    Join wider =
        Joins.over(
            join,
            fromLeft.isEmpty() ? join.getLeft() : left.widen().apply(fromLeft),
            fromRight.isEmpty() ? join.getRight() : right.widen().apply(fromRight));
    List<Expr> columns = new ArrayList<>(old);
    columns.addAll(leftWidth, fromLeft);
    columns.addAll(fromRight);
    RelDataType rowType = Columns.append(join, extra);
    return new Layer(wider, columns, null, Expr.concat(old, extra), rowType)
        .write(like, join.getTraitSet(), operators);
  }

  private static boolean isPlain(Aggregate aggregate) {
    return aggregate.getGroupType() == Aggregate.Group.SIMPLE
        && Traits.keys(aggregate).isEmpty()
        && aggregate.getRowType().getFieldCount()
            == aggregate.getGroupCount() + aggregate.getAggCallList().size()
        && aggregate.getAggCallList().stream()
            .noneMatch(call -> call.getAggregation().getKind() == SqlKind.GROUPING);
  }

  /**
   * A Correlate holds no rows. Its variable follows the left row, whose old columns keep their
   * places.
   */
  private ComputedValues lateral(Correlate correlate, ComputedValues left) {
    int width = left.columns().size();
    List<Expr> right = Util.skip(graph.columns(correlate.getRowType()), width);
    List<Expr> columns = Expr.concat(left.columns(), right);
    return new ComputedValues(
        columns,
        left.offers(),
        left.wouldHold(),
        extra -> {
          RelNode wider = left.widen().apply(extra);
          RexShuttle retype =
              new RexShuttle() {
                @Override
                public RexNode visitCorrelVariable(RexCorrelVariable variable) {
                  return variable.id.equals(correlate.getCorrelationId())
                      ? correlate
                          .getCluster()
                          .getRexBuilder()
                          .makeCorrel(wider.getRowType(), variable.id)
                      : variable;
                }
              };
          RelNode inner =
              Plans.everywhere(Plans.outOfPlanner(correlate.getRight()), rel -> rel.accept(retype));
          RelNode rebuilt =
              correlate.copy(
                  Traits.move(correlate, column -> column < width ? column : column + extra.size()),
                  List.of(wider, inner));
          return reorder(
              rebuilt,
              Expr.concat(Expr.concat(left.columns(), extra), right),
              correlate,
              columns,
              extra);
        });
  }

  /** Offers what every input does, with the same type. */
  private ComputedValues union(Union union, List<ComputedValues> inputs) {
    List<Expr> columns = graph.columns(union.getRowType());
    BiFunction<ComputedValues, List<Expr>, List<Expr>> below =
        (input, values) -> graph.rewrite(values, ExprGraph.pairs(columns, input.columns()));
    return new ComputedValues(
        columns,
        value ->
            value.readsOnly(columns)
                && inputs.stream()
                    .allMatch(input -> input.has(below.apply(input, List.of(value)).get(0))),
        value ->
            inputs.stream()
                .anyMatch(
                    input -> input.wouldHold().test(below.apply(input, List.of(value)).get(0))),
        extra ->
            union.copy(
                union.getTraitSet(),
                inputs.stream()
                    .map(input -> input.widen().apply(below.apply(input, extra)))
                    .toList(),
                true));
  }

  /**
   * A value that reads only keys is one more key. Equal fractions or collated texts may differ, so
   * those do not count.
   */
  private ComputedValues keys(Aggregate aggregate, ComputedValues input) {
    List<Expr> columns = new ArrayList<>(graph.columns(aggregate.getRowType()));
    List<Expr> keys = new ArrayList<>();
    Ord.forEach(
        aggregate.getGroupSet().asList(),
        (column, key) -> {
          if (Mutation.isExact(input.columns().get(column).type())) {
            columns.set(key, input.columns().get(column));
            keys.add(columns.get(key));
          }
        });
    return new ComputedValues(
        columns,
        value -> Mutation.isExact(value.type()) && value.readsOnly(keys) && input.has(value),
        value -> true,
        extra -> {
          int width = input.columns().size();
          RelNode wider =
              aggregate.copy(
                  aggregate.getTraitSet(),
                  input.widen().apply(extra),
                  aggregate.getGroupSet().union(ImmutableBitSet.range(width, width + extra.size())),
                  null,
                  aggregate.getAggCallList());
          List<Expr> row = new ArrayList<>(columns);
          row.addAll(aggregate.getGroupCount(), extra);
          return reorder(wider, row, aggregate, columns, extra);
        });
  }

  /** Puts the further columns of a widened operator at the end. */
  private RelNode reorder(
      RelNode wider, List<Expr> row, RelNode old, List<Expr> columns, List<Expr> extra) {
    List<Expr> read = graph.columns(wider.getRowType());
    return new Layer(
            wider,
            read,
            null,
            Expr.concat(columns, extra).stream()
                .map(value -> read.get(row.indexOf(value)))
                .toList(),
            Columns.append(old, extra))
        .write(like, old.getTraitSet(), operators);
  }

  /** Returns values that can also be widened by those that are columns already. */
  private ComputedValues alsoColumns(ComputedValues source, RelNode rel) {
    List<Expr> columns = source.columns();
    return new ComputedValues(
        columns,
        source.offers(),
        source.wouldHold(),
        extra -> {
          List<Expr> fresh =
              extra.stream().filter(value -> !columns.contains(value)).distinct().toList();
          RelNode wider = fresh.isEmpty() ? rel : source.widen().apply(fresh);
          if (fresh.equals(extra)) {
            return wider;
          }
          List<Expr> values = Expr.concat(columns, fresh);
          List<Expr> read = new ExprGraph().columns(wider.getRowType());
          List<Expr> projects =
              Expr.concat(
                  read.subList(0, columns.size()),
                  extra.stream().map(value -> read.get(values.indexOf(value))).toList());
          return new Layer(wider, read, null, projects, Columns.append(rel, extra))
              .write(like, Columns.traitsAbove(wider, like), operators);
        });
  }
}
