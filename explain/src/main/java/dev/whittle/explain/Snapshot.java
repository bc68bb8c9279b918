package dev.whittle.explain;

import com.google.common.collect.ImmutableMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.util.Util;

/**
 * Plans as text that is fit for git, and that can be compared without a planner.
 *
 * @param plans by title: a query's number in its file, or a section of Flink's EXPLAIN
 */
public record Snapshot(Map<String, PlanNode> plans) {
  /** The first line of the text, with the version of its format. */
  public static final String HEADER = "-- whittle plans 1";

  private static final String FAILS = "Fails";
  private static final String DETAIL = "  ~ ";

  public Snapshot {
    plans = ImmutableMap.copyOf(plans);
  }

  /** Returns the snapshot of one plan. */
  public static Snapshot of(RelNode plan) {
    return new Snapshot(Map.of("query 1", PlanNode.qualified(plan)));
  }

  /** Returns what stands for the plan of a query that has none. */
  public static PlanNode failure(String message) {
    return new PlanNode(
        FAILS, List.of(Layout.escapeControls(FAILS + " " + message).strip()), List.of());
  }

  /** Returns whether a query has no plan. */
  public boolean hasFailure() {
    return plans.values().stream().anyMatch(plan -> plan.operator().equals(FAILS));
  }

  /**
   * Reads a snapshot, or the text of Calcite's or Flink's EXPLAIN.
   *
   * @param withCostsAndIds whether those count as part of such a plan
   * @throws IllegalArgumentException with the number of the line that cannot be read
   */
  public static Snapshot parse(String text, boolean withCostsAndIds) {
    List<PastedText.Line> lines = PastedText.lines(text);
    if (lines.isEmpty()) {
      throw new IllegalArgumentException("line 1: there is no plan");
    }
    if (!lines.get(0).text().startsWith("-- whittle plans")) {
      return new Snapshot(
          new ExplainReader(withCostsAndIds).read(PastedText.withoutBorders(lines)));
    }
    if (!lines.get(0).text().equals(HEADER)) {
      throw lines.get(0).fail("a later release of Whittle has written this file");
    }
    PlanBuilder plans = new PlanBuilder();
    for (PastedText.Line line : Util.skip(lines)) {
      String content = line.text().stripLeading();
      if (plans.startsSection(line)) {
        continue;
      }
      if (content.startsWith("| ")) {
        plans.last(line).lines.add("  " + content);
      } else if (content.startsWith(DETAIL.stripLeading()) && content.contains(": ")) {
        plans
            .last(line)
            .details
            .put(
                content.substring(2, content.indexOf(": ")),
                content.substring(content.indexOf(": ") + 2));
      } else if (Character.isLetter(content.charAt(0))) {
        plans.add(
            line, line.indent(), OperatorPrinter.nameOf(content.split("[ (]", 2)[0]), content);
      } else {
        throw line.fail("expected an operator");
      }
    }
    return new Snapshot(plans.build());
  }

  /** Returns all plans as one, so that two snapshots give one diff. */
  public PlanNode asPlan() {
    return plans.size() == 1
        ? plans.values().iterator().next()
        : new PlanNode(
            "Plans",
            List.of("Plans"),
            plans.entrySet().stream()
                .map(
                    plan ->
                        new PlanNode(
                            "Section",
                            List.of("== " + plan.getKey() + " =="),
                            List.of(plan.getValue())))
                .toList());
  }

  /** Returns the text that {@link #parse} reads. It has no id, cost or time in it. */
  @Override
  public String toString() {
    StringBuilder text = new StringBuilder(HEADER + "\n");
    plans.forEach(
        (title, plan) -> {
          text.append("\n== ").append(title).append(" ==\n");
          for (PlanNode.Placed placed : plan.topDown()) {
            Stream.concat(
                    placed.node().lines().stream(),
                    placed.node().details().entrySet().stream()
                        .map(detail -> DETAIL + detail.getKey() + ": " + detail.getValue()))
                .forEach(line -> text.append(PlanNode.indent(placed.depth(), line)).append('\n'));
          }
        });
    return text.toString();
  }
}
