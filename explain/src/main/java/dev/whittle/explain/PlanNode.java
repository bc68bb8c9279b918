package dev.whittle.explain;

import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import org.apache.calcite.rel.RelNode;

/**
 * A plan as people read it: column names instead of {@code $7}, and operators between operands.
 *
 * <pre>
 * Project city := ship.city
 *   Join left on customer_id = id
 *     Scan orders
 *     Scan customers
 * </pre>
 *
 * @param operator the operator's name without its convention, such as {@code HashJoin}
 * @param lines the text of this operator alone; the first line starts with its name
 * @param inputs the operator's inputs, then the sub-queries of its expressions
 */
public record PlanNode(String operator, List<String> lines, List<PlanNode> inputs) {
  public PlanNode {
    lines = List.copyOf(lines);
    inputs = List.copyOf(inputs);
  }

  /** Describes {@code rel} and everything under it, as it is now. */
  public static PlanNode of(RelNode rel) {
    return OperatorPrinter.print(rel);
  }

  /** As {@link #of}, in the words of Calcite's own EXPLAIN: {@code LogicalProject(A=[$0])}. */
  public static PlanNode inCalciteNotation(RelNode rel) {
    RelNode node = rel.stripped();
    StringJoiner terms = new StringJoiner(", ", "(", ")").setEmptyValue("");
    Terms.of(node::explain).forEach(term -> terms.add(term.name() + "=[" + term.value() + "]"));
    // A sub-query prints as several lines inside its term.
    String text = node.getRelTypeName() + terms.toString().replace("\n", "\n" + Layout.MARGIN);
    return new PlanNode(
        operatorOf(node),
        Pattern.compile("\n").splitAsStream(text).map(Layout::escapeControls).toList(),
        node.getInputs().stream().map(PlanNode::inCalciteNotation).toList());
  }

  /** Returns the {@link #operator} of {@code rel}, without describing its inputs. */
  public static String operatorOf(RelNode rel) {
    return OperatorPrinter.nameOf(rel.stripped());
  }

  /** Returns the whole plan, indented, with a line break after each line. */
  @Override
  public String toString() {
    StringBuilder text = new StringBuilder();
    for (Placed placed : topDown()) {
      placed.node().lines().forEach(line -> text.append(indent(placed.depth(), line)).append('\n'));
    }
    return text.toString();
  }

  static String indent(int depth, String line) {
    return "  ".repeat(depth) + line;
  }

  /** Returns the nodes in the order in which they print. */
  List<Placed> topDown() {
    List<Placed> nodes = new ArrayList<>();
    addTo(nodes, 0);
    return nodes;
  }

  private void addTo(List<Placed> nodes, int depth) {
    nodes.add(new Placed(this, depth));
    inputs.forEach(input -> input.addTo(nodes, depth + 1));
  }

  /** A node and its distance from the root. */
  record Placed(PlanNode node, int depth) {}
}
