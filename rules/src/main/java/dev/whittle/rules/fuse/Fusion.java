package dev.whittle.rules.fuse;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import com.google.common.collect.Streams;
import dev.whittle.rex.Expr;
import dev.whittle.rex.ExprGraph;
import dev.whittle.rules.fuse.Cover.View;
import dev.whittle.rules.host.Joins;
import dev.whittle.rules.program.RuleChoice;
import dev.whittle.rules.reuse.SubPlans;
import dev.whittle.rules.walk.Plans;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.calcite.linq4j.Ord;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.Match;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.core.Union;
import org.apache.calcite.rel.core.Window;
import org.apache.calcite.rel.hint.Hintable;
import org.apache.calcite.rel.logical.LogicalAggregate;
import org.apache.calcite.rel.logical.LogicalJoin;
import org.apache.calcite.rel.logical.LogicalUnion;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.schema.StreamableTable;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.Util;

/**
 * Gives one plan that covers several: plans that differ only in their filters, their columns and
 * their measures. It goes through scans, Filters, Projects, joins, Aggregates and unions, and takes
 * any other operator if the plans have it in the same form.
 */
final class Fusion {
  final ExprGraph graph = new ExprGraph();
  final Writer writer;
  final Grouping grouping;

  Fusion(RelNode rel, RuleChoice choice) {
    this.writer = new Writer(graph, rel.getCluster().getRexBuilder());
    this.grouping = new Grouping(writer, choice.operators());
  }

  /**
   * Returns a cover with a view for each plan.
   *
   * @throws Obstacle if there is none
   */
  Cover of(List<RelNode> plans) {
    plans.forEach(Fusion::checkMovable);
    return fuse(plans);
  }

  static void checkMovable(RelNode plan) {
    Obstacle.unless(
        !SubPlans.isNonDeterministic(plan) && !SubPlans.makesValuePerRow(plan),
        "a sub-plan is not deterministic");
    Obstacle.unless(!SubPlans.dependsOnPlace(plan), "a sub-plan depends on where it stands");
    for (RelNode rel : Plans.all(plan)) {
      Obstacle.unless(
          !(rel instanceof Hintable hinted) || hinted.getHints().isEmpty(),
          "a sub-plan has a hint");
      Obstacle.unless(
          !(rel instanceof TableScan scan) || scan.getTable().unwrap(StreamableTable.class) == null,
          "a table is a stream");
      // Equal digests do not show that two of these are equal.
      Obstacle.unless(
          !(rel instanceof Match || rel instanceof Window), "a sub-plan has a pattern or a Window");
    }
  }

  /** Returns the cover of one plan's core, with the view of the plan. */
  Cover opened(RelNode plan) {
    return fuse(List.of(plan));
  }

  private Cover fuse(List<RelNode> plans) {
    Cover cores = fuseCores(plans.stream().map(Twins::core).toList());
    return cores.with(
        Streams.zip(cores.views().stream(), plans.stream(), (view, plan) -> view.under(plan, graph))
            .toList());
  }

  private Cover fuseCores(List<RelNode> cores) {
    RelNode first = cores.get(0);
    if (cores.stream().allMatch(first::deepEquals)) {
      Cover whole = writer.whole(first);
      return whole.with(Collections.nCopies(cores.size(), new View(List.of(), whole.inputs())));
    }
    if (cores.stream().allMatch(rel -> rel instanceof LogicalJoin join && Joins.isPlain(join))) {
      return join(Util.cast(cores, Join.class));
    }
    if (cores.stream().allMatch(rel -> Twins.aggregate(rel) != null)) {
      return grouping.of(Util.cast(cores, Aggregate.class), fuse(inputs(cores, 0)));
    }
    Obstacle.unless(
        cores.stream()
            .allMatch(
                rel ->
                    rel instanceof LogicalUnion
                        && rel.getInputs().size() == first.getInputs().size()),
        "the sub-plans differ in their " + first.getRelTypeName().replace("Logical", ""));
    return cores.stream().allMatch(rel -> ((Union) rel).all)
        ? union(cores)
        : fuse(Lists.transform(cores, Fusion::distinctOverAll));
  }

  private static List<RelNode> inputs(List<? extends RelNode> rels, int input) {
    return rels.stream().map(rel -> rel.getInput(input)).toList();
  }

  static boolean hasOneRow(RelNode rel) {
    return rel instanceof Project
        ? hasOneRow(rel.getInput(0))
        : rel instanceof Aggregate aggregate
            && aggregate.getGroupCount() == 0
            && Aggregate.isSimple(aggregate);
  }

  private Cover join(List<Join> joins) {
    Join first = joins.get(0);
    JoinRelType type = first.getJoinType();
    Obstacle.unless(
        joins.stream().allMatch(join -> join.getJoinType() == type),
        "the joins are of different kinds");
    Cover left = side(joins, 0);
    Cover right = side(joins, 1);
    List<List<Expr>> conditions = new ArrayList<>();
    List<View> views = new ArrayList<>();
    for (int i = 0; i < joins.size(); i++) {
      View l = left.views().get(i);
      View r = right.views().get(i);
      views.add(
          new View(Expr.concat(l.filter(), r.filter()), Expr.concat(l.columns(), r.columns())));
      conditions.add(
          graph.read(RelOptUtil.conjunctions(joins.get(i).getCondition()), views.get(i).columns()));
    }
    List<Expr> inputs = Expr.concat(left.inputs(), right.inputs());
    boolean isOneCondition = conditions.stream().map(Set::copyOf).distinct().count() == 1;
    // Beside a single row, a join is no more than a filter.
    Obstacle.unless(
        isOneCondition
            || (type == JoinRelType.INNER
                && joins.stream().allMatch(join -> hasOneRow(join.getRight()))),
        "the joins have different conditions");
    boolean oneHasAllPairs = views.stream().anyMatch(view -> view.filter().isEmpty());
    Obstacle.unless(
        !isOneCondition || oneHasAllPairs || conditions.get(0).stream().allMatch(Expr::cannotFail),
        "a join's condition may fail, and would see pairs that none of the joins has");
    RexNode condition = writer.condition(inputs, isOneCondition ? conditions.get(0) : List.of());
    Join join =
        Joins.copy(
            first,
            first.getCluster().traitSetOf(Convention.NONE),
            condition,
            left.rel(),
            right.rel());
    Obstacle.unless(
        left.isUnfiltered() || right.isUnfiltered() || !join.analyzeCondition().leftKeys.isEmpty(),
        "a join without keys would pair the rows of different filters");

    List<Expr> row = new ArrayList<>(graph.columns(join.getRowType()));
    for (int i = 0; i < row.size(); i++) {
      if (!Joins.pads(join, i < left.inputs().size() ? 0 : 1)) {
        row.set(i, inputs.get(i));
      }
    }
    Map<Expr, Expr> padded = ExprGraph.pairs(inputs.subList(0, row.size()), row);
    for (int i = 0; i < joins.size(); i++) {
      RelDataType own = joins.get(i).getRowType();
      List<Expr> columns =
          graph.rewrite(views.get(i).columns().subList(0, own.getFieldCount()), padded);
      views.set(
          i,
          new View(
              Expr.concat(views.get(i).filter(), isOneCondition ? List.of() : conditions.get(i)),
              writer.cast(columns, own)));
    }
    return new Cover(join, row, views, Sets.union(left.known(), right.known()));
  }

  private Cover side(List<Join> joins, int input) {
    List<RelNode> plans = inputs(joins, input);
    boolean isPadded = Joins.pads(joins.get(0), input);
    Cover cover =
        Narrowing.compute(
            plans.stream().allMatch(Fusion::hasOneRow) ? sideBySide(plans) : fuse(plans),
            writer,
            column -> isPadded || !column.cannotFail());
    boolean decides = isPadded || (input == 1 && !joins.get(0).getJoinType().projectsRight());
    Obstacle.unless(
        !decides || cover.isUnfiltered(),
        "the inner sides of an outer or a semi join have different filters");
    return cover;
  }

  /** Single rows need have nothing in common: their product covers them. */
  private Cover sideBySide(List<RelNode> rows) {
    List<RelNode> seen = new ArrayList<>();
    List<View> views = new ArrayList<>();
    RelNode product = rows.get(0);
    List<Expr> inputs = List.of();
    for (RelNode row : rows) {
      int twin = Iterables.indexOf(seen, row::deepEquals);
      views.add(twin >= 0 ? views.get(twin) : new View(List.of(), graph.columns(row.getRowType())));
      if (twin < 0) {
        product = seen.isEmpty() ? row : Joins.inner(product, row, writer.rex().makeLiteral(true));
        inputs = Expr.concat(inputs, Util.last(views).columns());
      }
      seen.add(row);
    }
    return new Cover(product, inputs, views, Set.of());
  }

  private static RelNode distinctOverAll(RelNode rel) {
    Obstacle.unless(!((Union) rel).all, "only some of the unions are ALL");
    return LogicalAggregate.create(
        LogicalUnion.create(rel.getInputs(), true),
        List.of(),
        ImmutableBitSet.range(rel.getRowType().getFieldCount()),
        null,
        List.of());
  }

  private Cover union(List<RelNode> unions) {
    List<Cover> arms =
        IntStream.range(0, unions.get(0).getInputs().size())
            .mapToObj(
                arm ->
                    Narrowing.compute(
                        fuse(inputs(unions, arm)), writer, column -> !column.cannotFail()))
            .toList();
    // A column of the new union is known by its value in each arm.
    List<List<Expr>> slots = new ArrayList<>();
    List<List<List<Expr>>> wanted = new ArrayList<>();
    for (int i = 0; i < unions.size(); i++) {
      int plan = i;
      List<View> own = arms.stream().map(arm -> arm.views().get(plan)).toList();
      List<List<Expr>> values = new ArrayList<>();
      for (RelDataTypeField field : unions.get(i).getRowType().getFieldList()) {
        values.add(
            own.stream().map(view -> nullable(view.columns().get(field.getIndex()))).toList());
      }
      if (own.stream().anyMatch(view -> !view.filter().isEmpty())) {
        values.add(own.stream().map(view -> writer.guarded(view.filter())).toList());
      }
      wanted.add(values);
      values.stream().filter(value -> !slots.contains(value)).forEach(slots::add);
    }
    List<RelNode> inputs = new ArrayList<>();
    Ord.forEach(
        arms,
        (arm, i) ->
            inputs.add(
                writer.select(
                    arm.rel(),
                    arm.inputs(),
                    List.of(),
                    slots.stream().map(slot -> slot.get(i)).toList())));
    Cover union = writer.whole(LogicalUnion.create(inputs, true));
    List<View> views = new ArrayList<>();
    Ord.forEach(
        unions,
        (own, i) -> {
          List<Expr> read =
              wanted.get(i).stream().map(slots::indexOf).map(union.inputs()::get).toList();
          views.add(
              new View(
                  Util.skip(read, own.getRowType().getFieldCount()),
                  writer.cast(read, own.getRowType())));
        });
    return union.with(views);
  }

  /** Takes off the cast that says that a guarded column has a value in its own view. */
  private Expr nullable(Expr column) {
    return column.cannotFail() ? column : column.operands().get(0);
  }
}
