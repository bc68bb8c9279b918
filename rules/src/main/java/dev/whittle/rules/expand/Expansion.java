package dev.whittle.rules.expand;

import dev.whittle.rex.Expr;
import dev.whittle.rex.ExprBuilder;
import dev.whittle.rex.ExprGraph;
import dev.whittle.rex.ReusePolicy;
import dev.whittle.rules.expand.Aggregates.Call;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/**
 * Rewrites one Aggregate as an Expand under plain aggregates.
 *
 * <p>Each grouping set has a branch for each list of DISTINCT arguments, and one for all plain
 * calls. The lower aggregate removes duplicate arguments, notes which filters each has passed, and
 * computes the plain calls. The upper one computes the DISTINCT calls, and hands on the plain
 * results. A branch holds NULL or FALSE in the columns of the others, which all calls skip.
 */
final class Expansion {
  private final Aggregate aggregate;
  private final RexBuilder rexBuilder;
  private final ExprBuilder builder;
  private final ExpandInput input;
  private final List<Expr> columns;
  private final List<Measure> measures = new ArrayList<>();
  private final BranchTable table = new BranchTable();
  private final BranchTable.Section plain = table.new Section();
  private final Map<List<Expr>, BranchTable.Section> distinct = new LinkedHashMap<>();
  private final int keyCount;
  private final Aggregates aggregates;

  Expansion(Aggregate aggregate, ReusePolicy policy, boolean isPortable) {
    this.aggregates = new Aggregates(aggregate, aggregate.getCluster().getRexBuilder(), isPortable);
    ExprGraph graph = new ExprGraph();
    this.aggregate = aggregate;
    this.rexBuilder = aggregate.getCluster().getRexBuilder();
    this.builder = new ExprBuilder(graph, rexBuilder);
    this.input = ExpandInput.of(graph, aggregate, policy);
    this.columns = input.layer().projects();
    this.keyCount = aggregate.getGroupCount();
    for (AggregateCall call : aggregate.getAggCallList()) {
      if (!Measure.isGrouping(call)) {
        measures.add(Measure.of(call, columns));
      }
    }
  }

  /** Returns the keys, the number of the grouping set if there are several, and the measures. */
  RelNode rewrite() {
    for (int key : aggregate.getGroupSet()) {
      table.column(nameOf(columns.get(key)), nullOf(columns.get(key)));
    }
    return measures.stream().anyMatch(Measure::distinct) ? twoLevels() : oneLevel();
  }

  private RelNode oneLevel() {
    List<Call> calls = measures.stream().map(m -> place(m, plain, m.args(), m.filter())).toList();
    for (ImmutableBitSet set : aggregate.getGroupSets()) {
      addBranch(keyCells(set), plain, false);
    }
    return aggregates.over(
        table.build(input), ImmutableBitSet.range(keyCount).set(table.width()), calls);
  }

  private RelNode twoLevels() {
    boolean manySets = aggregate.getGroupSets().size() > 1;
    int upperKeys = manySets ? table.column("$g", number(0)) + 1 : keyCount;
    measures.replaceAll(measure -> measure.withCaseAsFilter(aggregate, builder));
    List<Call> calls = measures.stream().map(this::place).toList();
    for (int i = 0; i < aggregate.getGroupSets().size(); i++) {
      ImmutableBitSet set = aggregate.getGroupSets().get(i);
      Map<Integer, Expr> keys = keyCells(set);
      if (manySets) {
        keys.put(keyCount, number(i));
      }
      addBranches(keys, !set.isEmpty());
    }

    ImmutableBitSet.Builder keys = ImmutableBitSet.range(upperKeys).rebuild().set(table.width());
    for (int i = 0; i < calls.size(); i++) {
      if (measures.get(i).distinct()) {
        keys.addAll(calls.get(i).args());
      }
    }
    ImmutableBitSet lowerKeys = keys.build();
    List<Call> lower = new ArrayList<>();
    List<Call> upper = new ArrayList<>();
    for (int i = 0; i < calls.size(); i++) {
      Call call = calls.get(i);
      if (measures.get(i).distinct()) {
        Call passed = new Call(SqlStdOperatorTable.MAX, List.of(call.filter()), -1, true);
        int filter = call.filter() < 0 ? -1 : lowerKeys.cardinality() + indexOrAdd(lower, passed);
        upper.add(
            new Call(
                call.function(), call.args().stream().map(lowerKeys::indexOf).toList(), filter));
      } else {
        int result = lowerKeys.cardinality() + indexOrAdd(lower, call);
        List<Expr> args = measures.get(i).args();
        RelDataType type = (args.isEmpty() ? number(0) : args.get(0)).type();
        upper.add(new Call(Measure.pickerOf(call.function(), type), List.of(result), -1, true));
      }
    }
    RelNode deduplicated = aggregates.over(table.build(input), lowerKeys, lower);
    return aggregates.over(deduplicated, ImmutableBitSet.range(upperKeys), upper);
  }

  private Call place(Measure measure) {
    if (measure.distinct()) {
      BranchTable.Section section =
          distinct.computeIfAbsent(measure.args(), a -> table.new Section());
      return place(measure, section, guarded(measure.args()), measure.filter());
    }
    // COUNT(*) has no argument whose NULL could hide the other branches from it.
    boolean needsFlag = measure.filter() == null && measure.args().isEmpty();
    Expr filter = needsFlag ? builder.constant(rexBuilder.makeLiteral(true)) : measure.filter();
    return place(measure, plain, measure.args(), filter);
  }

  private Call place(
      Measure measure, BranchTable.Section section, List<Expr> args, @Nullable Expr filter) {
    return new Call(
        measure.function(),
        args.stream().map(arg -> section.value(arg, nameOf(arg), nullOf(arg))).toList(),
        filter == null
            ? -1
            : section.flag(filter, builder.constant(rexBuilder.makeLiteral(false))));
  }

  /** Several grouping sets compute an argument below the Expand, where no gate guards it. */
  private List<Expr> guarded(List<Expr> args) {
    Expr arg = args.get(0);
    if (aggregate.getGroupSets().size() == 1 || !arg.isComputed() || columns.contains(arg)) {
      return args;
    }
    List<Expr> filters =
        distinctOver(args).stream()
            .map(m -> Objects.requireNonNull(m.filter()))
            .distinct()
            .toList();
    return List.of(builder.when(builder.or(filters), arg));
  }

  private List<Measure> distinctOver(List<Expr> args) {
    return measures.stream().filter(m -> m.distinct() && m.args().equals(args)).toList();
  }

  /** Adds the branches of one grouping set. A group must appear even if no call wants its rows. */
  private void addBranches(Map<Integer, Expr> keys, boolean hasGroups) {
    boolean everyRowNeeded = hasGroups;
    for (Map.Entry<List<Expr>, BranchTable.Section> entry : distinct.entrySet()) {
      boolean gated = allFiltered(distinctOver(entry.getKey()));
      addBranch(keys, entry.getValue(), gated);
      everyRowNeeded &= gated;
    }
    List<Measure> plainMeasures = measures.stream().filter(m -> !m.distinct()).toList();
    if (everyRowNeeded || !plainMeasures.isEmpty()) {
      addBranch(keys, plain, !everyRowNeeded && allFiltered(plainMeasures));
    }
  }

  private static boolean allFiltered(List<Measure> measures) {
    return measures.stream().allMatch(measure -> measure.filter() != null);
  }

  private void addBranch(Map<Integer, Expr> keys, BranchTable.Section section, boolean gated) {
    Map<Integer, Expr> cells = new HashMap<>(keys);
    section.fill(cells);
    table.branch(cells, gated ? section.flags() : ImmutableBitSet.of());
  }

  private Map<Integer, Expr> keyCells(ImmutableBitSet set) {
    Map<Integer, Expr> cells = new HashMap<>();
    set.forEach(key -> cells.put(aggregate.getGroupSet().indexOf(key), columns.get(key)));
    return cells;
  }

  private static int indexOrAdd(List<Call> calls, Call call) {
    if (!calls.contains(call)) {
      calls.add(call);
    }
    return calls.indexOf(call);
  }

  private String nameOf(Expr value) {
    int input = this.input.layer().inputs().indexOf(value);
    if (input >= 0) {
      return this.input.layer().inputNames().get(input);
    }
    int column = columns.indexOf(value);
    String name = column < 0 ? "$f" : this.input.layer().rowType().getFieldNames().get(column);
    return name.startsWith("$f") ? value.columnName(this.input.layer().inputNames()) : name;
  }

  private Expr nullOf(Expr value) {
    return builder.nullOf(value.type());
  }

  private Expr number(int value) {
    return builder.constant(ExpansionOutput.number(rexBuilder, value));
  }
}
