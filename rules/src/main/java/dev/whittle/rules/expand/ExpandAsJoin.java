package dev.whittle.rules.expand;

import dev.whittle.rules.program.FallbackRule;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.tools.RelBuilder;
import org.apache.calcite.util.ImmutableBitSet;
import org.apiguardian.api.API;

/** An Expand in standard operators: a join with the branch numbers, and a CASE for each column. */
@API(status = API.Status.INTERNAL)
public final class ExpandAsJoin {
  static final RelOptRule RULE =
      FallbackRule.of("ExpandToJoinRule", Expand.class, ExpandAsJoin::build);

  private ExpandAsJoin() {}

  public static RelNode build(Expand expand, RelBuilder b) {
    List<Expand.Branch> branches = expand.branches();
    int id = expand.getInput().getRowType().getFieldCount();
    b.push(expand.getInput())
        .values(
            new String[] {Expand.BRANCH_ID}, IntStream.range(0, branches.size()).boxed().toArray())
        .join(JoinRelType.INNER);

    // Gates become columns first, so that the filter and the output read one evaluation.
    ImmutableBitSet gates =
        ImmutableBitSet.union(branches.stream().map(Expand.Branch::gates).toList());
    b.projectPlus(
        gates.asList().stream()
            .map(
                gate ->
                    b.alias(
                        asNumber(
                            b,
                            pick(
                                b,
                                id,
                                branches,
                                x ->
                                    x.gates().get(gate)
                                        ? x.columns().get(gate)
                                        : b.literal(false))),
                        "$gate" + gate))
            .toList());
    Function<Integer, RexNode> gateField =
        gate -> asBoolean(b, b.field(id + 1 + gates.indexOf(gate)));
    b.filter(
        pick(
            b,
            id,
            branches,
            x ->
                x.gates().isEmpty()
                    ? b.literal(true)
                    : b.or(x.gates().asList().stream().map(gateField).toList())));

    List<RexNode> columns = new ArrayList<>();
    for (int i = 0; i < expand.names().size(); i++) {
      int column = i;
      columns.add(
          pick(
              b,
              id,
              branches,
              x -> x.gates().get(column) ? gateField.apply(column) : x.columns().get(column)));
    }
    columns.add(b.field(id));
    return b.project(columns).convert(expand.getRowType(), true).build();
  }

  /**
   * Calcite's rules put a boolean column into the filter as it is, and then fail on an OR in an OR.
   */
  private static RexNode asNumber(RelBuilder b, RexNode gate) {
    return gate.getType().isNullable()
        ? gate
        : b.call(SqlStdOperatorTable.CASE, gate, b.literal(1), b.literal(0));
  }

  private static RexNode asBoolean(RelBuilder b, RexNode column) {
    return SqlTypeUtil.isBoolean(column.getType()) ? column : b.equals(column, b.literal(1));
  }

  /** Returns the expression that takes {@code value} of the branch numbered in field {@code id}. */
  private static RexNode pick(
      RelBuilder b, int id, List<Expand.Branch> branches, Function<Expand.Branch, RexNode> value) {
    List<RexNode> operands = new ArrayList<>();
    for (int i = 0; i < branches.size(); i++) {
      if (i < branches.size() - 1) {
        operands.add(b.equals(b.field(id), b.literal(i)));
      }
      operands.add(value.apply(branches.get(i)));
    }
    return operands.size() == 1 ? operands.get(0) : b.call(SqlStdOperatorTable.CASE, operands);
  }
}
