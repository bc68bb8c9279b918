package dev.whittle.rules.match;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import dev.whittle.rex.RexTrees;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.IntUnaryOperator;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.plan.RelRule;
import org.apache.calcite.rel.RelCollation;
import org.apache.calcite.rel.RelCollations;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Match;
import org.apache.calcite.rel.logical.LogicalMatch;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexPatternFieldRef;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.util.ImmutableBitSet;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;

/**
 * The parts of a Match that speak of columns.
 *
 * @param passed for each output field before the measures, the input column that it shows
 */
@API(status = API.Status.INTERNAL)
public record Clauses(
    RelDataType rowType,
    List<Integer> passed,
    Map<String, RexNode> definitions,
    Map<String, RexNode> measures,
    ImmutableBitSet partitionKeys,
    RelCollation orderKeys) {

  /** Reads a Match. Returns null if its row type does not say which column a field shows. */
  public static @Nullable Clauses of(Match match) {
    return match instanceof MarkedMatch marked
        ? marked.clauses()
        : of(match, match.getInput().getRowType().getFieldNames());
  }

  /** As {@link #of(Match)}, given the names by which the query knows the input's columns. */
  public static @Nullable Clauses of(Match match, List<String> inputNames) {
    List<String> names = match.getRowType().getFieldNames();
    int passedCount = names.size() - match.getMeasures().size();
    if (passedCount < 0
        || !names
            .subList(passedCount, names.size())
            .equals(match.getMeasures().keySet().asList())) {
      return null;
    }
    List<Integer> passed = new ArrayList<>();
    for (String name : names.subList(0, passedCount)) {
      // RelBuilder names a key by its number.
      boolean isNumber = !inputNames.contains(name) && name.matches("\\$\\d{1,9}");
      passed.add(isNumber ? Integer.parseInt(name.substring(1)) : inputNames.indexOf(name));
    }
    return passed.contains(-1)
        ? null
        : new Clauses(
            match.getRowType(),
            List.copyOf(passed),
            match.getPatternDefinitions(),
            match.getMeasures(),
            match.getPartitionKeys(),
            match.getOrderKeys());
  }

  /** Returns whether this is a Match that the rules know how to copy. */
  public static boolean isLogical(Match match) {
    return match.getConvention() == Convention.NONE
        && (match instanceof LogicalMatch || match instanceof MarkedMatch)
        && of(match) != null;
  }

  /** Matches a logical Match as the input of an operator. */
  static RelRule.Done below(RelRule.OperandDetailBuilder<?> top) {
    return top.oneInput(b -> b.operand(Match.class).predicate(Clauses::isLogical).anyInputs());
  }

  public Clauses withDefinitions(Map<String, RexNode> others) {
    return new Clauses(rowType, passed, others, measures, partitionKeys, orderKeys);
  }

  Clauses withMeasures(RelDataType row, Map<String, RexNode> others) {
    return new Clauses(row, passed, definitions, others, partitionKeys, orderKeys);
  }

  /** Returns the clauses with only some of the output fields. */
  Clauses keep(ImmutableBitSet fields, RelDataTypeFactory types) {
    List<RelDataTypeField> kept =
        fields.asList().stream().map(rowType.getFieldList()::get).toList();
    RelDataType narrow = types.builder().addAll(kept).build();
    return new Clauses(
        narrow,
        fields.asList().stream().filter(i -> i < passed.size()).map(passed::get).toList(),
        definitions,
        Maps.filterKeys(measures, narrow.getFieldNames()::contains),
        partitionKeys,
        orderKeys);
  }

  /** Returns the input columns that any clause reads. */
  ImmutableBitSet columns() {
    ImmutableBitSet.Builder used =
        partitionKeys.rebuild().addAll(passed).addAll(orderKeys.getKeys());
    renumber(
        column -> {
          used.set(column);
          return column;
        });
    return used.build();
  }

  /** Returns the clauses over an input whose columns have moved. */
  Clauses renumber(IntUnaryOperator moved) {
    return rewrite(
        moved,
        RexTrees.onColumns(
            ref ->
                ref instanceof RexPatternFieldRef named
                    ? new VariableRef(
                        named.getAlpha(), moved.applyAsInt(ref.getIndex()), ref.getType())
                    : new RexInputRef(moved.applyAsInt(ref.getIndex()), ref.getType())));
  }

  /**
   * Returns the clauses with their keys and handed-on columns moved, and their expressions
   * rewritten.
   */
  Clauses rewrite(IntUnaryOperator moved, RexShuttle shuttle) {
    return new Clauses(
        rowType,
        passed.stream().map(moved::applyAsInt).toList(),
        ImmutableMap.copyOf(Maps.transformValues(definitions, node -> node.accept(shuttle))),
        ImmutableMap.copyOf(Maps.transformValues(measures, node -> node.accept(shuttle))),
        ImmutableBitSet.of(partitionKeys.asList().stream().map(moved::applyAsInt).toList()),
        RelCollations.of(
            orderKeys.getFieldCollations().stream()
                .map(key -> key.withFieldIndex(moved.applyAsInt(key.getFieldIndex())))
                .toList()));
  }

  /** Returns a Match of the class and the pattern of {@code like}, with these clauses. */
  public Match write(Match like, RelNode input) {
    return like instanceof MarkedMatch marked
        ? new MarkedMatch(like, like.getTraitSet(), input, this, marked.isLazy())
        : writePlain(like, input);
  }

  Match writePlain(Match like, RelNode input) {
    return new LogicalMatch(
        like.getCluster(),
        like.getTraitSet(),
        input,
        rowType,
        like.getPattern(),
        like.isStrictStart(),
        like.isStrictEnd(),
        definitions,
        measures,
        like.getAfter(),
        like.getSubsets(),
        like.isAllRows(),
        partitionKeys,
        orderKeys,
        like.getInterval());
  }
}
