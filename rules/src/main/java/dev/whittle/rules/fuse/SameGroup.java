package dev.whittle.rules.fuse;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import dev.whittle.rex.Expr;
import dev.whittle.rex.Mutation;
import dev.whittle.rules.expand.Measure;
import dev.whittle.rules.fuse.Cover.View;
import dev.whittle.rules.fuse.Grouping.Call;
import dev.whittle.rules.walk.Plans;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.calcite.linq4j.Ord;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.metadata.BuiltInMetadata;
import org.apache.calcite.rel.metadata.RelMetadataQuery;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexTableInputRef;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.Util;
import org.apache.calcite.util.mapping.IntPair;

/** Fuses aggregates that a join pairs group by group, so that each pair becomes one row. */
record SameGroup(Fusion fusion) {
  /**
   * Returns the columns of the first plan by which the join pairs the groups of two.
   *
   * @param equated the pairs of their columns that the join makes equal
   */
  Set<Integer> keys(RelNode first, RelNode second, List<IntPair> equated) {
    Cover cover = fusion.of(List.of(first, second));
    List<Expr> left = cover.views().get(0).columns();
    List<Expr> right = cover.views().get(1).columns();
    List<Expr> groupKeys = cover.inputs().subList(0, ((Aggregate) cover.rel()).getGroupCount());
    return equated.stream()
        .filter(
            pair ->
                groupKeys.contains(left.get(pair.source))
                    && left.get(pair.source).equals(right.get(pair.target)))
        .map(pair -> pair.source)
        .collect(Collectors.toCollection(TreeSet::new));
  }

  /** Returns a cover that has one row for each value of some {@link #keys}. */
  Cover of(List<RelNode> plans, Set<Integer> columns) {
    Cover cover = fusion.of(plans);
    Aggregate fused = (Aggregate) cover.rel();
    List<Expr> keys = columns.stream().map(cover.views().get(0).columns()::get).distinct().toList();
    if (keys.size() == fused.getGroupCount()) {
      return cover;
    }
    // These are slices, such as one for each year. A second Aggregate puts them side by side.
    List<List<Call>> picks = new ArrayList<>();
    Ord.forEach(
        cover.views(),
        (view, i) -> {
          List<Integer> own = keys.stream().map(view.columns()::indexOf).toList();
          Obstacle.unless(isUnique(plans.get(i), own), "the join is not on all keys of the groups");
          picks.add(
              view.columns().stream()
                  .filter(column -> isPicked(column, keys))
                  .map(SameGroup::pick)
                  .toList());
        });
    Cover pairs = fusion.grouping.group(cover, Collections.nCopies(plans.size(), keys), picks);
    List<View> views = new ArrayList<>();
    Ord.forEach(
        pairs.views(),
        (paired, i) -> {
          Iterator<Expr> picked = Util.skip(paired.columns(), keys.size()).iterator();
          List<Expr> row =
              cover.views().get(i).columns().stream()
                  .map(
                      e ->
                          isPicked(e, keys)
                              ? picked.next()
                              : keys.contains(e) ? paired.columns().get(keys.indexOf(e)) : e)
                  .toList();
          // Without keys there is a row even for no input.
          Obstacle.unless(!keys.isEmpty(), "the join has no keys");
          views.add(new View(paired.filter(), fusion.writer.cast(row, plans.get(i).getRowType())));
        });
    return pairs.with(views);
  }

  private static boolean isPicked(Expr column, List<Expr> keys) {
    return !keys.contains(column) && !(column.template() instanceof RexLiteral);
  }

  /** Returns the measure that gives the one value of a group. */
  private static Call pick(Expr column) {
    Obstacle.unless(
        !Mutation.isMutable(column.type()), "a slice has a column that no aggregate can pick");
    return Call.of(Measure.pickerOf(column.type()), List.of(column), column.type());
  }

  /** Returns whether each key of a plan's groups is among some columns, or follows from them. */
  private boolean isUnique(RelNode plan, List<Integer> columns) {
    Aggregate aggregate = (Aggregate) Twins.core(plan);
    Cover groups = fusion.opened(plan);
    View view = groups.views().get(0);
    RelMetadataQuery mq = plan.getCluster().getMetadataQuery();
    Set<Expr> fixed = new HashSet<>(Lists.transform(columns, view.columns()::get));
    for (Expr term : view.filter()) {
      if (term.kind() == SqlKind.EQUALS && term.operands().stream().anyMatch(Expr::isConstant)) {
        fixed.addAll(term.operands());
      }
    }
    Set<RexNode> constants = mq.getPulledUpPredicates(aggregate).constantMap.keySet();
    Map<Boolean, List<RexNode>> keys =
        IntStream.range(0, aggregate.getGroupCount())
            .boxed()
            .collect(
                Collectors.partitioningBy(
                    key ->
                        fixed.contains(groups.inputs().get(key))
                            || constants.contains(RexInputRef.of(key, aggregate.getRowType())),
                    Collectors.mapping(
                        key -> RexInputRef.of(key, aggregate.getRowType()), Collectors.toList())));
    List<RexNode> given = requireNonNull(keys.get(true));
    return requireNonNull(keys.get(false)).stream()
        .allMatch(
            key ->
                origin(aggregate, key)
                    .filter(
                        own ->
                            given.stream()
                                .flatMap(other -> origin(aggregate, other).stream())
                                .anyMatch(
                                    other ->
                                        other.getTableRef().equals(own.getTableRef())
                                            && own.getTableRef()
                                                .getTable()
                                                .isKey(
                                                    ImmutableBitSet.of(List.of(other.getIndex())))))
                    .isPresent());
  }

  /** Returns the column of a scan that a key is, if it is just one. */
  private static Optional<RexTableInputRef> origin(Aggregate aggregate, RexNode key) {
    Set<RexNode> lineage =
        Plans.hasMetadata(aggregate, BuiltInMetadata.ExpressionLineage.Handler.class)
            ? aggregate.getCluster().getMetadataQuery().getExpressionLineage(aggregate, key)
            : null;
    return lineage != null
            && lineage.size() == 1
            && lineage.iterator().next() instanceof RexTableInputRef column
        ? Optional.of(column)
        : Optional.empty();
  }
}
