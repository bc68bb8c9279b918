package dev.whittle.rules.host;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.apache.calcite.linq4j.Ord;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelCollation;
import org.apache.calcite.rel.RelCollationTraitDef;
import org.apache.calcite.rel.RelDistribution;
import org.apache.calcite.rel.RelDistributionTraitDef;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.util.mapping.Mappings;
import org.apiguardian.api.API;

/** Keeps orders and distributions on their columns when those move. */
@API(status = API.Status.INTERNAL)
public final class Traits {
  private Traits() {}

  /**
   * Returns the traits of an operator once its columns have moved.
   *
   * @param moved gives the new position of a column, or -1 if it has gone
   */
  public static RelTraitSet move(RelNode rel, IntUnaryOperator moved) {
    Mappings.TargetMapping mapping = mapping(rel, moved);
    List<RelCollation> orders = rel.getTraitSet().getTraits(RelCollationTraitDef.INSTANCE);
    // RelTraitSet.apply leaves a list of several orders as it is (CALCITE-6391).
    return rel.getTraitSet()
        .apply(mapping)
        .replaceIfs(
            RelCollationTraitDef.INSTANCE,
            () ->
                orders == null
                    ? null
                    : RexUtil.apply(mapping, orders).stream().distinct().sorted().toList());
  }

  /** Returns the traits that a Project of some columns takes over from its input. */
  public static RelTraitSet above(RelNode input, List<RexNode> columns) {
    Map<Integer, Integer> positions = new HashMap<>();
    Ord.forEach(
        columns,
        (column, position) -> {
          if (column instanceof RexInputRef ref) {
            positions.putIfAbsent(ref.getIndex(), position);
          }
        });
    return move(input, column -> positions.getOrDefault(column, -1));
  }

  /** Returns the columns by which a physical operator is sorted or distributed. */
  public static List<Integer> keys(RelNode rel) {
    List<Integer> keys = new ArrayList<>();
    if (rel.getConvention() != Convention.NONE) {
      RelTraitSet traits = rel.getTraitSet();
      Objects.requireNonNullElse(
              traits.getTraits(RelCollationTraitDef.INSTANCE), List.<RelCollation>of())
          .forEach(order -> keys.addAll(order.getKeys()));
      Objects.requireNonNullElse(
              traits.getTraits(RelDistributionTraitDef.INSTANCE), List.<RelDistribution>of())
          .forEach(distribution -> keys.addAll(distribution.getKeys()));
    }
    return keys;
  }

  /** Returns such a function in the form that Calcite's traits take. */
  public static Mappings.TargetMapping mapping(RelNode rel, IntUnaryOperator moved) {
    Map<Integer, Integer> targets = new HashMap<>();
    int width = rel.getRowType().getFieldCount();
    IntStream.range(0, width)
        .filter(column -> moved.applyAsInt(column) >= 0)
        .forEach(column -> targets.put(column, moved.applyAsInt(column)));
    return Mappings.target(
        targets, width, targets.values().stream().mapToInt(target -> target + 1).max().orElse(0));
  }
}
