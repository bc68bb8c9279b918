package dev.whittle.plantests;

import static java.util.Objects.requireNonNullElse;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.calcite.plan.RelOptTable;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Calc;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.core.Window;
import org.apache.calcite.rel.metadata.RelColumnOrigin;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexProgram;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/** What a query says of the data that would tell a right plan from a wrong one. */
final class Clues {
  private static final int MAX_COUNT = 1_000;

  /** The values around all its literals. */
  final RandomValues anywhere = new RandomValues();

  /** The numbers of rows at which a limit or a test of a count changes its mind. */
  final List<Integer> counts = new ArrayList<>();

  private final Map<List<Object>, RandomValues> byColumn = new HashMap<>();

  Clues(RelNode plan) {
    boolean mayCount = false;
    for (RelNode rel : Rewrites.operators(plan)) {
      mayCount |=
          rel instanceof Aggregate
              || rel instanceof Window
              || (rel instanceof Project project && project.containsOver());
      List<Integer> numbers = new ArrayList<>();
      (rel instanceof Calc calc ? expressions(calc.getProgram()) : expressions(rel))
          .forEach(node -> read(node, rel, numbers));
      if (rel instanceof Sort) {
        numbers.add(numbers.stream().reduce(0, Integer::sum));
      }
      if (rel instanceof Sort || mayCount) {
        numbers.stream().filter(number -> number > 1 && number <= MAX_COUNT).forEach(counts::add);
      }
    }
  }

  private static List<RexNode> expressions(RexProgram program) {
    return Stream.concat(
            Stream.ofNullable(program.getCondition()), program.getProjectList().stream())
        .map(program::expandLocalRef)
        .toList();
  }

  private static List<RexNode> expressions(RelNode rel) {
    List<RexNode> all = new ArrayList<>();
    rel.accept(
        new RexShuttle() {
          @Override
          public RexNode visitCall(RexCall call) {
            all.add(call);
            return call;
          }

          @Override
          public RexNode visitLiteral(RexLiteral literal) {
            all.add(literal);
            return literal;
          }
        });
    return all;
  }

  private void read(RexNode node, RelNode rel, List<Integer> numbers) {
    if (node instanceof RexLiteral literal) {
      anywhere.addAround(literal.getValue());
      if (literal.getValue() instanceof BigDecimal number) {
        numbers.add(number.intValue());
      }
    } else if (node instanceof RexCall call) {
      for (RexNode operand : call.getOperands()) {
        read(operand, rel, numbers);
        if (RexUtil.removeCast(operand) instanceof RexLiteral literal
            && SqlTypeUtil.isBoolean(call.getType())) {
          RelOptUtil.InputFinder.bits(call).forEach(column -> note(literal, rel, column));
        }
      }
    }
  }

  private void note(RexLiteral literal, RelNode reader, int column) {
    int width = reader.getInput(0).getRowType().getFieldCount();
    Set<RelColumnOrigin> origins =
        reader
            .getCluster()
            .getMetadataQuery()
            .getColumnOrigins(
                reader.getInput(column < width ? 0 : 1), column < width ? column : column - width);
    for (RelColumnOrigin origin : requireNonNullElse(origins, Set.<RelColumnOrigin>of())) {
      byColumn
          .computeIfAbsent(
              List.of(origin.getOriginTable().getQualifiedName(), origin.getOriginColumnOrdinal()),
              unused -> new RandomValues())
          .addAround(literal.getValue());
    }
  }

  /** Returns the values around the literals that a column is compared with, if there are any. */
  @Nullable RandomValues of(RelOptTable table, int column) {
    return byColumn.get(List.of(table.getQualifiedName(), column));
  }
}
