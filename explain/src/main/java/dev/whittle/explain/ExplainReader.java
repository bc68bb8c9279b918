package dev.whittle.explain;

import com.google.common.base.CharMatcher;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.calcite.util.Util;

/** Reads the plain text of Calcite's EXPLAIN PLAN, and of Flink's EXPLAIN. */
record ExplainReader(boolean withCostsAndIds) {
  /** Calcite indents with spaces, and Flink draws the branches of its tree. */
  private static final Pattern OPERATOR =
      Pattern.compile(
          "(?<tree>[ :+-]*+)(?:rel#\\d+:|\\d+:)?(?<text>(?<name>\\p{Lu}[\\w$]*+)(?:[(:,].*)?)",
          Pattern.DOTALL);

  private static final Pattern COST_OR_ID =
      Pattern.compile("(?m): rowcount = [^,]*, cumulative cost = (\\{[^}]*}|\\w+)|[:,] id = \\d+$");

  /** Flink's advice, and its job graph as JSON, are not plans. */
  private static final Pattern OTHER_TEXT =
      Pattern.compile("advice\\[\\d+]:.*|No available advice.*|\\{");

  /** Such as Pinot's "Execution Plan". */
  private static final Pattern TITLE = Pattern.compile("(?i)[a-z ]*\\bplan\\b[a-z ]*:?");

  private static final Pattern LITERAL = Pattern.compile("'[^']*+'");

  Map<String, PlanNode> read(List<PastedText.Line> lines) {
    PlanBuilder plans = new PlanBuilder();
    boolean skips = false;
    for (Iterator<PastedText.Line> rest = lines.iterator(); rest.hasNext(); ) {
      PastedText.Line line = rest.next();
      if (plans.startsSection(line)
          || (line.equals(lines.get(0)) && TITLE.matcher(line.text()).matches())) {
        skips = false;
      } else if (skips || OTHER_TEXT.matcher(line.text()).matches()) {
        skips = true;
      } else {
        operator(line, rest, plans);
      }
    }
    return plans.build();
  }

  /** A sub-query, or a literal with a line break, makes an operator several lines long. */
  private void operator(PastedText.Line first, Iterator<PastedText.Line> rest, PlanBuilder plans) {
    Matcher operator = OPERATOR.matcher(first.text());
    if (!operator.matches()) {
      throw first.fail("expected an operator, such as LogicalFilter(condition=[...])");
    }
    StringBuilder text = new StringBuilder(operator.group("text"));
    while (isOpen(text)) {
      if (!rest.hasNext()) {
        throw first.fail("this operator's parenthesis is never closed");
      }
      text.append('\n').append(rest.next().text());
    }
    List<String> lines =
        (withCostsAndIds ? text.toString() : COST_OR_ID.matcher(text).replaceAll(""))
            .lines()
            .map(Layout::escapeControls)
            .toList();
    PlanBuilder.Node node =
        plans.add(
            first,
            operator.end("tree"),
            OperatorPrinter.nameOf(operator.group("name")),
            lines.get(0));
    Util.skip(lines).forEach(line -> node.lines.add(Layout.MARGIN + line));
  }

  private static boolean isOpen(CharSequence text) {
    String code = LITERAL.matcher(text).replaceAll("");
    return CharMatcher.is('(').countIn(code) + CharMatcher.is('[').countIn(code)
        > CharMatcher.anyOf(")]").countIn(code);
  }
}
