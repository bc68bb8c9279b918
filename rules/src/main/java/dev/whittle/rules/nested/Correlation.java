package dev.whittle.rules.nested;

import dev.whittle.rex.RexTrees;
import dev.whittle.rex.path.FieldPath;
import dev.whittle.rex.path.PathSet;
import dev.whittle.rules.leaves.Narrowed;
import dev.whittle.rules.walk.Plans;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.CorrelationId;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexCorrelVariable;
import org.apache.calcite.rex.RexFieldAccess;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexSubQuery;
import org.jspecify.annotations.Nullable;

/**
 * Finds and rewrites what is read of an operator's first input through its correlation variables.
 * Each such read is handled as the same path of the input's own row would be.
 */
final class Correlation extends RexShuttle {
  static final String OBSTACLE = "a correlated sub-query reads the row by position";

  private final Set<CorrelationId> variables;
  private final RelDataType row;
  private final BiFunction<CorrelationId, RexNode, @Nullable RexNode> onRead;
  private final Set<RelNode> ancestors = new HashSet<>();
  private boolean understood = true;

  private Correlation(RelNode owner, BiFunction<CorrelationId, RexNode, @Nullable RexNode> onRead) {
    this.variables = owner.getVariablesSet();
    this.row = owner.getInput(0).getRowType();
    this.onRead = onRead;
  }

  /**
   * Returns each path that {@code owner} reads through its variables, in {@code expressions} or in
   * its second input. Returns null if they use a variable in any other way.
   */
  static @Nullable List<FieldPath> reads(RelNode owner, List<RexNode> expressions) {
    if (!owner.getVariablesSet().containsAll(usedBySubQueries(expressions))) {
      return null;
    }
    List<RexNode> reads = new ArrayList<>();
    Correlation finder =
        new Correlation(
            owner,
            (variable, read) -> {
              reads.add(read);
              return null;
            });
    if (!finder.variables.isEmpty()) {
      finder.visitEach(expressions);
      owner.getInputs().stream().skip(1).forEach(finder::visit);
    }
    return finder.understood
        ? reads.stream()
            .flatMap(read -> PathSet.readBy(List.of(read), finder.row).paths().stream())
            .distinct()
            .toList()
        : null;
  }

  /** Returns whether an expression is just a path that starts at one of an operator's variables. */
  static boolean isRead(RelNode owner, RexNode expression) {
    return new Correlation(owner, (variable, read) -> null).visitRead(expression) != null;
  }

  /** Not every operator declares the variables that it sets for its sub-queries. */
  private static Set<CorrelationId> usedBySubQueries(List<RexNode> expressions) {
    Set<CorrelationId> used = new HashSet<>();
    Plans.onSubQueries(
            query -> {
              used.addAll(RelOptUtil.getVariablesUsed(query));
              return query;
            })
        .visitEach(expressions);
    return used;
  }

  /** Returns a shuttle that points the reads of {@code owner}'s variables at a new input. */
  static Correlation rewriter(RelNode owner, Narrowed input, UnaryOperator<CorrelationId> rename) {
    RexBuilder rex = owner.getCluster().getRexBuilder();
    return new Correlation(
        owner,
        (id, read) -> {
          RexNode variable = rex.makeCorrel(input.rel().getRowType(), rename.apply(id));
          return input
              .rewrite(read)
              .accept(RexTrees.onColumns(ref -> rex.makeFieldAccess(variable, ref.getIndex())));
        });
  }

  /** Visits every expression of a plan. Returns {@code rel} itself if none has changed. */
  RelNode visit(RelNode rel) {
    RelNode node = Plans.stripped(rel);
    // Volcano's sets can lead in a circle.
    if (!ancestors.add(node)) {
      understood = false;
      return rel;
    }
    RelNode visited = Plans.mapInputs(node, this::visit).accept(this);
    ancestors.remove(node);
    return visited.equals(node) ? rel : visited;
  }

  @Override
  public RexNode visitSubQuery(RexSubQuery subQuery) {
    RexSubQuery visited = (RexSubQuery) super.visitSubQuery(subQuery);
    RelNode rel = visit(visited.rel);
    return rel.equals(visited.rel) ? visited : visited.clone(rel);
  }

  @Override
  public RexNode visitFieldAccess(RexFieldAccess access) {
    RexNode read = visitRead(access);
    return read != null ? read : super.visitFieldAccess(access);
  }

  @Override
  public RexNode visitCall(RexCall call) {
    RexNode read = visitRead(call);
    return read != null ? read : super.visitCall(call);
  }

  @Override
  public RexNode visitCorrelVariable(RexCorrelVariable variable) {
    understood &= !variables.contains(variable.id);
    return variable;
  }

  /** Returns null unless the node is a path that starts at one of the variables. */
  private @Nullable RexNode visitRead(RexNode node) {
    RexFieldAccess column = columnUnder(node);
    if (column == null) {
      return null;
    }
    RelDataTypeField field = column.getField();
    RexNode local =
        node.accept(
            new RexShuttle() {
              @Override
              public RexNode visitFieldAccess(RexFieldAccess access) {
                return access.equals(column)
                    ? new RexInputRef(field.getIndex(), column.getType())
                    : super.visitFieldAccess(access);
              }
            });
    if (FieldPath.readBy(local) == null) {
      return null;
    }
    if (field.getIndex() >= row.getFieldCount()
        || !row.getFieldList().get(field.getIndex()).getType().equals(column.getType())) {
      understood = false;
      return node;
    }
    RexNode replaced = onRead.apply(((RexCorrelVariable) column.getReferenceExpr()).id, local);
    return replaced != null ? replaced : node;
  }

  /** Follows first operands down to a column of one of the variables. */
  private @Nullable RexFieldAccess columnUnder(RexNode node) {
    if (node instanceof RexFieldAccess access) {
      return access.getReferenceExpr() instanceof RexCorrelVariable variable
              && variables.contains(variable.id)
          ? access
          : columnUnder(access.getReferenceExpr());
    }
    return node instanceof RexCall call && !call.getOperands().isEmpty()
        ? columnUnder(call.getOperands().get(0))
        : null;
  }
}
