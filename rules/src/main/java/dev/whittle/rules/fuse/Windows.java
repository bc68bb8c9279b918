package dev.whittle.rules.fuse;

import com.google.common.collect.ImmutableList;
import dev.whittle.rex.Expr;
import dev.whittle.rex.RexTrees;
import dev.whittle.rex.RexWriter;
import dev.whittle.rules.fuse.Grouping.Call;
import dev.whittle.rules.walk.Plans;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexOver;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.rex.RexWindowBounds;
import org.apache.calcite.sql.SqlAggFunction;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.sql.validate.SqlValidatorUtil;
import org.apiguardian.api.API;

/** Adds window calls over whole partitions to the rows of a cover. */
@API(status = API.Status.INTERNAL)
public final class Windows {
  private static final String TOTAL = "$total";

  private final Writer writer;
  private final Cover cover;
  private final List<Expr> partition;
  private final List<Expr> mask;
  private final Map<RexNode, Expr> calls = new LinkedHashMap<>();

  /** Takes the terms that pick the rows which the calls see. */
  Windows(Writer writer, Cover cover, List<Expr> partition, List<Expr> mask) {
    this.writer = writer;
    this.cover = cover;
    this.partition = partition;
    this.mask = mask;
  }

  /**
   * Returns the column that holds a measure of the partition.
   *
   * @param isPart whether the argument is the measure's own result for a part of it
   */
  Expr add(Call call, boolean isPart, RelDataType type) {
    RexNode total = over(call, isPart);
    return column(writer.rex().ensureType(type, total, /* matchNullability= */ true));
  }

  /** Returns the column that holds an average, in the form that Calcite gives AVG in a window. */
  Expr addAverage(Call sum, Call count, boolean areParts, RelDataType type) {
    RexBuilder rex = writer.rex();
    RexNode total = over(sum, areParts);
    RelDataType result =
        rex.getTypeFactory().createTypeWithNullability(type, total.getType().isNullable());
    boolean isExact = SqlTypeUtil.isExactNumeric(type);
    RexNode quotient =
        rex.makeCall(
            SqlStdOperatorTable.DIVIDE,
            isExact ? total : rex.ensureType(result, total, false),
            over(count, areParts));
    Obstacle.unless(
        !isExact || quotient.getType().getScale() >= type.getScale(),
        "the engine's AVG has more digits than its division");
    // The cast rounds a decimal, even where the quotient has the same type.
    return column(RexTrees.cast(result, quotient, rex));
  }

  /** Returns the test that the calls see a row of the partition. */
  Expr hasRows() {
    Expr none = writer.literal(0);
    Call count = Call.of(SqlStdOperatorTable.COUNT, List.of(), none.type());
    return writer.call(SqlStdOperatorTable.GREATER_THAN, column(over(count, false)), none);
  }

  private Expr column(RexNode value) {
    return calls.computeIfAbsent(value, key -> writer.graph().column(key.getType()));
  }

  private RexNode over(Call call, boolean isPart) {
    SqlAggFunction own = call.call().getAggregation();
    SqlAggFunction function =
        isPart && own.getKind() == SqlKind.COUNT ? SqlStdOperatorTable.SUM0 : own;
    RexWriter trees = RexWriter.over(cover.inputs());
    Expr value = writer.when(mask, call.args().isEmpty() ? writer.literal(1) : call.args().get(0));
    RelDataTypeFactory types = writer.rex().getTypeFactory();
    RelDataType type =
        function.inferReturnType(
            new Aggregate.AggCallBinding(types, function, List.of(value.type()), 0, false));
    return over(writer.rex(), type, function, List.of(trees.write(value)), trees.write(partition));
  }

  private static RexNode over(
      RexBuilder rex,
      RelDataType type,
      SqlAggFunction function,
      List<RexNode> args,
      List<RexNode> partition) {
    return rex.makeOver(
        type,
        function,
        args,
        partition,
        ImmutableList.of(),
        RexWindowBounds.UNBOUNDED_PRECEDING,
        RexWindowBounds.UNBOUNDED_FOLLOWING,
        /* rows= */ false,
        /* allowPartial= */ true,
        /* nullWhenCountZero= */ function.getKind() == SqlKind.SUM,
        /* distinct= */ false,
        /* ignoreNulls= */ false);
  }

  /**
   * Takes from a column of this class the steps that give it the plan's type, for a database whose
   * SUM and AVG have other types. Returns any other column as it is.
   */
  public static RexNode untyped(RexNode column, String name, RexBuilder rex) {
    if (!name.startsWith(TOTAL) || !column.isA(SqlKind.CAST) || !RexOver.containsOver(column)) {
      return column;
    }
    RexNode value = ((RexCall) column).operands.get(0);
    return value.isA(SqlKind.DIVIDE)
            && ((RexCall) value).operands.get(1) instanceof RexOver count
            && count.isA(SqlKind.COUNT)
        ? over(
            rex,
            column.getType(),
            SqlStdOperatorTable.AVG,
            count.operands,
            count.getWindow().partitionKeys)
        : value;
  }

  Cover write() {
    RelNode input = cover.rel();
    List<RexNode> columns = new ArrayList<>(writer.rex().identityProjects(input.getRowType()));
    List<String> names = new ArrayList<>(input.getRowType().getFieldNames());
    columns.addAll(calls.keySet());
    names.addAll(Collections.nCopies(calls.size(), TOTAL));
    RelDataType row =
        RexUtil.createStructType(
            writer.rex().getTypeFactory(), columns, names, SqlValidatorUtil.EXPR_SUGGESTER);
    return new Cover(
        Plans.project(input, columns, row),
        Expr.concat(cover.inputs(), List.copyOf(calls.values())),
        List.of(),
        cover.known());
  }
}
