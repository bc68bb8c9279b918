package dev.whittle.rules.fuse;

import com.google.common.collect.ImmutableList;
import dev.whittle.rex.Expr;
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
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.rex.RexWindowBounds;
import org.apache.calcite.sql.SqlAggFunction;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.validate.SqlValidatorUtil;

/** Adds window calls over whole partitions to the rows of a cover. */
final class Windows {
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
  Expr add(Call call, boolean isPart) {
    SqlAggFunction own = call.call().getAggregation();
    SqlAggFunction function =
        isPart && own.getKind() == SqlKind.COUNT ? SqlStdOperatorTable.SUM0 : own;
    RexWriter trees = RexWriter.over(cover.inputs());
    Expr value = writer.when(mask, call.args().isEmpty() ? writer.literal(1) : call.args().get(0));
    RelDataTypeFactory types = writer.rex().getTypeFactory();
    RelDataType type =
        function.inferReturnType(
            new Aggregate.AggCallBinding(types, function, List.of(value.type()), 0, false));
    RexNode over =
        writer
            .rex()
            .makeOver(
                type,
                function,
                List.of(trees.write(value)),
                trees.write(partition),
                ImmutableList.of(),
                RexWindowBounds.UNBOUNDED_PRECEDING,
                RexWindowBounds.UNBOUNDED_FOLLOWING,
                /* rows= */ false,
                /* allowPartial= */ true,
                /* nullWhenCountZero= */ function.getKind() == SqlKind.SUM,
                /* distinct= */ false,
                /* ignoreNulls= */ false);
    return calls.computeIfAbsent(over, key -> writer.graph().column(key.getType()));
  }

  Cover write() {
    RelNode input = cover.rel();
    List<RexNode> columns = new ArrayList<>(writer.rex().identityProjects(input.getRowType()));
    List<String> names = new ArrayList<>(input.getRowType().getFieldNames());
    columns.addAll(calls.keySet());
    names.addAll(Collections.nCopies(calls.size(), "$total"));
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
