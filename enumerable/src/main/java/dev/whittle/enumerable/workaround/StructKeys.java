package dev.whittle.enumerable.workaround;

import dev.whittle.enumerable.barrier.Barrier;
import dev.whittle.enumerable.runtime.StructKey;
import dev.whittle.rules.decision.Passes;
import dev.whittle.rules.walk.Plans;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.apache.calcite.adapter.enumerable.EnumerableRel;
import org.apache.calcite.linq4j.Ord;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelCollation;
import org.apache.calcite.rel.RelCollationTraitDef;
import org.apache.calcite.rel.RelCollations;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.RelFactories;
import org.apache.calcite.rel.core.SetOp;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.core.Union;
import org.apache.calcite.rel.logical.LogicalAggregate;
import org.apache.calcite.rel.logical.LogicalJoin;
import org.apache.calcite.rel.logical.LogicalProject;
import org.apache.calcite.rel.rules.CoreRules;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.rex.RexWindow;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.Util;

/**
 * Gives each operator that has a struct for a key a {@link StructKey} in its place, and turns that
 * back above it. A DOUBLE loses the sign of its zero. Other plans stay as they are.
 */
public final class StructKeys {
  /** These compare their argument. */
  private static final Set<SqlKind> COMPARING =
      Set.of(SqlKind.MIN, SqlKind.MAX, SqlKind.MODE, SqlKind.GROUPING);

  /** These compare their second. */
  private static final Set<SqlKind> PICKING = Set.of(SqlKind.ARG_MIN, SqlKind.ARG_MAX);

  private StructKeys() {}

  public static RelNode mend(RelNode plan) {
    return Plans.bottomUp(plan, StructKeys::operator);
  }

  /** Returns the traits without an order by a struct, which the plan's own sort gives. */
  public static RelTraitSet withoutOrder(RelTraitSet required, RelNode plan) {
    RelCollation order = required.getTrait(RelCollationTraitDef.INSTANCE);
    return order == null || sortKeys(plan, order).isEmpty()
        ? required
        : required.replace(RelCollations.EMPTY);
  }

  private static RelNode operator(RelNode rel) {
    if (rel.getConvention() != Convention.NONE) {
      return rel;
    }
    if (rel instanceof LogicalAggregate aggregate) {
      return aggregate(aggregate);
    }
    if (rel instanceof Sort sort) {
      List<Integer> keys = sortKeys(rel, sort.getCollation());
      if (keys.isEmpty()) {
        return rel;
      }
      RelNode keyed = keyed(sort.getInput(), keys, true);
      // Volcano would drop a sort of which nobody asks its order.
      RelNode sorted = Barrier.above(sort.copy(sort.getTraitSet(), List.of(keyed)));
      int width = rel.getRowType().getFieldCount();
      return Plans.project(
          sorted,
          Util.range(width).stream()
              .<RexNode>map(
                  column -> RexInputRef.of(kept(column, keys, width), sorted.getRowType()))
              .toList(),
          rel.getRowType());
    }
    if (rel instanceof SetOp setOp && !(setOp instanceof Union && setOp.all)) {
      List<Integer> keys = structs(rel, Util.range(rel.getRowType().getFieldCount()));
      return keys.isEmpty()
          ? rel
          : values(Plans.mapInputs(rel, input -> keyed(input, keys, false)), rel);
    }
    return rel instanceof Project || rel instanceof Filter || rel instanceof Join
        ? expressions(rel)
        : rel;
  }

  /** Where the zeros of the last key stand among each other does not matter. */
  private static List<Integer> sortKeys(RelNode rel, RelCollation order) {
    return structs(rel, order.getKeys()).stream()
        .filter(
            key ->
                !key.equals(Util.last(order.getKeys()))
                    || !SqlTypeUtil.isApproximateNumeric(typeOf(rel, key)))
        .toList();
  }

  /** Returns where {@link #keyed} has kept a column's value. */
  private static int kept(int column, List<Integer> keys, int width) {
    return keys.contains(column) ? width + keys.indexOf(column) : column;
  }

  private static RelDataType typeOf(RelNode rel, int column) {
    return rel.getRowType().getFieldList().get(column).getType();
  }

  /** A source such as a database may take the whole operator, and knows that its zeros are one. */
  private static boolean needsKey(RelDataType type, RelNode rel) {
    return StructComparisons.holdsStruct(type)
        || (StructComparisons.needsKey(type)
            && (Plans.contains(
                    rel,
                    leaf ->
                        leaf.getInputs().isEmpty()
                            && (leaf.getConvention() == Convention.NONE
                                || leaf instanceof EnumerableRel))
                || Plans.operators(rel).map(RelNode::getConvention).distinct().count() > 2));
  }

  /** Returns whether a join could hash or sort by the operands of a comparison. */
  private static boolean mayBeJoinKey(RexCall call, RelNode rel) {
    return call.isA(Set.of(SqlKind.EQUALS, SqlKind.IS_NOT_DISTINCT_FROM))
        && call.getOperands().stream()
            .allMatch(operand -> needsKey(operand.getType(), rel) && !RexUtil.isConstant(operand))
        && Plans.contains(rel, Join.class::isInstance);
  }

  private static RelNode expressions(RelNode rel) {
    RexBuilder rex = rel.getCluster().getRexBuilder();
    RelNode mended =
        rel.accept(
            new RexShuttle() {
              @Override
              public RexNode visitCall(RexCall original) {
                RexCall call = (RexCall) super.visitCall(original);
                return StructComparisons.comparesStructs(call)
                    ? StructComparisons.onKeys(call, rex)
                    : mayBeJoinKey(call, rel)
                        ? call.clone(
                            call.getType(),
                            Util.transform(
                                call.getOperands(), operand -> StructComparisons.key(operand, rex)))
                        : call;
              }

              @Override
              public RexWindow visitWindow(RexWindow window) {
                return StructComparisons.onKeys(window, type -> needsKey(type, rel), rex);
              }
            });
    if (mended instanceof Filter filter
        && filter.getInput() instanceof LogicalJoin
        && StructComparisons.hasKeys(filter.getCondition())) {
      return Plans.bottomUp(
          Passes.together(List.of(CoreRules.FILTER_INTO_JOIN), mended), StructKeys::keysAsColumns);
    }
    return keysAsColumns(mended);
  }

  /** A join hashes only by columns. */
  private static RelNode keysAsColumns(RelNode rel) {
    return rel instanceof LogicalJoin join && StructComparisons.hasKeys(join.getCondition())
        ? RelOptUtil.pushDownJoinConditions(
            join, RelFactories.LOGICAL_BUILDER.create(rel.getCluster(), null))
        : rel;
  }

  /**
   * Each key takes its column's place, and the other calls read the columns as they were, after
   * those.
   */
  private static RelNode aggregate(Aggregate aggregate) {
    RelNode input = aggregate.getInput();
    Set<Integer> compared = new TreeSet<>(aggregate.getGroupSet().asSet());
    for (AggregateCall call : aggregate.getAggCallList()) {
      compared.addAll(Util.skip(call.getArgList(), uncompared(call)));
      compared.addAll(call.collation.getKeys());
      compared.addAll(call.distinctKeys == null ? List.of() : call.distinctKeys.asList());
    }
    List<Integer> keys = structs(input, compared);
    if (keys.isEmpty()) {
      return aggregate;
    }
    RelNode keyed = keyed(input, keys, true);
    List<AggregateCall> calls = new ArrayList<>();
    for (AggregateCall call : aggregate.getAggCallList()) {
      List<Integer> arguments =
          Ord.zip(call.getArgList()).stream()
              .map(
                  arg ->
                      arg.i < uncompared(call)
                          ? kept(arg.e, keys, input.getRowType().getFieldCount())
                          : arg.e)
              .toList();
      boolean givesKey = uncompared(call) == 0 && StructComparisons.needsKey(call.getType());
      calls.add(
          AggregateCall.create(
              call.getParserPosition(),
              call.getAggregation(),
              call.isDistinct(),
              call.isApproximate(),
              call.ignoreNulls(),
              call.rexList,
              arguments,
              call.filterArg,
              call.distinctKeys,
              call.collation,
              aggregate.hasEmptyGroup(),
              keyed,
              givesKey ? null : call.getType(),
              call.name));
    }
    return values(
        aggregate.copy(
            aggregate.getTraitSet(),
            keyed,
            aggregate.getGroupSet(),
            aggregate.getGroupSets(),
            calls),
        aggregate);
  }

  /** Returns how many arguments a call only hands on. It compares those after them. */
  private static int uncompared(AggregateCall call) {
    SqlKind kind = call.getAggregation().getKind();
    boolean picksNumber =
        (kind == SqlKind.MIN || kind == SqlKind.MAX) && SqlTypeUtil.isNumeric(call.getType());
    return call.isDistinct() || (COMPARING.contains(kind) && !picksNumber)
        ? 0
        : PICKING.contains(kind) ? 1 : call.getArgList().size();
  }

  private static List<Integer> structs(RelNode rel, Collection<Integer> columns) {
    return columns.stream().filter(column -> needsKey(typeOf(rel, column), rel)).toList();
  }

  private static RelNode keyed(RelNode input, List<Integer> keys, boolean keepsValues) {
    RexBuilder rex = input.getCluster().getRexBuilder();
    List<RexNode> columns = new ArrayList<>(rex.identityProjects(input.getRowType()));
    for (int key : keys) {
      if (keepsValues) {
        columns.add(columns.get(key));
      }
      columns.set(key, StructComparisons.key(columns.get(key), rex));
    }
    return LogicalProject.create(input, List.of(), columns, (List<String>) null, Set.of());
  }

  private static RelNode values(RelNode keyed, RelNode original) {
    RexBuilder rex = keyed.getCluster().getRexBuilder();
    return Plans.project(
        keyed,
        original.getRowType().getFieldList().stream()
            .map(
                field ->
                    StructComparisons.value(
                        rex.makeInputRef(keyed, field.getIndex()), field.getType(), rex))
            .toList(),
        original.getRowType());
  }
}
