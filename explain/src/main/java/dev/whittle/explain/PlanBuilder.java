package dev.whittle.explain;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Builds titled plans from operators that come top down, each with how far it is indented. */
final class PlanBuilder {
  private static final Pattern SECTION = Pattern.compile("== (.+) ==");
  private static final int MAX_DEPTH = 1_000;

  private final Map<String, Node> sections = new LinkedHashMap<>();
  private final Deque<Node> open = new ArrayDeque<>();

  /** An operator whose lines and inputs are still being read. */
  static final class Node {
    final List<String> lines = new ArrayList<>();
    final Map<String, String> details = new LinkedHashMap<>();
    private final List<Node> inputs = new ArrayList<>();
    private final String operator;
    private final int indent;

    private Node(String operator, int indent) {
      this.operator = operator;
      this.indent = indent;
    }

    private PlanNode build() {
      return new PlanNode(operator, lines, inputs.stream().map(Node::build).toList(), details);
    }
  }

  /** Starts a section if the line is its heading. */
  boolean startsSection(PastedText.Line line) {
    Matcher heading = SECTION.matcher(line.text());
    if (heading.matches()) {
      start(heading.group(1));
    }
    return heading.matches();
  }

  private void start(String title) {
    Node roots = new Node("Plans", -1);
    roots.lines.add("Plans");
    sections.put(sections.containsKey(title) ? title + " " + (sections.size() + 1) : title, roots);
    open.clear();
    open.push(roots);
  }

  Node add(PastedText.Line line, int indent, String operator, String text) {
    if (open.isEmpty()) {
      start("query 1");
    }
    while (open.element().indent >= indent) {
      open.pop();
    }
    if (open.size() > MAX_DEPTH) {
      throw line.fail("a plan may be " + MAX_DEPTH + " operators deep at most");
    }
    Node node = new Node(operator, indent);
    node.lines.add(text);
    open.element().inputs.add(node);
    open.push(node);
    return node;
  }

  /** Returns the operator that {@code line} belongs to. */
  Node last(PastedText.Line line) {
    if (open.size() < 2) {
      throw line.fail("expected an operator");
    }
    return open.element();
  }

  Map<String, PlanNode> build() {
    Map<String, PlanNode> plans = new LinkedHashMap<>();
    sections.forEach(
        (title, roots) -> {
          if (!roots.inputs.isEmpty()) {
            plans.put(title, (roots.inputs.size() == 1 ? roots.inputs.get(0) : roots).build());
          }
        });
    if (plans.isEmpty()) {
      throw new IllegalArgumentException("line 1: there is no plan");
    }
    return plans;
  }
}
