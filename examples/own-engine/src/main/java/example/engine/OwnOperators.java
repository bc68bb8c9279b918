package example.engine;

import com.google.common.collect.ObjectArrays;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import org.apache.calcite.DataContexts;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelCollation;
import org.apache.calcite.rel.RelFieldCollation;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.convert.ConverterRule;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.core.Union;
import org.apache.calcite.rel.core.Values;
import org.apache.calcite.rel.logical.LogicalAggregate;
import org.apache.calcite.rel.logical.LogicalFilter;
import org.apache.calcite.rel.logical.LogicalJoin;
import org.apache.calcite.rel.logical.LogicalProject;
import org.apache.calcite.rel.logical.LogicalSort;
import org.apache.calcite.rel.logical.LogicalTableScan;
import org.apache.calcite.rel.logical.LogicalUnion;
import org.apache.calcite.rel.logical.LogicalValues;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.schema.ScannableTable;

/** The engine's operators, and the rules that convert to them. They know nothing of Whittle. */
public final class OwnOperators {
  public static final List<RelOptRule> CONVERTERS =
      List.of(
          rule(LogicalTableScan.class, (rel, in) -> new OwnScan(rel)),
          rule(LogicalValues.class, (rel, in) -> new OwnValues(rel)),
          rule(
              LogicalProject.class,
              (rel, in) ->
                  rel.containsOver()
                      ? null
                      : new OwnProject(in.get(0), rel.getProjects(), rel.getRowType())),
          rule(LogicalFilter.class, (rel, in) -> new OwnFilter(in.get(0), rel.getCondition())),
          rule(
              LogicalJoin.class,
              (rel, in) ->
                  new OwnJoin(in.get(0), in.get(1), rel.getCondition(), rel.getJoinType())),
          rule(
              LogicalAggregate.class,
              (rel, in) ->
                  new OwnAggregate(
                      in.get(0), rel.getGroupSet(), rel.getGroupSets(), rel.getAggCallList())),
          rule(
              LogicalSort.class,
              (rel, in) -> new OwnSort(in.get(0), rel.getCollation(), rel.offset, rel.fetch)),
          rule(LogicalUnion.class, (rel, in) -> rel.all ? new OwnUnion(in) : null));

  private OwnOperators() {}

  private static <R extends RelNode> RelOptRule rule(
      Class<R> logical, BiFunction<R, List<RelNode>, RelNode> implement) {
    String name = logical.getSimpleName().replace("Logical", "Own") + "Rule";
    return new ConverterRule(
        ConverterRule.Config.INSTANCE.withConversion(
            logical, Convention.NONE, Physical.CONVENTION, name)) {
      @Override
      public RelNode convert(RelNode rel) {
        return implement.apply(
            logical.cast(rel), convertList(rel.getInputs(), Physical.CONVENTION));
      }
    };
  }

  private static final class OwnScan extends TableScan implements Physical {
    OwnScan(TableScan scan) {
      super(scan.getCluster(), Physical.traits(scan), List.of(), scan.getTable());
    }

    @Override
    public List<Object[]> run() {
      return table
          .unwrapOrThrow(ScannableTable.class)
          .scan(DataContexts.EMPTY)
          .select(
              row ->
                  new Interpreter(row)
                      .values(getCluster().getRexBuilder().identityProjects(getRowType())))
          .toList();
    }
  }

  private static final class OwnValues extends Values implements Physical {
    OwnValues(Values values) {
      super(values.getCluster(), values.getRowType(), values.getTuples(), Physical.traits(values));
    }

    @Override
    public List<Object[]> run() {
      return tuples.stream().map(tuple -> new Interpreter().values(tuple)).toList();
    }
  }

  private static final class OwnProject extends Project implements Physical {
    OwnProject(RelNode input, List<RexNode> columns, RelDataType row) {
      super(input.getCluster(), Physical.traits(input), List.of(), input, columns, row, Set.of());
    }

    @Override
    public Project copy(RelTraitSet traits, RelNode input, List<RexNode> columns, RelDataType row) {
      return new OwnProject(input, columns, row);
    }

    @Override
    public List<Object[]> run() {
      return rowsOf(0).stream().map(row -> new Interpreter(row).values(exps)).toList();
    }
  }

  private static final class OwnFilter extends Filter implements Physical {
    OwnFilter(RelNode input, RexNode condition) {
      super(input.getCluster(), Physical.traits(input), input, condition);
    }

    @Override
    public Filter copy(RelTraitSet traits, RelNode input, RexNode condition) {
      return new OwnFilter(input, condition);
    }

    @Override
    public List<Object[]> run() {
      return rowsOf(0).stream().filter(row -> new Interpreter(row).holds(condition)).toList();
    }
  }

  private static final class OwnJoin extends Join implements Physical {
    OwnJoin(RelNode left, RelNode right, RexNode condition, JoinRelType type) {
      super(
          left.getCluster(),
          Physical.traits(left),
          List.of(),
          left,
          right,
          condition,
          Set.of(),
          type);
    }

    @Override
    public Join copy(
        RelTraitSet traits,
        RexNode condition,
        RelNode left,
        RelNode right,
        JoinRelType type,
        boolean semiJoinDone) {
      return new OwnJoin(left, right, condition, type);
    }

    @Override
    public List<Object[]> run() {
      List<Object[]> rights = rowsOf(1);
      List<Object[]> rows = new ArrayList<>();
      BitSet matched = new BitSet();
      for (Object[] leftRow : rowsOf(0)) {
        int before = rows.size();
        for (int i = 0; i < rights.size(); i++) {
          Object[] pair = ObjectArrays.concat(leftRow, rights.get(i), Object.class);
          if (new Interpreter(pair).holds(condition)) {
            rows.add(pair);
            matched.set(i);
          }
        }
        if (rows.size() == before && joinType.generatesNullsOnRight()) {
          rows.add(Arrays.copyOf(leftRow, getRowType().getFieldCount()));
        }
      }
      for (int i = 0; i < rights.size() && joinType.generatesNullsOnLeft(); i++) {
        if (!matched.get(i)) {
          rows.add(
              ObjectArrays.concat(
                  new Object[left.getRowType().getFieldCount()], rights.get(i), Object.class));
        }
      }
      return rows;
    }
  }

  private static final class OwnSort extends Sort implements Physical {
    OwnSort(RelNode input, RelCollation order, RexNode offset, RexNode fetch) {
      super(input.getCluster(), Physical.traits(input), input, order, offset, fetch);
    }

    @Override
    public Sort copy(
        RelTraitSet traits, RelNode input, RelCollation order, RexNode offset, RexNode fetch) {
      return new OwnSort(input, order, offset, fetch);
    }

    @Override
    public List<Object[]> run() {
      Comparator<Object[]> order = (a, b) -> 0;
      for (RelFieldCollation key : collation.getFieldCollations()) {
        Comparator<Object> values =
            key.direction.isDescending() ? Interpreter.ORDER.reversed() : Interpreter.ORDER;
        order =
            order.thenComparing(
                row -> row[key.getFieldIndex()],
                key.nullDirection == RelFieldCollation.NullDirection.FIRST
                    ? Comparator.nullsFirst(values)
                    : Comparator.nullsLast(values));
      }
      return rowsOf(0).stream()
          .sorted(order)
          .skip(offset == null ? 0 : RexLiteral.intValue(offset))
          .limit(fetch == null ? Long.MAX_VALUE : RexLiteral.intValue(fetch))
          .toList();
    }
  }

  private static final class OwnUnion extends Union implements Physical {
    OwnUnion(List<RelNode> inputs) {
      super(inputs.get(0).getCluster(), Physical.traits(inputs.get(0)), inputs, true);
    }

    @Override
    public Union copy(RelTraitSet traits, List<RelNode> inputs, boolean all) {
      return new OwnUnion(inputs);
    }

    @Override
    public List<Object[]> run() {
      return inputs.stream().flatMap(input -> ((Physical) input).run().stream()).toList();
    }
  }
}
