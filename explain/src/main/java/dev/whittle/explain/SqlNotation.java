package dev.whittle.explain;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexDigestIncludeType;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexWindowBound;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.SqlSyntax;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.NlsString;

/** Writes one call or literal as SQL does, given the text of its operands. */
final class SqlNotation {
  /** Operators that stand between their operands although their syntax is "special". */
  private static final Set<SqlKind> SPECIAL_INFIX =
      Set.of(SqlKind.PLUS, SqlKind.MINUS, SqlKind.LIKE, SqlKind.SIMILAR);

  private SqlNotation() {}

  @SuppressWarnings("NullAway") // computeDigest asks for private fields that are always set
  static String literal(RexLiteral literal) {
    if (literal.isNull()) {
      return "NULL";
    }
    if (literal.getValue() instanceof NlsString string) {
      return "'" + string.getValue().replace("'", "''") + "'";
    }
    if (SqlTypeUtil.isInterval(literal.getType())) {
      // The number means nothing without its unit.
      return literal.toString();
    }
    String value = literal.computeDigest(RexDigestIncludeType.NO_TYPE);
    return switch (literal.getTypeName()) {
      case DATE, TIME, TIMESTAMP -> literal.getTypeName() + " '" + value + "'";
      default -> value;
    };
  }

  static Phrase call(RexCall call, List<Phrase> operands) {
    SqlOperator operator = call.getOperator();
    String name = operator.getName();
    return switch (call.getKind()) {
      case CASE -> Phrase.atom(caseWhen(operands));
      case CAST, SAFE_CAST -> Phrase.atom(name + "(" + cast(call, operands) + ")");
      default -> {
        if (call.isA(SqlKind.ITEM) && name.equals("ITEM")) {
          String index = operands.get(1).text();
          yield Phrase.atom(operands.get(0).atLeast(Phrase.ATOM) + "[" + index + "]");
        }
        yield bySyntax(operator, operands);
      }
    };
  }

  /** Returns the parenthesized part of an OVER clause. */
  static String window(
      List<String> partitionKeys,
      List<String> orderKeys,
      boolean rows,
      RexWindowBound lower,
      RexWindowBound upper) {
    List<String> parts = new ArrayList<>();
    if (!partitionKeys.isEmpty()) {
      parts.add("PARTITION BY " + String.join(", ", partitionKeys));
    }
    if (!orderKeys.isEmpty()) {
      parts.add("ORDER BY " + String.join(", ", orderKeys));
    }
    boolean usualEnd = orderKeys.isEmpty() ? upper.isUnbounded() : !rows && upper.isCurrentRow();
    if (!lower.isUnbounded() || !usualEnd) {
      parts.add((rows ? "ROWS" : "RANGE") + " BETWEEN " + lower + " AND " + upper);
    }
    return "(" + String.join(" ", parts) + ")";
  }

  private static Phrase bySyntax(SqlOperator operator, List<Phrase> operands) {
    String name = operator.getName();
    SqlSyntax syntax = operator.getSyntax();
    // The lowest bit of a precedence is the operator's associativity.
    int precedence = operator.getLeftPrec() & ~1;
    boolean specialInfix =
        syntax == SqlSyntax.SPECIAL
            && operands.size() == 2
            && SPECIAL_INFIX.contains(operator.getKind());
    if (specialInfix || (syntax == SqlSyntax.BINARY && operands.size() > 1)) {
      // "a - b - c" reads well from the left; "a < b = c" does not.
      boolean chains = !operator.getKind().belongsTo(SqlKind.COMPARISON);
      StringBuilder text =
          new StringBuilder(operands.get(0).atLeast(precedence + (chains ? 0 : 3)));
      for (Phrase operand : operands.subList(1, operands.size())) {
        text.append(' ').append(name).append(' ').append(operand.atLeast(precedence + 1));
      }
      return new Phrase(text.toString(), precedence);
    }
    if (syntax == SqlSyntax.PREFIX && operands.size() == 1) {
      String gap = name.length() > 1 ? " " : "";
      return new Phrase(name + gap + operands.get(0).atLeast(Phrase.ATOM), precedence);
    }
    if (syntax == SqlSyntax.POSTFIX && operands.size() == 1) {
      return new Phrase(operands.get(0).atLeast(Phrase.ATOM) + " " + name, precedence);
    }
    if (syntax == SqlSyntax.FUNCTION_ID && operands.isEmpty()) {
      return Phrase.atom(name);
    }
    return Phrase.atom(name + operands.stream().map(Phrase::text).collect(joining(", ", "(", ")")));
  }

  private static String caseWhen(List<Phrase> operands) {
    StringBuilder text = new StringBuilder("CASE");
    for (int i = 0; i + 1 < operands.size(); i += 2) {
      text.append(" WHEN ").append(operands.get(i).text());
      text.append(" THEN ").append(operands.get(i + 1).text());
    }
    String otherwise = operands.get(operands.size() - 1).text();
    return text + (otherwise.equals("NULL") ? "" : " ELSE " + otherwise) + " END";
  }

  private static String cast(RexCall call, List<Phrase> operands) {
    boolean dropsNull =
        call.getOperands().get(0).getType().isNullable() && !call.getType().isNullable();
    return operands.get(0).text()
        + " AS "
        + call.getType()
        + (dropsNull ? " NOT NULL" : "")
        + (operands.size() > 1 ? " FORMAT " + operands.get(1).text() : "");
  }
}
