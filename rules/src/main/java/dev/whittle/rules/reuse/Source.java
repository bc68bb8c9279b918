package dev.whittle.rules.reuse;

import com.google.common.collect.ImmutableList;
import dev.whittle.rex.Expr;
import dev.whittle.rex.ExprGraph;
import dev.whittle.rex.ReusePolicy;
import dev.whittle.rules.host.Operators;
import dev.whittle.rules.host.Traits;
import dev.whittle.rules.walk.Plans;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Correlate;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.core.Union;
import org.apache.calcite.rel.core.Window;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexUtil;

/**
 * A subtree, seen as the values that it has computed on the way to each of its rows.
 *
 * @param columns the values of its columns
 * @param offers whether a value has been computed for every one of its rows
 * @param wouldHold whether a value on offer would pass an operator that holds its rows
 * @param widen given values on offer, makes the subtree with those as further columns
 */
record Source(
    List<Expr> columns,
    Predicate<Expr> offers,
    Predicate<Expr> wouldHold,
    Function<List<Expr>, RelNode> widen) {
  private static final Set<JoinRelType> KNOWN_JOINS =
      Set.of(
          JoinRelType.INNER,
          JoinRelType.LEFT,
          JoinRelType.RIGHT,
          JoinRelType.FULL,
          JoinRelType.SEMI,
          JoinRelType.ANTI);

  /** Follows values down a plan. Operators that it adds are of the same kind as {@code like}. */
  static final class Tracer {
    private final ExprGraph graph;
    private final CalcCarryRule.Config config;
    private final ReusePolicy policy;
    private final RelNode like;
    private final Operators operators;
    private final Passages passages;

    Tracer(ExprGraph graph, CalcCarryRule.Config config, RelNode like, Operators operators) {
      this.operators = operators;
      this.graph = graph;
      this.config = config;
      this.policy = config.policy();
      this.like = like;
      this.passages = new Passages(graph, like, operators);
    }

    Source trace(RelNode input) {
      RelNode rel = Plans.stripped(input);
      if (rel.getConvention() != like.getConvention()) {
        return opaque(input);
      }
      Source source;
      if (Layer.isLayer(rel)) {
        source = layer(input, rel);
      } else if (config.keepsColumns().test(rel)) {
        Source below = trace(rel.getInput(0));
        source =
            new Source(
                below.columns,
                below.offers,
                rel instanceof Sort sort && !sort.getCollation().getKeys().isEmpty()
                    ? value -> true
                    : below.wouldHold,
                extra -> rel.copy(rel.getTraitSet(), List.of(below.widen.apply(extra))));
      } else if (rel instanceof Window window) {
        source = window(window);
      } else if (rel instanceof Join join && isPlain(join)) {
        source = join(join);
      } else if (rel instanceof Correlate correlate && Passages.isPlain(correlate)) {
        source = passages.lateral(correlate, trace(correlate.getLeft()));
      } else if (rel instanceof Union union && union.all) {
        source = passages.union(union, union.getInputs().stream().map(this::trace).toList());
      } else if (rel instanceof Aggregate aggregate && Passages.isPlain(aggregate)) {
        source = passages.keys(aggregate, trace(aggregate.getInput()));
      } else {
        source = opaque(input);
      }
      return source.alsoColumns(input, like, operators);
    }

    private Source opaque(RelNode rel) {
      return new Source(
              graph.columns(rel.getRowType()), value -> false, value -> false, extra -> rel)
          .alsoColumns(rel, like, operators);
    }

    /** Calcite has made a column of what it computes below a Window, so none need be added. */
    private Source window(Window window) {
      List<Expr> below = trace(window.getInput()).columns;
      List<Expr> own = graph.columns(window.getRowType());
      return new Source(
          concat(below, own.subList(below.size(), own.size())),
          value -> false,
          value -> false,
          extra -> window);
    }

    private Source layer(RelNode input, RelNode rel) {
      Layer alone = Layer.read(new ExprGraph(), rel);
      if (alone.isPinned()) {
        return opaque(input);
      }
      Source below = trace(rel.getInput(0));
      int depth = below.columns.stream().mapToInt(Expr::depth).max().orElse(0);
      if (depth + alone.depth() > ExprGraph.MAX_DEPTH / 2) {
        return opaque(input);
      }
      Layer layer = Layer.read(graph, rel, below.columns);
      // A row that comes out has passed every conjunct.
      Set<Expr> inputs = Set.copyOf(below.columns);
      Set<Expr> computed =
          policy.alwaysRun(concat(layer.conjuncts(), layer.projects()), inputs::contains);
      computed.addAll(inputs);
      // A non-deterministic value is a plain column further up, so that no use of it can be moved
      // down.
      List<Expr> columns =
          layer.projects().stream()
              .map(column -> column.isStable() ? column : graph.column(column.type()))
              .toList();
      return new Source(
          columns,
          below.offers.or(computed::contains),
          value -> !computed.contains(value) && below.wouldHold.test(value),
          extra -> {
            List<Expr> fromBelow = extra.stream().filter(e -> !computed.contains(e)).toList();
            return new Layer(
                    fromBelow.isEmpty() ? layer.input() : below.widen.apply(fromBelow),
                    concat(below.columns, fromBelow),
                    layer.condition(),
                    concat(layer.projects(), extra),
                    Columns.append(rel, extra))
                .write(rel, rel.getTraitSet(), operators);
          });
    }

    /** A padded side offers nothing: a call may turn the NULLs of a padded row into a value. */
    private Source join(Join join) {
      JoinRelType type = join.getJoinType();
      Source left = type.generatesNullsOnLeft() ? opaque(join.getLeft()) : trace(join.getLeft());
      Source right =
          type.generatesNullsOnRight() || !type.projectsRight()
              ? opaque(join.getRight())
              : trace(join.getRight());
      List<Expr> columns = new ArrayList<>(graph.columns(join.getRowType()));
      int leftWidth = left.columns.size();
      for (int i = 0; i < columns.size(); i++) {
        if (i < leftWidth ? !type.generatesNullsOnLeft() : !type.generatesNullsOnRight()) {
          columns.set(i, i < leftWidth ? left.columns.get(i) : right.columns.get(i - leftWidth));
        }
      }
      return new Source(
          columns,
          left.offers.or(right.offers),
          value -> true,
          extra -> widen(join, left, right, columns, extra));
    }

    private RelNode widen(Join join, Source left, Source right, List<Expr> old, List<Expr> extra) {
      List<Expr> fromLeft = extra.stream().filter(left.offers).toList();
      List<Expr> fromRight = extra.stream().filter(left.offers.negate()).toList();
      int leftWidth = left.columns.size();
      Join wider =
          over(
              join,
              fromLeft.isEmpty() ? join.getLeft() : left.widen.apply(fromLeft),
              fromRight.isEmpty() ? join.getRight() : right.widen.apply(fromRight));
      List<Expr> columns = new ArrayList<>(old);
      columns.addAll(leftWidth, fromLeft);
      columns.addAll(fromRight);
      RelDataType rowType = Columns.append(join, extra);
      return new Layer(wider, columns, null, concat(old, extra), rowType)
          .write(like, join.getTraitSet(), operators);
    }
  }

  static List<Expr> concat(List<Expr> first, List<Expr> second) {
    return ImmutableList.<Expr>builder().addAll(first).addAll(second).build();
  }

  /** Returns whether a join's row is its inputs' rows, and its condition all that reads them. */
  static boolean isPlain(Join join) {
    return KNOWN_JOINS.contains(join.getJoinType())
        && join.getVariablesSet().isEmpty()
        && join.getSystemFieldList().isEmpty()
        && !RexUtil.SubQueryFinder.containsSubQuery(join);
  }

  /** Copies a join onto inputs that have further columns at their ends. */
  static Join over(Join join, RelNode left, RelNode right) {
    int width = join.getLeft().getRowType().getFieldCount();
    int extra = left.getRowType().getFieldCount() - width;
    return join.copy(
        Traits.move(join, column -> column < width ? column : column + extra),
        RexUtil.shift(join.getCondition(), width, extra),
        left,
        right,
        join.getJoinType(),
        join.isSemiJoinDone());
  }

  /** Returns whether a value is a column, or can become one. */
  boolean has(Expr value) {
    return columns.contains(value) || offers.test(value);
  }

  /** Returns a source that can also be widened by values that are columns already. */
  private Source alsoColumns(RelNode rel, RelNode like, Operators operators) {
    return new Source(
        columns,
        offers,
        wouldHold,
        extra -> {
          List<Expr> fresh =
              extra.stream().filter(value -> !columns.contains(value)).distinct().toList();
          RelNode wider = fresh.isEmpty() ? rel : widen.apply(fresh);
          if (fresh.equals(extra)) {
            return wider;
          }
          List<Expr> values = concat(columns, fresh);
          List<Expr> read = new ExprGraph().columns(wider.getRowType());
          List<Expr> projects =
              concat(
                  read.subList(0, columns.size()),
                  extra.stream().map(value -> read.get(values.indexOf(value))).toList());
          return new Layer(wider, read, null, projects, Columns.append(rel, extra))
              .write(like, Columns.traitsAbove(wider, like), operators);
        });
  }
}
