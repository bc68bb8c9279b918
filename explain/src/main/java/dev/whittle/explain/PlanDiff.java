package dev.whittle.explain;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.whittle.explain.Alignment.Step;
import dev.whittle.explain.PlanNode.Placed;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelNode;
import org.jspecify.annotations.Nullable;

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

  private final List<Step<Placed>> nodes;
  private final List<Line> lines;

  private PlanDiff(PlanNode before, PlanNode after) {
    nodes = Alignment.of(before.topDown(), after.topDown(), PlanDiff::likeness);
    lines = nodes.stream().flatMap(node -> unified(node).stream()).toList();
  }

  public static PlanDiff between(RelNode before, RelNode after) {
    return between(PlanNode.of(before), PlanNode.of(after));
  }

  public static PlanDiff between(PlanNode before, PlanNode after) {
    return new PlanDiff(before, after);
  }

  /** Returns the lines of both plans, top down. */
  public List<Line> lines() {
    return lines;
  }

  /** Returns whether the two plans differ, in their text or in a detail. */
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

  /** Returns the two plans side by side: a row for each node, holding its aligned lines. */
  List<List<Step<Line>>> rows() {
    return Alignment.abreast(nodes).stream().map(PlanDiff::compare).toList();
  }

  private static List<Line> unified(Step<Placed> pair) {
    int depth = requireNonNullElse(pair.after(), pair.before()).depth();
    return compare(pair).stream()
        .map(step -> requireNonNullElse(step.after(), step.before()))
        .map(line -> new Line(line.change(), depth, line.text()))
        .toList();
  }

  /** Aligns the lines of two nodes. Each line has the depth that it has in its own plan. */
  private static List<Step<Line>> compare(Step<Placed> pair) {
    Placed before = pair.before();
    Placed after = pair.after();
    boolean related = before != null && after != null && likeness(before, after) > 0;
    return Alignment.of(
            linesOf(before, related ? after : null, Change.REMOVED),
            linesOf(after, related ? before : null, Change.ADDED),
            (a, b) -> related && a.text().equals(b.text()) ? 1 : 0)
        .stream()
        .map(
            step ->
                step.before() == null || step.after() == null
                    ? step
                    : new Step<>(kept(step.before()), kept(step.after())))
        .toList();
  }

  private static List<Line> linesOf(
      @Nullable Placed placed, @Nullable Placed partner, Change change) {
    if (placed == null) {
      return List.of();
    }
    List<String> details =
        partner == null ? List.of() : Details.differing(placed.node(), partner.node());
    return Stream.concat(placed.node().lines().stream(), details.stream())
        .map(text -> new Line(change, placed.depth(), text))
        .toList();
  }

  /** Says what kind of change this is, in words that are equal for plans that changed alike. */
  public String summary() {
    Map<String, Set<String>> operators = new TreeMap<>();
    for (Step<Placed> pair : nodes) {
      if (unified(pair).stream().anyMatch(line -> line.change() != Change.KEPT)) {
        String verb = pair.before() == null ? "adds" : pair.after() == null ? "removes" : "changes";
        operators
            .computeIfAbsent(verb, key -> new TreeSet<>())
            .add(requireNonNullElse(pair.after(), pair.before()).node().operator());
      }
    }
    return operators.entrySet().stream()
        .map(entry -> entry.getKey() + " " + String.join(", ", entry.getValue()))
        .collect(joining("; "));
  }

  private static Line kept(Line line) {
    return new Line(Change.KEPT, line.depth(), line.text());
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
