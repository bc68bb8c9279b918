package dev.whittle.rules.nested;

import dev.whittle.rex.path.FieldPath;
import dev.whittle.rex.path.Hop;
import dev.whittle.rex.path.PathLayout;
import dev.whittle.rex.path.PathSet;
import dev.whittle.rules.leaves.Leaves;
import dev.whittle.rules.leaves.Narrowed;
import dev.whittle.rules.leaves.Origins;
import dev.whittle.rules.leaves.Splitter;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.calcite.rel.RelCollations;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.sql.SqlKind;
import org.jspecify.annotations.Nullable;

/**
 * Takes the leaves below SINGLE_VALUE, which is what a scalar sub-query becomes, and one leaf below
 * ANY_VALUE. Any other function compares its arguments or skips the NULLs, and so could take each
 * leaf from another row.
 */
final class AggregateStep implements Step {
  @Override
  public boolean accepts(RelNode rel) {
    return Reader.isPlainAggregate(rel);
  }

  @Override
  public Narrowed narrow(RelNode rel, PathSet demand, Splitter splitter) {
    Aggregate aggregate = (Aggregate) rel;
    PathSet wanted =
        splitter.split(rel.getRowType(), demand, column -> obstacle(aggregate, column, demand));
    if (wanted == null) {
      return Narrowed.unchanged(rel);
    }
    List<FieldPath> paths = new ArrayList<>(wanted.paths());
    IntStream.range(0, rel.getRowType().getFieldCount())
        .filter(column -> wanted.in(column).isEmpty())
        .forEach(column -> paths.add(FieldPath.whole(column)));
    PathSet kept = PathSet.of(paths);
    return new Narrowed(aggregateLeaves(aggregate, kept, splitter.leaves()), PathLayout.of(kept));
  }

  /** Adds the leaves to the input. The values around them are then unread, for others to drop. */
  @SuppressWarnings("deprecation") // the only form of a call that the Calcite of Flink 1.20 has
  private static RelNode aggregateLeaves(Aggregate aggregate, PathSet kept, Leaves leaves) {
    RelNode input = aggregate.getInput();
    List<FieldPath> columns = new ArrayList<>(PathSet.all(input.getRowType()).paths());
    kept.paths().stream()
        .filter(path -> !path.isWhole())
        .forEach(path -> columns.add(argument(aggregate, path)));
    RelNode wider = leaves.project(input, columns);

    List<String> names = Leaves.names(kept.paths(), aggregate.getRowType());
    List<AggregateCall> calls = new ArrayList<>();
    for (int i = aggregate.getGroupCount(); i < names.size(); i++) {
      FieldPath path = kept.paths().get(i);
      AggregateCall call = call(aggregate, path.column());
      calls.add(
          path.isWhole()
              ? call
              : AggregateCall.create(
                  call.getAggregation(),
                  false,
                  false,
                  false,
                  List.of(columns.indexOf(argument(aggregate, path))),
                  call.filterArg,
                  null,
                  RelCollations.EMPTY,
                  aggregate.getGroupCount(),
                  wider,
                  null,
                  names.get(i)));
    }
    return aggregate.copy(
        aggregate.getTraitSet(), wider, aggregate.getGroupSet(), aggregate.getGroupSets(), calls);
  }

  private static @Nullable String obstacle(Aggregate aggregate, int column, PathSet demand) {
    if (column < aggregate.getGroupCount()) {
      return "is a key, and is compared whole";
    }
    AggregateCall call = call(aggregate, column);
    List<FieldPath> leaves = demand.in(column);
    // Any row will do for one leaf. A test for NULL must see a struct if there is one.
    boolean takesAny =
        call.getAggregation().getKind() == SqlKind.ANY_VALUE
            && leaves.size() == 1
            && leaves.get(0).hops().stream().noneMatch(Hop.Presence.class::isInstance);
    if ((call.getAggregation().getKind() != SqlKind.SINGLE_VALUE && !takesAny)
        || call.isDistinct()
        || call.distinctKeys != null
        || aggregate.getGroupType() != Aggregate.Group.SIMPLE) {
      return "is computed by " + call.getAggregation().getName();
    }
    return demand.in(column).isEmpty()
        ? "is not read, but checks that there is one row"
        : Origins.obstacle(aggregate.getInput(), call.getArgList().get(0));
  }

  private static FieldPath argument(Aggregate aggregate, FieldPath path) {
    return new FieldPath(call(aggregate, path.column()).getArgList().get(0), path.hops());
  }

  private static AggregateCall call(Aggregate aggregate, int column) {
    return aggregate.getAggCallList().get(column - aggregate.getGroupCount());
  }
}
