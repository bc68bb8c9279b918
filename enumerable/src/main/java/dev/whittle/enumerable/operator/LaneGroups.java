package dev.whittle.enumerable.operator;

import dev.whittle.enumerable.codegen.Block;
import dev.whittle.enumerable.codegen.GeneratedClass;
import dev.whittle.enumerable.codegen.Value;
import dev.whittle.enumerable.runtime.Aggregation;
import dev.whittle.rex.Expr;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.calcite.linq4j.tree.Expression;
import org.apache.calcite.linq4j.tree.Expressions;
import org.apache.calcite.linq4j.tree.ParameterExpression;
import org.apache.calcite.linq4j.tree.Types;
import org.apache.calcite.rex.RexLiteral;

/**
 * The code for the groups of one lane. A group is a record with only the keys that vary in the
 * lane, and the state of only the calls that the lane feeds.
 */
final class LaneGroups {
  private final AggregateGenerator.Context context;
  private final GeneratedClass owner;
  private final LoopGenerator.Lane lane;
  private final int number;

  // Each is keyed by output field.
  private final Map<Integer, Expr> varyingKeys = new LinkedHashMap<>();
  private final Map<Integer, Expr> fixedKeys = new LinkedHashMap<>();
  private final Map<Integer, Accumulator> fed = new LinkedHashMap<>();
  private final Map<Integer, Accumulator> unfed = new LinkedHashMap<>();

  private final Types.RecordType groupType;
  private final ParameterExpression group;
  private final GroupTable table;

  LaneGroups(AggregateGenerator.Context context, LoopGenerator.Lane lane, int number) {
    this.context = context;
    this.owner = context.owner();
    this.lane = lane;
    this.number = number;
    int field = 0;
    for (int key : context.aggregate().getGroupSet()) {
      Expr column = lane.columns().get(key);
      (column.template() instanceof RexLiteral ? fixedKeys : varyingKeys).put(field++, column);
    }
    Accumulator.Layout layout = new Accumulator.Layout();
    varyingKeys.keySet().forEach(key -> layout.add(Object.class));
    for (var call : context.aggregate().getAggCallList()) {
      boolean isFed = Accumulator.isFed(call, lane.columns());
      Accumulator accumulator =
          Accumulator.of(context, call, lane.columns(), isFed ? layout : new Accumulator.Layout());
      (isFed ? fed : unfed).put(field++, accumulator);
    }
    this.groupType = layout.toRecord(context.translator().types());
    this.group = owner.parameter("group", groupType);
    this.table = GroupTable.of(context.loop(), List.copyOf(varyingKeys.values()));
  }

  void start(Block block) {
    table.start(block);
    if (context.aggregate().getGroupCount() == 0) {
      // The total has a row even for no input.
      findOrCreate(block);
    }
  }

  /** Declares the method that adds the current row to its group, and returns a call of it. */
  Expression declareAdd() {
    Block body = owner.body();
    body.when(
        context.loop().test(lane.gate(), body),
        open -> {
          if (fed.isEmpty()) {
            List<Value> keys = keys(open);
            table.createIfNew(keys, open, missing -> create(keys, missing));
            return;
          }
          declareGroup(findOrCreate(open), open);
          List<Consumer<Block>> steps = new ArrayList<>();
          fed.values().forEach(call -> steps.add(block -> call.add(group, block)));
          owner.sequence(open, List.of(group), steps);
        });
    return owner.method("add", void.class, List.of(), body);
  }

  private List<Value> keys(Block block) {
    return varyingKeys.values().stream().map(key -> context.compiler().value(key, block)).toList();
  }

  private Expression findOrCreate(Block block) {
    List<Value> keys = keys(block);
    return table.findOrCreate(keys, block, missing -> create(keys, missing));
  }

  private Expression create(List<Value> keys, Block block) {
    Expression created =
        block.let("created", owner.function("newGroup", List.of(), this::newGroup));
    int index = 0;
    for (int field : varyingKeys.keySet()) {
      Expression key = context.output().field(field, keys.get(index));
      block.assign(Accumulator.Layout.field(created, index++), key);
    }
    return created;
  }

  private Expression newGroup(Block block) {
    block.add(Expressions.declare(group.modifier, group, Expressions.new_(groupType)));
    List<Consumer<Block>> steps = new ArrayList<>();
    fed.values().forEach(call -> steps.add(part -> call.reset(group, part)));
    owner.sequence(block, List.of(group), steps);
    block.run(
        Expressions.call(
            Expressions.parameter(Aggregation.class, "this"),
            Types.lookupMethod(Aggregation.class, "addGroup", int.class, Object.class),
            Expressions.constant(number),
            group));
    return group;
  }

  private void declareGroup(Expression untyped, Block block) {
    block.add(Expressions.declare(group.modifier, group, Expressions.convert_(untyped, groupType)));
  }

  /** Returns the code for the results that are the same for all groups of the lane. */
  Map<Integer, Function<Block, Expression>> unfedResults() {
    Map<Integer, Function<Block, Expression>> results = new TreeMap<>();
    unfed.forEach(
        (field, call) ->
            results.put(
                field,
                block -> {
                  Type type = call.layout().toRecord(context.translator().types());
                  Expression empty = block.let("empty", Expressions.new_(type));
                  call.reset(empty, block);
                  return context.output().field(field, call.result(empty, block));
                }));
    return results;
  }

  /** Declares the method that turns a group into a row, and returns a call of it. */
  Expression declareResult(ParameterExpression untypedGroup, Expression blank) {
    Map<Integer, Function<Block, Expression>> fields = new TreeMap<>();
    for (int field : varyingKeys.keySet()) {
      Expression key = Accumulator.Layout.field(group, fields.size());
      fields.put(field, block -> key);
    }
    fixedKeys.forEach(
        (field, key) -> {
          if (!RexLiteral.isNullLiteral(key.template())) {
            fields.put(
                field,
                block -> context.output().field(field, context.compiler().value(key, block)));
          }
        });
    fed.forEach(
        (field, call) ->
            fields.put(field, block -> context.output().field(field, call.result(group, block))));
    Expression row = context.output().row(List.of(group), blank, fields);
    return owner.function(
        "result",
        List.of(untypedGroup),
        block -> {
          declareGroup(untypedGroup, block);
          return row;
        });
  }
}
