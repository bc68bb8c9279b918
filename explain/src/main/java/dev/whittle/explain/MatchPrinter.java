package dev.whittle.explain;

import static java.util.stream.Collectors.joining;

import dev.whittle.explain.Terms.Term;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.calcite.rel.core.Match;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/** Prints the clauses of a Match, with its pattern as it is written in SQL. */
final class MatchPrinter {
  private static final int ALTERNATION = 1;
  private static final int SEQUENCE = 2;
  private static final int REPEAT = 3;

  private MatchPrinter() {}

  static void describe(
      Match match,
      List<Term> terms,
      Columns columns,
      ExpressionPrinter expressions,
      Layout layout) {
    layout.stack();
    layout.qualify(match.isAllRows() ? "all rows" : "one row");
    layout.add("partition by", columns.names(match.getPartitionKeys()));
    layout.add("order by", columns.sortKeys(match.getOrderKeys()));
    if (match.isAllRows()) {
      List<String> shown =
          Util.skipLast(match.getRowType().getFieldNames(), match.getMeasures().size());
      layout.add("columns", shown.stream().map(Columns::quote).toList());
    }
    SqlKind implied = match.isAllRows() ? SqlKind.RUNNING : SqlKind.FINAL;
    List<String> measures = new ArrayList<>();
    match
        .getMeasures()
        .forEach(
            (name, node) -> {
              RexNode shown = node.isA(implied) ? ((RexCall) node).getOperands().get(0) : node;
              measures.add(Columns.quote(name) + " := " + expressions.print(shown));
            });
    layout.add("measures", measures);
    layout.add("after", after(match.getAfter()));
    layout.add(
        "pattern",
        (match.isStrictStart() ? "^ " : "")
            + pattern(match.getPattern())
                .atLeast(match.isStrictStart() || match.isStrictEnd() ? SEQUENCE : 0)
            + (match.isStrictEnd() ? " $" : ""));
    RexNode interval = match.getInterval();
    layout.add("within", interval == null ? List.of() : List.of(expressions.print(interval)));
    match
        .getSubsets()
        .forEach(
            (name, members) ->
                layout.add(
                    "subset " + Columns.quote(name) + " of",
                    members.stream().map(Columns::quote).toList()));
    match
        .getPatternDefinitions()
        .forEach(
            (name, node) ->
                layout.add("define " + Columns.quote(name) + " as", expressions.print(node)));
    // A subclass may mark some of its expressions.
    for (Term term : terms) {
      if (!term.name().equals("patternDefinitions")
          && term.value() instanceof List<?> items
          && items.stream().allMatch(RexNode.class::isInstance)) {
        layout.add(
            term.name(), items.stream().map(item -> expressions.print((RexNode) item)).toList());
      }
    }
  }

  /** Returns the operand of a navigation that stays on its row, as {@code A.x} does; else null. */
  static @Nullable RexNode implied(RexCall call) {
    boolean stays =
        (call.isA(SqlKind.PREV) || call.isA(SqlKind.LAST))
            && call.getOperands().size() == 2
            && call.getOperands().get(0) instanceof RexInputRef
            && call.getOperands().get(1).toString().equals("0");
    return stays ? call.getOperands().get(0) : null;
  }

  private static String after(RexNode after) {
    if (after instanceof RexCall call) {
      return call.getOperator().getName() + " " + pattern(call.getOperands().get(0)).text();
    }
    return String.valueOf(((RexLiteral) after).getValue());
  }

  private static Phrase pattern(RexNode node) {
    if (!(node instanceof RexCall call)) {
      return Phrase.atom(Columns.quote(String.valueOf(RexLiteral.stringValue(node))));
    }
    return switch (call.getKind()) {
      case PATTERN_ALTER -> new Phrase(parts(call, " | ", ALTERNATION), ALTERNATION);
      case PATTERN_CONCAT -> new Phrase(parts(call, " ", SEQUENCE), SEQUENCE);
      case PATTERN_PERMUTE -> Phrase.atom("PERMUTE(" + parts(call, ", ", 0) + ")");
      case PATTERN_EXCLUDED -> Phrase.atom("{- " + parts(call, " ", 0) + " -}");
      case PATTERN_QUANTIFIER ->
          new Phrase(
              pattern(call.getOperands().get(0)).atLeast(Phrase.ATOM)
                  + quantifier(call.getOperands()),
              REPEAT);
      default -> Phrase.atom(call.toString());
    };
  }

  private static String parts(RexCall call, String separator, int precedence) {
    return call.getOperands().stream()
        .map(part -> pattern(part).atLeast(precedence))
        .collect(joining(separator));
  }

  private static String quantifier(List<RexNode> operands) {
    int min = Math.max(0, RexLiteral.intValue(operands.get(1)));
    int max = RexLiteral.intValue(operands.get(2));
    String range = min == max ? "{" + min + "}" : "{" + min + "," + (max < 0 ? "" : max) + "}";
    return Map.of("{0,}", "*", "{1,}", "+", "{0,1}", "?").getOrDefault(range, range)
        + (operands.get(3).isAlwaysTrue() ? "?" : "");
  }
}
