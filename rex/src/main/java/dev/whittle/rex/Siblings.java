package dev.whittle.rex;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlFunction;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.Util;
import org.apiguardian.api.API;

/**
 * The sibling calls of one operator, each as a cheap read of one step that they have in common. The
 * step is then a repeated call like any other, and a {@link Verdict} makes it eager or lazy.
 *
 * @param reads what replaces each call
 * @param steps each step, and how many calls it serves
 */
@API(status = API.Status.INTERNAL)
public record Siblings(Map<Expr, Expr> reads, Map<Expr, Integer> steps) {
  private record Group(CallFamily family, Object kind, Expr subject) {}

  /**
   * Finds the siblings under {@code roots}.
   *
   * @param isWanted picks the groups of calls that are to share a step
   */
  public static Siblings among(
      List<Expr> roots,
      Predicate<List<Expr>> isWanted,
      ExprGraph graph,
      ReusePolicy policy,
      RexBuilder rex) {
    Set<Expr> nodes = Expr.postOrder(roots);
    Map<Group, List<Expr>> groups = new LinkedHashMap<>();
    Set<Expr> fallbacks =
        nodes.stream()
            .filter(Siblings::asksHost)
            .map(node -> node.operands().get(1))
            .collect(Collectors.toSet());
    for (Expr node : nodes) {
      if (hasSubject(node) && !fallbacks.contains(node)) {
        for (CallFamily family : policy.families()) {
          Object kind = family.kind(overColumn(node));
          if (kind != null) {
            groups
                .computeIfAbsent(
                    new Group(family, kind, node.operands().get(0)), key -> new ArrayList<>())
                .add(node);
            break;
          }
        }
      }
    }
    Siblings siblings = new Siblings(new HashMap<>(), new LinkedHashMap<>());
    groups.forEach(
        (group, calls) -> {
          if (calls.size() > 1 && isWanted.test(calls)) {
            siblings.add(group, calls, graph, rex);
          }
        });
    return siblings;
  }

  private void add(Group group, List<Expr> calls, ExprGraph graph, RexBuilder rex) {
    // The subject may hold siblings of its own, which come earlier.
    Expr subject = graph.rewrite(List.of(group.subject), reads).get(0);
    List<RexCall> written = calls.stream().map(Siblings::overColumn).toList();
    Expr step = graph.read(group.family.step(written, rex), List.of(subject));
    steps.put(step, calls.size());
    for (int i = 0; i < calls.size(); i++) {
      reads.put(
          calls.get(i),
          graph.read(
              group.family.read(written.get(i), i, new RexInputRef(1, step.type()), rex),
              List.of(subject, step)));
    }
  }

  /** Returns whether any call under {@code roots} is of a family. */
  public static boolean hasMember(List<Expr> roots, ReusePolicy policy) {
    return Expr.postOrder(roots).stream()
        .filter(Siblings::hasSubject)
        .map(Siblings::overColumn)
        .anyMatch(call -> policy.families().stream().anyMatch(family -> family.kind(call) != null));
  }

  /** Returns whether a node is a call on one value of the row and on literals. */
  public static boolean hasSubject(Expr node) {
    return node.template() instanceof RexCall
        && !node.operands().isEmpty()
        && node.isStable()
        && !node.isConstant()
        && Util.skip(node.operands()).stream()
            .allMatch(
                operand -> operand.template() instanceof RexLiteral literal && !literal.isNull());
  }

  /** Returns a call with its subject as the first column. */
  public static RexCall overColumn(Expr call) {
    List<RexNode> operands = new ArrayList<>(call.operands().stream().map(Expr::template).toList());
    operands.set(0, new RexInputRef(0, call.operands().get(0).type()));
    return (RexCall) RexWriter.withOperands(call, operands);
  }

  /**
   * Returns a read that runs the call as written, by the host's own code, where {@code answer} is
   * NULL.
   */
  public static RexNode orAskHost(RexNode answer, RexCall sibling, RexNode value, RexBuilder rex) {
    return rex.makeCall(
        sibling.getType(),
        SqlStdOperatorTable.CASE,
        List.of(rex.makeCall(SqlStdOperatorTable.IS_NULL, answer), sibling, value));
  }

  /** Knows such a read by its shape, as the step may have become a column since. */
  public static boolean asksHost(Expr node) {
    if (node.kind() != SqlKind.CASE
        || node.operands().size() != 3
        || node.operands().get(0).kind() != SqlKind.IS_NULL) {
      return false;
    }
    Expr answer = node.operands().get(0).operands().get(0);
    return answer.kind() == SqlKind.ITEM || SqlTypeUtil.isArray(answer.type());
  }

  /** Returns an operand if it is a literal text, or else the empty text. */
  public static String literalText(RexCall call, int operand) {
    return call.getOperands().size() > operand
            && call.getOperands().get(operand) instanceof RexLiteral literal
            && SqlTypeUtil.isCharacter(literal.getType())
        ? requireNonNull(literal.getValueAs(String.class))
        : "";
  }

  public static RexNode item(RexNode array, int index, RexBuilder rex) {
    return rex.makeCall(
        SqlStdOperatorTable.ITEM, array, rex.makeExactLiteral(BigDecimal.valueOf(index + 1L)));
  }

  /** Returns the name of the built-in function that a call on a text runs, or the empty text. */
  public static String builtInOnText(RexCall call) {
    return SqlTypeUtil.isCharacter(call.getOperands().get(0).getType())
            && !(call.getOperator() instanceof SqlFunction function
                && function.getFunctionType().isUserDefined())
        ? call.getOperator().getName()
        : "";
  }

  /** Says in words what is saved. */
  public String savings(List<String> columnNames) {
    return steps.entrySet().stream()
        .map(
            step ->
                "%d calls on `%s` share one %s"
                    .formatted(
                        step.getValue(),
                        step.getKey().operands().get(0).describe(columnNames),
                        ((RexCall) step.getKey().template()).getOperator().getName()))
        .collect(joining("; "));
  }
}
