package dev.whittle.explain;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.whittle.explain.Alignment.Step;
import dev.whittle.explain.PlanNode.Placed;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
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

  /** For some nodes, what is compared in place of their lines. */
  private final Map<PlanNode, String> meanings;

  private PlanDiff(PlanNode before, PlanNode after, Map<PlanNode, String> meanings) {
    this.meanings = meanings;
    this.nodes = Alignment.of(before.topDown(), after.topDown(), this::likeness);
    this.lines = nodes.stream().flatMap(node -> unified(node).stream()).toList();
  }

  private PlanDiff(List<Step<Placed>> nodes, Map<PlanNode, String> meanings) {
    this.meanings = meanings;
    this.nodes = nodes;
    this.lines = nodes.stream().flatMap(node -> unified(node).stream()).toList();
  }

  public static PlanDiff between(RelNode before, RelNode after) {
    return between(PlanNode.of(before), PlanNode.of(after));
  }

  public static PlanDiff between(PlanNode before, PlanNode after) {
    return new PlanDiff(before, after, Map.of());
  }

  /** As {@link #between}, but an operator that only numbers its columns anew has not changed. */
  static PlanDiff followingReferences(PlanNode before, PlanNode after) {
    Map<PlanNode, String> meanings = References.follow(before);
    meanings.putAll(References.follow(after));
    return new PlanDiff(before, after, meanings);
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
  private int likeness(Placed before, Placed after) {
    PlanNode a = before.node();
    PlanNode b = after.node();
    if (!a.operator().equals(b.operator()) || a.inputs().size() != b.inputs().size()) {
      return 0;
    }
    boolean isSame =
        meanings.isEmpty() ? a.lines().equals(b.lines()) : meaning(a).equals(meaning(b));
    return isSame ? SAME_NODE : SAME_OPERATOR;
  }

  private String meaning(PlanNode node) {
    return meanings.containsKey(node) ? meanings.get(node) : String.join("\n", node.lines());
  }

  /** Returns the two plans side by side: a row for each node, holding its aligned lines. */
  List<List<Step<Line>>> rows() {
    return Alignment.abreast(nodes).stream().map(this::compare).toList();
  }

  private List<Line> unified(Step<Placed> pair) {
    int depth = requireNonNullElse(pair.after(), pair.before()).depth();
    return compare(pair).stream()
        .map(step -> requireNonNullElse(step.after(), step.before()))
        .map(line -> new Line(line.change(), depth, line.text()))
        .toList();
  }

  /** Aligns the lines of two nodes. Each line has the depth that it has in its own plan. */
  private List<Step<Line>> compare(Step<Placed> pair) {
    Placed after = pair.after();
    Placed before = pair.before();
    if (before != null && after != null && likeness(before, after) == SAME_NODE) {
      PlanNode old = before.node();
      before =
          new Placed(
              new PlanNode(old.operator(), after.node().lines(), old.inputs(), old.details()),
              before.depth());
    } else if (before != null
        && after != null
        && !meanings.isEmpty()
        && before.node().lines().equals(after.node().lines())) {
      after =
          new Placed(
              new PlanNode(
                  after.node().operator(),
                  after.node().lines(),
                  after.node().inputs(),
                  Map.of("reads", "other columns under the same numbers")),
              after.depth());
    }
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

  /** Names each kind of change, in words that are equal for plans that have changed alike. */
  public Set<String> kinds() {
    return nodes.stream()
        .flatMap(pair -> kinds(pair).stream())
        .collect(Collectors.toCollection(LinkedHashSet::new));
  }

  private Set<String> kinds(Step<Placed> pair) {
    Placed before = pair.before();
    Placed after = pair.after();
    if (before == null || after == null) {
      return Set.of(
          (before == null ? "adds " : "removes ")
              + requireNonNullElse(before, after).node().operator());
    }
    String old = meaning(before.node()) + Details.differing(before.node(), after.node());
    String now = meaning(after.node()) + Details.differing(after.node(), before.node());
    return old.equals(now) ? Set.of() : Words.edits(after.node().operator(), old, now);
  }

  /** Returns this diff with one line for each run of operators that are not beside a change. */
  public PlanDiff folded() {
    List<Boolean> changes = nodes.stream().map(pair -> !kinds(pair).isEmpty()).toList();
    return showing(
        i -> changes.subList(Math.max(0, i - 1), Math.min(nodes.size(), i + 2)).contains(true));
  }

  /** Returns this diff with only the first operator that has a kind of change. */
  public PlanDiff exampleOf(String kind) {
    return new PlanDiff(
        nodes.stream()
            .filter(pair -> kinds(pair).contains(kind))
            .limit(1)
            .map(pair -> new Step<>(atTop(pair.before()), atTop(pair.after())))
            .toList(),
        meanings);
  }

  private static @Nullable Placed atTop(@Nullable Placed placed) {
    return placed == null ? null : new Placed(placed.node(), 0);
  }

  private PlanDiff showing(IntPredicate isShown) {
    List<Step<Placed>> shown = new ArrayList<>();
    for (int start = 0, end = 1; start < nodes.size(); start = end++) {
      while (!isShown.test(start) && end < nodes.size() && !isShown.test(end)) {
        end++;
      }
      Step<Placed> first = nodes.get(start);
      PlanNode fold =
          new PlanNode("", List.of("... " + (end - start) + " operators are the same"), List.of());
      shown.add(
          end - start == 1
              ? first
              : new Step<>(
                  new Placed(fold, requireNonNull(first.before()).depth()),
                  new Placed(fold, requireNonNull(first.after()).depth())));
    }
    return new PlanDiff(shown, meanings);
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
