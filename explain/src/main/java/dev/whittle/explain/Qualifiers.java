package dev.whittle.explain;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Calc;
import org.apache.calcite.rel.core.Correlate;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.core.Window;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/**
 * Says which table each column of an operator comes from, for as long as it is only handed on. It
 * is a tree beside the plan, because a planner makes the two sides of a self-join one object.
 */
final class Qualifiers {
  static final Qualifiers NONE = new Qualifiers(List.of());

  private final List<Qualifiers> inputs;
  private final List<@Nullable String> labels = new ArrayList<>();
  private @Nullable String alias;
  private int scans;

  private Qualifiers(List<Qualifiers> inputs) {
    this.inputs = inputs;
    this.scans = inputs.stream().mapToInt(input -> input.scans).sum();
  }

  static Qualifiers of(RelNode plan) {
    return of(plan.stripped(), HashMultiset.create());
  }

  private static Qualifiers of(RelNode rel, Multiset<String> scanned) {
    Qualifiers node =
        new Qualifiers(
            rel.getInputs().stream().map(input -> of(input.stripped(), scanned)).toList());
    if (rel instanceof TableScan scan) {
      node.labelScan(scan, scanned);
    } else {
      node.handOn(rel);
    }
    return node;
  }

  Qualifiers input(int index) {
    return inputs.isEmpty() ? NONE : inputs.get(index);
  }

  /** Returns the alias of a table's second or later scan, such as {@code orders2}; else null. */
  @Nullable String alias() {
    return alias;
  }

  /** Returns the qualified name of each column that the operator reads, or nothing below a join. */
  List<@Nullable String> read() {
    return scans < 2 ? List.of() : inputLabels();
  }

  private List<@Nullable String> inputLabels() {
    List<@Nullable String> all = new ArrayList<>();
    inputs.forEach(input -> all.addAll(input.labels));
    return all;
  }

  private void labelScan(TableScan scan, Multiset<String> scanned) {
    String table = Util.last(OperatorPrinter.path(scan));
    int earlier = scanned.add(table, 1);
    String name = Columns.quote(earlier == 0 ? table : table + (earlier + 1));
    scans = 1;
    alias = earlier == 0 ? null : name;
    scan.getRowType()
        .getFieldNames()
        .forEach(column -> labels.add(name + "." + Columns.quote(column)));
  }

  private void handOn(RelNode rel) {
    List<@Nullable String> in = inputLabels();
    for (int column = 0; column < rel.getRowType().getFieldCount(); column++) {
      int source = source(rel, column);
      boolean keepsName =
          source >= 0
              && source < in.size()
              && (inputs.size() > 1 || name(rel.getInput(0), source).equals(name(rel, column)));
      labels.add(keepsName ? in.get(source) : null);
    }
  }

  private static String name(RelNode rel, int column) {
    return rel.getRowType().getFieldNames().get(column);
  }

  /** Returns the input column that an output column is, or -1. */
  private static int source(RelNode rel, int column) {
    if (rel instanceof Project project) {
      return project.getProjects().get(column) instanceof RexInputRef ref ? ref.getIndex() : -1;
    }
    if (rel instanceof Calc calc) {
      return calc.getProgram()
                  .getExprList()
                  .get(calc.getProgram().getProjectList().get(column).getIndex())
              instanceof RexInputRef ref
          ? ref.getIndex()
          : -1;
    }
    if (rel instanceof Aggregate aggregate) {
      return column < aggregate.getGroupCount() ? aggregate.getGroupSet().nth(column) : -1;
    }
    boolean keepsRow =
        rel instanceof Join
            || rel instanceof Correlate
            || rel instanceof Window
            || (rel.getInputs().size() == 1
                && rel.getRowType().equals(rel.getInput(0).getRowType()));
    return keepsRow ? column : -1;
  }
}
