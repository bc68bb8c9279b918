package dev.whittle.plantests;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.apache.calcite.rel.RelCollations;
import org.apache.calcite.rel.RelFieldCollation;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.Sample;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.logical.LogicalFilter;
import org.apache.calcite.rel.logical.LogicalSort;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexDynamicParam;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexSubQuery;
import org.apache.calcite.sql.SqlAggFunction;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.Util;

/** Walks over a plan and its sub-queries. */
final class Rewrites {
  private Rewrites() {}

  /** Rewrites each operator, after its inputs and its sub-queries. */
  static RelNode everywhere(RelNode root, UnaryOperator<RelNode> rewrite) {
    // A rule that makes a sub-query leaves Hep's vertices in it.
    RelNode rel = root.stripped();
    List<RelNode> inputs =
        rel.getInputs().stream().map(input -> everywhere(input, rewrite)).toList();
    RexShuttle subQueries =
        new RexShuttle() {
          @Override
          public RexNode visitSubQuery(RexSubQuery query) {
            RexSubQuery visited = (RexSubQuery) super.visitSubQuery(query);
            RelNode plan = everywhere(query.rel, rewrite);
            return plan.equals(query.rel) ? visited : visited.clone(plan);
          }
        };
    return rewrite.apply(
        (inputs.equals(rel.getInputs()) ? rel : rel.copy(rel.getTraitSet(), inputs))
            .accept(subQueries));
  }

  static List<RelNode> operators(RelNode plan) {
    List<RelNode> all = new ArrayList<>();
    everywhere(
        plan,
        rel -> {
          all.add(rel);
          return rel;
        });
    return all;
  }

  static List<TableScan> scans(RelNode plan) {
    return Util.filter(operators(plan), TableScan.class);
  }

  /**
   * Gives a value to each parameter, clock and random number, so that two runs can be compared. A
   * sample becomes a test of such a number.
   *
   * @param choice picks the values
   * @param isPinned picks among the non-deterministic functions
   */
  static RelNode pin(RelNode plan, int choice, Predicate<SqlOperator> isPinned) {
    RexBuilder rex = plan.getCluster().getRexBuilder();
    double random = (1 + 3 * choice) % 8 / 8d;
    RexShuttle values =
        new RexShuttle() {
          @Override
          public RexNode visitDynamicParam(RexDynamicParam parameter) {
            return constant(parameter, parameter.getIndex());
          }

          @Override
          public RexNode visitCall(RexCall call) {
            SqlOperator operator = call.getOperator();
            if ((operator.isDeterministic() && !operator.isDynamicFunction())
                || !isPinned.test(operator)) {
              return super.visitCall(call);
            }
            return operator.equals(SqlStdOperatorTable.RAND)
                ? rex.makeApproxLiteral(BigDecimal.valueOf(random), call.getType())
                : constant(call, 0);
          }

          private RexNode constant(RexNode node, int number) {
            RelDataType type =
                rex.getTypeFactory().createTypeWithNullability(node.getType(), false);
            Object value = RandomValues.constant(type, choice + number);
            return value == null
                ? node
                : rex.makeLiteral(value, node.getType(), /* allowCast= */ true);
          }
        };
    return everywhere(
        plan,
        rel ->
            rel instanceof Sample sample
                ? LogicalFilter.create(
                    sample.getInput(),
                    rex.makeLiteral(
                        random < sample.getSamplingParameters().sampleRate.doubleValue()))
                : rel.accept(values));
  }

  /**
   * Has each Sort order the rows that it leaves open, and each ANY_VALUE fail if it has a choice.
   */
  static RelNode breakTies(RelNode plan, RelFieldCollation.Direction direction) {
    return everywhere(
        plan,
        rel -> {
          if (rel instanceof Aggregate aggregate) {

            return aggregate.copy(
                rel.getTraitSet(),
                aggregate.getInput(),
                aggregate.getGroupSet(),
                aggregate.getGroupSets(),
                aggregate.getAggCallList().stream()
                    .map(
                        call ->
                            call.getAggregation().getKind() == SqlKind.ANY_VALUE
                                ? of(SqlStdOperatorTable.SINGLE_VALUE, call)
                                : call)
                    .toList());
          }
          if (!(rel instanceof Sort sort)) {
            return rel;
          }
          List<RelFieldCollation> keys = new ArrayList<>(sort.getCollation().getFieldCollations());
          sort.getRowType().getFieldList().stream()
              .filter(
                  field ->
                      SqlTypeUtil.isAtomic(field.getType())
                          && !sort.getCollation().getKeys().contains(field.getIndex()))
              .forEach(field -> keys.add(new RelFieldCollation(field.getIndex(), direction)));
          return LogicalSort.create(
              sort.getInput(), RelCollations.of(keys), sort.offset, sort.fetch);
        });
  }

  @SuppressWarnings("deprecation") // the only form that every release of Calcite has
  private static AggregateCall of(SqlAggFunction function, AggregateCall like) {
    return AggregateCall.create(
        function, false, like.getArgList(), like.filterArg, like.getType(), like.getName());
  }
}
