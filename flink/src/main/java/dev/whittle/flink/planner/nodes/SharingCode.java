package dev.whittle.flink.planner.nodes;

import static java.util.Objects.requireNonNull;

import dev.whittle.rex.Expr;
import dev.whittle.rex.ExprGraph;
import dev.whittle.rex.JavaFunction;
import dev.whittle.rex.ReusePolicy;
import dev.whittle.rex.RexTrees;
import dev.whittle.rex.RexWriter;
import dev.whittle.rex.Siblings;
import dev.whittle.rex.Verdict;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.util.ImmutableBitSet;

/** The expressions of one operator, in which some calls are {@link KeptCall}s. */
final class SharingCode {
  private final ExprGraph graph = new ExprGraph();
  private final List<Expr> inputs;
  private final List<Expr> roots;
  private final Verdict verdict;
  private final ReusePolicy policy;
  private final RexWriter writer;
  private final Map<Expr, KeptCall> kept = new LinkedHashMap<>();

  /** Takes trees, as two RAND() calls that a program holds as one still run twice in Flink. */
  SharingCode(List<RexNode> written, ReusePolicy policy, RexBuilder rex) {
    Map<Integer, RelDataType> types = new HashMap<>();
    RexTrees.columns(written).forEach(column -> types.put(column.getIndex(), column.getType()));
    RelDataType unread = rex.getTypeFactory().createUnknownType();
    RelDataTypeFactory.Builder row = rex.getTypeFactory().builder();
    IntStream.range(0, RelOptUtil.InputFinder.bits(written, null).length())
        .forEach(column -> row.add("$" + column, types.getOrDefault(column, unread)));
    this.inputs = graph.columns(row.build());
    List<Expr> calls = graph.read(written, inputs);
    this.roots =
        graph.rewrite(calls, Siblings.among(calls, all -> true, graph, policy, rex).reads());
    this.verdict = Verdict.of(roots, List.of(), policy);
    this.policy = policy;
    this.writer = RexWriter.over(inputs);
  }

  /**
   * Chooses the calls to keep. A repeated call lasts for the record, if the operator can clear it.
   * Any other lasts for as long as what it reads stays the same.
   *
   * @param steady the sets of columns that may stay the same from one evaluation to the next
   */
  SharingCode keep(List<ImmutableBitSet> steady, boolean canClear) {
    for (Expr node : Expr.postOrder(roots)) {
      List<RexNode> keys = keys(node);
      ImmutableBitSet read = RelOptUtil.InputFinder.bits(keys, null);
      boolean lasts =
          !keys.isEmpty()
              && (steady.stream().anyMatch(columns -> columns.contains(read))
                  || (!canClear && verdict.isShared(node)));
      if (lasts || (canClear && verdict.isShared(node))) {
        kept.put(node, new KeptCall((RexCall) writer.write(node), lasts ? keys : List.of()));
        writer.name(node, requireNonNull(kept.get(node)).use());
      }
    }
    return this;
  }

  /**
   * Returns the columns and fields that a costly call reads, or none if it cannot be kept by them.
   */
  private List<RexNode> keys(Expr node) {
    if (!(node.template() instanceof RexCall call)
        || !policy.isCostly(call)
        || !node.isStable()
        || !verdict.canKeep(node)
        || policy.isBorrowed(node)
        || !(KeptCall.isComparable(node.type()) || call.getOperator() instanceof JavaFunction)) {
      return List.of();
    }
    List<Expr> read =
        Expr.postOrder(List.of(node), this::isField).stream().filter(this::isField).toList();
    return read.stream().allMatch(key -> KeptCall.isComparable(key.type()))
        ? writer.write(read)
        : List.of();
  }

  private boolean isField(Expr node) {
    return inputs.contains(node)
        || (node.kind() == SqlKind.FIELD_ACCESS && isField(node.operands().get(0)));
  }

  boolean isStock() {
    return kept.isEmpty();
  }

  List<RexNode> expressions() {
    return writer.write(roots);
  }

  /** Returns a condition that first forgets the values of the last record. */
  RexNode afterClearing(RexNode condition, RexBuilder rex) {
    return new CustomCall(
        (RexCall) rex.makeCall(SqlStdOperatorTable.IS_TRUE, condition),
        generator ->
            CustomCall.after(
                kept.values().stream()
                    .map(call -> call.clear(generator))
                    .collect(Collectors.joining()),
                generator.generateExpression(condition)));
  }

  String describe(List<String> columnNames) {
    return kept.keySet().stream()
        .filter(call -> verdict.isShared(call) || !isAskedOfHost(call))
        .map(call -> call.describe(columnNames))
        .collect(Collectors.joining(", "));
  }

  private boolean isAskedOfHost(Expr call) {
    return Expr.postOrder(roots).stream()
        .anyMatch(node -> Siblings.asksHost(node) && node.operands().get(1).equals(call));
  }
}
