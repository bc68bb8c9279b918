package dev.whittle.explain;

import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexFieldAccess;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexLocalRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexOver;
import org.apache.calcite.rex.RexPatternFieldRef;
import org.apache.calcite.rex.RexSubQuery;
import org.apache.calcite.rex.RexWindow;
import org.apache.calcite.sql.SqlSyntax;

/**
 * Prints the expressions of one operator.
 *
 * <p>They form a DAG, whose text as a tree can be exponentially long. So a long expression with
 * several uses is defined once, as {@code let #1 := ...}, and its uses print as {@code #1}.
 */
final class ExpressionPrinter {
  private static final int LONGEST_REPEATED = 120;

  private final Columns columns;
  private final List<RexNode> locals;
  private final IdentityHashMap<RexNode, Integer> uses = new IdentityHashMap<>();
  private final IdentityHashMap<RexNode, String> keywords = new IdentityHashMap<>();
  private final IdentityHashMap<RexNode, Phrase> phrases = new IdentityHashMap<>();
  private final List<String> definitions = new ArrayList<>();
  private final List<PlanNode> subQueries = new ArrayList<>();

  /** Creates a printer that looks up each {@link RexLocalRef} in {@code locals}. */
  ExpressionPrinter(Columns columns, List<RexNode> locals) {
    this.columns = columns;
    this.locals = locals;
  }

  /** Notes a use of {@code expression}. All uses come before the first {@link #print}. */
  void use(RexNode expression) {
    RexNode node = resolve(expression);
    if (uses.merge(node, 1, Integer::sum) > 1) {
      return;
    }
    if (node instanceof RexCall call) {
      call.getOperands().forEach(this::use);
    } else if (node instanceof RexFieldAccess access) {
      use(access.getReferenceExpr());
    }
  }

  /** Has {@code expression} defined after {@code keyword}, however short it is. */
  void define(String keyword, RexNode expression) {
    keywords.put(resolve(expression), keyword);
  }

  /** Returns the definitions that the text so far refers to, each after those that it uses. */
  List<String> definitions() {
    return definitions;
  }

  /** Returns the sub-queries that the text so far refers to. */
  List<PlanNode> subQueries() {
    return subQueries;
  }

  String print(RexNode expression) {
    return phrase(expression).text();
  }

  List<String> print(List<? extends RexNode> expressions) {
    return expressions.stream().map(this::print).toList();
  }

  String print(AggregateCall call) {
    List<String> arguments = new ArrayList<>(print(call.rexList));
    arguments.addAll(columns.names(call.getArgList()));
    if (arguments.isEmpty() && call.getAggregation().getSyntax() == SqlSyntax.FUNCTION_STAR) {
      arguments.add("*");
    }
    String name = (call.isApproximate() ? "APPROXIMATE " : "") + call.getAggregation().getName();
    StringBuilder text =
        new StringBuilder(aggregate(name, call.isDistinct(), arguments, call.ignoreNulls()));
    if (call.distinctKeys != null) {
      text.append(" WITHIN DISTINCT ").append(columns.tuple(call.distinctKeys));
    }
    List<String> order = columns.sortKeys(call.getCollation());
    if (!order.isEmpty()) {
      text.append(" WITHIN GROUP (ORDER BY ").append(String.join(", ", order)).append(')');
    }
    if (call.hasFilter()) {
      text.append(" FILTER ").append(columns.name(call.filterArg));
    }
    return text.toString();
  }

  static String aggregate(
      String name, boolean distinct, List<String> arguments, boolean ignoreNulls) {
    return name
        + (distinct ? "(DISTINCT " : "(")
        + String.join(", ", arguments)
        + (ignoreNulls ? ") IGNORE NULLS" : ")");
  }

  private RexNode resolve(RexNode expression) {
    return expression instanceof RexLocalRef ref && ref.getIndex() < locals.size()
        ? locals.get(ref.getIndex())
        : expression;
  }

  private Phrase phrase(RexNode expression) {
    RexNode node = resolve(expression);
    Phrase phrase = phrases.get(node);
    if (phrase == null) {
      phrase = spell(node);
      boolean bulky = uses.getOrDefault(node, 0) > 1 && phrase.text().length() > LONGEST_REPEATED;
      if (bulky || keywords.containsKey(node)) {
        String name = "#" + (definitions.size() + 1);
        definitions.add(keywords.getOrDefault(node, "let") + " " + name + " := " + phrase.text());
        phrase = Phrase.atom(name);
      }
      phrases.put(node, phrase);
    }
    return phrase;
  }

  private Phrase spell(RexNode node) {
    if (node instanceof RexPatternFieldRef ref) {
      String variable = ref.getAlpha().equals("*") ? "" : Columns.quote(ref.getAlpha()) + ".";
      return Phrase.atom(variable + columns.name(ref.getIndex()));
    }
    if (node instanceof RexInputRef ref) {
      return Phrase.atom(columns.name(ref.getIndex()));
    }
    if (node instanceof RexLiteral literal) {
      return Phrase.atom(SqlNotation.literal(literal));
    }
    if (node instanceof RexFieldAccess access) {
      String struct = phrase(access.getReferenceExpr()).atLeast(Phrase.ATOM);
      return Phrase.atom(struct + "." + Columns.quote(access.getField().getName()));
    }
    if (node instanceof RexOver over) {
      return Phrase.atom(over(over));
    }
    if (node instanceof RexSubQuery subQuery) {
      return Phrase.atom(subQuery(subQuery));
    }
    if (node instanceof RexCall call) {
      RexNode implied = MatchPrinter.implied(call);
      if (implied != null) {
        return phrase(implied);
      }
      List<Phrase> operands = new ArrayList<>();
      for (RexNode operand : call.getOperands()) {
        operands.add(phrase(operand));
      }
      return SqlNotation.call(call, operands);
    }
    return Phrase.atom(node.toString());
  }

  private String over(RexOver over) {
    RexWindow window = over.getWindow();
    List<String> order =
        window.orderKeys.stream()
            .map(
                key -> Columns.sortKey(print(key.left), key.getDirection(), key.getNullDirection()))
            .toList();
    String name = over.getOperator().getName();
    return aggregate(name, over.isDistinct(), print(over.getOperands()), over.ignoreNulls())
        + " OVER "
        + SqlNotation.window(
            print(window.partitionKeys),
            order,
            window.isRows(),
            window.getLowerBound(),
            window.getUpperBound());
  }

  private String subQuery(RexSubQuery subQuery) {
    List<String> arguments = new ArrayList<>(print(subQuery.getOperands()));
    String title = "Subquery " + (subQueries.size() + 1);
    subQueries.add(new PlanNode("Subquery", List.of(title), List.of(PlanNode.of(subQuery.rel))));
    arguments.add(title);
    return subQuery.getOperator().getName() + "(" + String.join(", ", arguments) + ")";
  }
}
