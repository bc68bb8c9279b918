package dev.whittle.explain;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.Predicate;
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
 * @param details what the lines leave out: class, traits, hints, types and further terms. A diff
 *     shows those that differ.
 */
public record PlanNode(
    String operator, List<String> lines, List<PlanNode> inputs, Map<String, String> details) {
  public PlanNode {
    lines = List.copyOf(lines);
    inputs = List.copyOf(inputs);
    details = ImmutableMap.copyOf(details);
  }

  /** Creates a node without details. */
  public PlanNode(String operator, List<String> lines, List<PlanNode> inputs) {
    this(operator, lines, inputs, Map.of());
  }

  /** Describes {@code rel} and everything under it, as it is now. */
  public static PlanNode of(RelNode rel) {
    return OperatorPrinter.print(rel, Qualifiers.NONE);
  }

  /** As {@link #of}, but where several tables meet, a column is written {@code orders.id}. */
  public static PlanNode qualified(RelNode rel) {
    return OperatorPrinter.print(rel, Qualifiers.of(rel));
  }

  /** Returns this plan without some of its details, which a diff then does not compare. */
  public PlanNode without(Predicate<String> detail) {
    return new PlanNode(
        operator,
        lines,
        inputs.stream().map(input -> input.without(detail)).toList(),
        Maps.filterKeys(details, name -> !detail.test(name)));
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
        node.getInputs().stream().map(PlanNode::inCalciteNotation).toList(),
        Details.of(node, List.of()));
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
