package dev.whittle.rules.fuse;

import com.google.common.collect.Lists;
import dev.whittle.rules.walk.Plans;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.calcite.linq4j.Ord;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.logical.LogicalAggregate;
import org.apache.calcite.rel.logical.LogicalFilter;
import org.apache.calcite.rel.logical.LogicalProject;
import org.apache.calcite.rex.RexOver;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/** Finds the plans that may read the same rows, without comparing each with each. */
final class Twins {
  /** How many of a group are tried as the one that the others must fit. */
  private static final int MAX_LEADERS = 4;

  private Twins() {}

  /** Returns whether an operator only filters or computes, so that a view can stand for it. */
  static boolean isOpen(RelNode rel) {
    return (rel instanceof LogicalProject || rel instanceof LogicalFilter)
        && rel.getVariablesSet().isEmpty()
        && Plans.expressions(rel).stream()
            .noneMatch(e -> RexOver.containsOver(e) || RexUtil.SubQueryFinder.find(e) != null);
  }

  /** Returns the first operator below the Projects and Filters at the top of a plan. */
  static RelNode core(RelNode rel) {
    return isOpen(rel) ? core(rel.getInput(0)) : rel;
  }

  /** Returns the core of a plan if it is an Aggregate without grouping sets, or else null. */
  static @Nullable Aggregate aggregate(RelNode rel) {
    return core(rel) instanceof LogicalAggregate aggregate && Aggregate.isSimple(aggregate)
        ? aggregate
        : null;
  }

  /** Returns what two plans must have in common to be fused: all but their expressions. */
  static List<Object> outline(RelNode rel) {
    RelNode core = core(rel);
    return List.of(
        core instanceof TableScan scan ? scan.getTable().getQualifiedName() : core.getClass(),
        core.getInputs().stream().map(Twins::outline).toList());
  }

  /**
   * Returns the first set of plans that can be fused, as positions in {@code plans}; or none.
   *
   * @param kind gives what twins have in common, or null for a plan that can have none
   * @param fit says how a plan fits the first of its set, or throws an {@link Obstacle}. Those of
   *     one set fit in equal ways.
   */
  static List<Integer> find(
      List<RelNode> plans,
      Function<RelNode, @Nullable Object> kind,
      BiFunction<Integer, Integer, Object> fit,
      Consumer<Obstacle> obstacles) {
    Map<Object, List<Integer>> groups = new LinkedHashMap<>();
    Ord.forEach(
        plans,
        (plan, position) -> {
          Object key = Plans.scans(plan).isEmpty() ? null : kind.apply(plan);
          if (key != null) {
            groups.computeIfAbsent(key, unused -> new ArrayList<>()).add(position);
          }
        });
    for (List<Integer> group : groups.values()) {
      for (int i = 0; i < Math.min(group.size(), MAX_LEADERS); i++) {
        int leader = group.get(i);
        Map<Object, List<Integer>> sets = new LinkedHashMap<>();
        for (int other : Util.skip(group, i + 1)) {
          try {
            sets.computeIfAbsent(fit.apply(leader, other), way -> Lists.newArrayList(leader))
                .add(other);
          } catch (Obstacle obstacle) {
            obstacles.accept(obstacle);
          }
        }
        if (!sets.isEmpty()) {
          return sets.values().iterator().next();
        }
      }
    }
    return List.of();
  }
}
