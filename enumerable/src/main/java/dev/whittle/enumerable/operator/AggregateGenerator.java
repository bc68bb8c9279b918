package dev.whittle.enumerable.operator;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import dev.whittle.enumerable.codegen.Block;
import dev.whittle.enumerable.codegen.ExprCompiler;
import dev.whittle.enumerable.codegen.GeneratedClass;
import dev.whittle.enumerable.codegen.OutputRow;
import dev.whittle.enumerable.codegen.Translator;
import dev.whittle.enumerable.runtime.Aggregation;
import dev.whittle.rex.Expr;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.calcite.adapter.enumerable.EnumerableRel;
import org.apache.calcite.adapter.enumerable.EnumerableRelImplementor;
import org.apache.calcite.adapter.enumerable.PhysType;
import org.apache.calcite.adapter.enumerable.PhysTypeImpl;
import org.apache.calcite.linq4j.tree.Blocks;
import org.apache.calcite.linq4j.tree.Expression;
import org.apache.calcite.linq4j.tree.Expressions;
import org.apache.calcite.linq4j.tree.ParameterExpression;
import org.apache.calcite.linq4j.tree.Types;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;

/** Writes the {@link Aggregation} that runs an Aggregate and the {@link LoopGenerator} below it. */
final class AggregateGenerator {
  /** What the parts of one generated aggregation share. */
  record Context(
      Aggregate aggregate,
      GeneratedClass owner,
      Translator translator,
      LoopGenerator loop,
      ExprCompiler compiler,
      PhysType outputType,
      OutputRow output) {}

  private final Context context;
  private final GeneratedClass owner;
  private final Rows rows;
  private final List<LaneGroups> lanes = new ArrayList<>();

  private AggregateGenerator(
      Aggregate aggregate, LoopGenerator loop, LoopGenerator.Output input, PhysType out) {
    shareColumns(aggregate, loop, input);
    this.owner = loop.owner;
    this.rows = input.rows();
    this.context =
        new Context(
            aggregate,
            owner,
            loop.translator,
            loop,
            loop.compiler(),
            out,
            new OutputRow(owner, out));
    input.lanes().forEach(lane -> lanes.add(new LaneGroups(context, lane, lanes.size())));
  }

  static EnumerableRel.Result implement(
      Aggregate aggregate, EnumerableRelImplementor implementor, EnumerableRel.Prefer prefer) {
    // Lanes can keep their groups apart if the last column, an Expand's branch number, is a key.
    int lastColumn = aggregate.getInput().getRowType().getFieldCount() - 1;
    boolean manyLanes = lastColumn >= 0 && aggregate.getGroupSet().get(lastColumn);
    LoopGenerator loop = new LoopGenerator(implementor, prefer, null);
    LoopGenerator.Output input = loop.below(aggregate.getInput(), manyLanes);
    PhysType physType =
        PhysTypeImpl.of(
            implementor.getTypeFactory(), aggregate.getRowType(), prefer.preferCustom());
    Expression aggregation = new AggregateGenerator(aggregate, loop, input, physType).aggregation();
    return implementor.result(
        physType, Blocks.toFunctionBlock(Expressions.call(aggregation, "run")));
  }

  /** A column is computed where it is read, so one with two readers must be shared. */
  private static void shareColumns(
      Aggregate aggregate, LoopGenerator loop, LoopGenerator.Output input) {
    Multiset<Integer> reads = HashMultiset.create(aggregate.getGroupSet());
    for (AggregateCall call : aggregate.getAggCallList()) {
      reads.addAll(call.getArgList());
      if (call.hasFilter()) {
        reads.add(call.filterArg);
      }
    }

    for (LoopGenerator.Lane lane : input.lanes()) {
      reads.elementSet().stream()
          .filter(column -> reads.count(column) > 1)
          .map(lane.columns()::get)
          .filter(Expr::isComputed)
          .forEach(column -> loop.kept.keep(column, input.rows().level()));
    }
  }

  private Expression aggregation() {

    List<Consumer<Block>> steps = new ArrayList<>();
    for (LaneGroups lane : lanes) {
      Expression add = lane.declareAdd();
      steps.add(block -> block.run(add));
    }
    Block addRow = owner.body();
    owner.sequence(addRow, List.of(), steps);
    Expression add = owner.method("addRow", void.class, List.of(), addRow);
    Expression blank = owner.field("blank", Object[].class);
    Expression start = declareStart(blank);
    declareResult(blank);

    owner.override(
        "consume",
        void.class,
        List.of(),
        body -> {
          body.run(start);
          body.loop(context.loop.next(rows), each -> each.run(add));
        });
    return context.loop.instantiate(Aggregation.class, rows, lanes.size());
  }

  /** Sets up the tables, and a row with the results of the calls that some lane never feeds. */
  private Expression declareStart(Expression blank) {
    Block start = owner.body();
    owner.sequence(start, List.of(), lanes.stream().<Consumer<Block>>map(l -> l::start).toList());
    Map<Integer, Function<Block, Expression>> unfed = new TreeMap<>();
    lanes.forEach(lane -> unfed.putAll(lane.unfedResults()));
    start.assign(blank, context.output.array(List.of(), context.output.newArray(), unfed, start));
    return owner.method("start", void.class, List.of(), start);
  }

  private void declareResult(Expression blank) {
    ParameterExpression number = owner.parameter("lane", int.class);
    ParameterExpression group = owner.parameter("group", Object.class);
    Expression copy =
        Expressions.convert_(
            Expressions.call(
                Types.lookupMethod(Arrays.class, "copyOf", Object[].class, int.class),
                blank,
                Expressions.constant(context.aggregate.getRowType().getFieldCount())),
            Object[].class);
    List<Expression> cases = lanes.stream().map(lane -> lane.declareResult(group, copy)).toList();
    List<ParameterExpression> params = List.of(number, group);
    owner.override(
        "result",
        Object.class,
        params,
        body -> body.returns(owner.dispatch(number, params, cases)));
  }
}
