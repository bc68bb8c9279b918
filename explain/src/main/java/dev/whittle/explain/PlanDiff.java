package dev.whittle.explain;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.whittle.explain.Alignment.Step;
import dev.whittle.explain.PlanNode.Placed;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.rel.RelNode;

/**
 * What changed between two plans. Nodes are compared, not lines of text, so a node that only moved
 * deeper is not marked.
 *
 * <pre>
 *   Join inner on ID = ID0
 * +   Project ID, NESTED_NAME := NESTED.NAME
 *       Scan L
 * </pre>
 */
public final class PlanDiff {
  /** An unchanged node outweighs two nodes that merely keep their operator. */
  private static final int SAME_NODE = 3;

  private static final int SAME_OPERATOR = 1;

  private final List<Line> lines = new ArrayList<>();

  private PlanDiff(PlanNode before, PlanNode after) {
    for (Step<Placed> step : Alignment.of(before.topDown(), after.topDown(), PlanDiff::likeness)) {
      if (step.before() == null) {
        addAll(Change.ADDED, requireNonNull(step.after()));
      } else if (step.after() == null) {
        addAll(Change.REMOVED, step.before());
      } else {
        addPair(step.before(), step.after());
      }
    }
  }

  public static PlanDiff between(RelNode before, RelNode after) {
    return between(PlanNode.of(before), PlanNode.of(after));
  }

  public static PlanDiff between(PlanNode before, PlanNode after) {
    return new PlanDiff(before, after);
  }

  /** Returns the lines of both plans, top down. */
  public List<Line> lines() {
    return List.copyOf(lines);
  }

  /** Returns whether the two plans print differently. */
  public boolean hasChanges() {
    return lines.stream().anyMatch(line -> line.change() != Change.KEPT);
  }

  /** Returns the diff as text, with a line break after each line. */
  @Override
  public String toString() {
    return lines.stream().map(line -> line + "\n").collect(joining());
  }

  /** The order of the nodes and the number of their inputs fix a tree, so depth is not compared. */
  private static int likeness(Placed before, Placed after) {
    PlanNode a = before.node();
    PlanNode b = after.node();
    if (!a.operator().equals(b.operator()) || a.inputs().size() != b.inputs().size()) {
      return 0;
    }
    return a.lines().equals(b.lines()) ? SAME_NODE : SAME_OPERATOR;
  }

  private void addAll(Change change, Placed placed) {
    placed.node().lines().forEach(text -> lines.add(new Line(change, placed.depth(), text)));
  }

  private void addPair(Placed before, Placed after) {
    List<Step<String>> steps =
        Alignment.of(before.node().lines(), after.node().lines(), (a, b) -> a.equals(b) ? 1 : 0);
    for (Step<String> step : steps) {
      Change change =
          step.before() == null
              ? Change.ADDED
              : step.after() == null ? Change.REMOVED : Change.KEPT;
      String text = requireNonNull(change == Change.REMOVED ? step.before() : step.after());
      lines.add(new Line(change, after.depth(), text));
    }
  }

  /** Which of the two plans hold a line. */
  public enum Change {
    KEPT,
    REMOVED,
    ADDED
  }

  /**
   * One line of a diff.
   *
   * @param depth how deep the line's node is: in the second plan, unless only the first has it
   */
  public record Line(Change change, int depth, String text) {
    @Override
    public String toString() {
      String mark =
          switch (change) {
            case KEPT -> "  ";
            case REMOVED -> "- ";
            case ADDED -> "+ ";
          };
      return mark + PlanNode.indent(depth, text);
    }
  }
}
