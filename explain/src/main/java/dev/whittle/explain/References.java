package dev.whittle.explain;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.calcite.util.Util;

/**
 * Follows the numbers in Calcite's EXPLAIN text down to the columns that they stand for, so that an
 * operator reads the same however they are numbered. Where the text does not say how wide a row is,
 * a number stays a number.
 */
final class References {
  /** Stand around the name of a column. */
  static final String OPEN = "\u2039";

  static final String CLOSE = "\u203a";

  private static final Pattern COLUMN = Pattern.compile(OPEN + "[^" + CLOSE + "]*+" + CLOSE);
  private static final Pattern OPERATOR = Pattern.compile("(?s)(\\w+)\\((\\S[^=]*=\\[.*)\\)");
  private static final Pattern REFERENCE =
      Pattern.compile(
          "'[^']*+'|(?<![\\w$])\\$(t|cor)?(\\d{1,6})\\b|\\{(\\d{1,6}(?:, \\d{1,6})*+)}");
  private static final Pattern RANGE =
      Pattern.compile("(expr|proj)#(\\d{1,5})(?:\\.\\.(\\d{1,5}))?");
  private static final Pattern NUMBERED_NAME = Pattern.compile(".*[$#].*");
  private static final int MAX_INLINED = 2_000;

  private final IdentityHashMap<PlanNode, String> texts = new IdentityHashMap<>();
  private final Multiset<String> leaves = HashMultiset.create();
  private final List<String> variables = new ArrayList<>();

  /**
   * The columns of an operator.
   *
   * @param source its first table, which tells the columns of two copies of a sub-plan apart
   * @param width negative if unknown
   */
  private record Row(String source, int width, IntFunction<String> names) {
    static Row of(String source, List<String> names) {
      return new Row(
          source,
          names.size(),
          i -> i < names.size() ? names.get(i) : column(source, i - names.size()));
    }

    static Row unknown(String source) {
      return new Row(source, -1, i -> column(source, i));
    }

    Row then(Row right) {
      return width < 0
          ? unknown(source)
          : new Row(
              source,
              right.width < 0 ? -1 : width + right.width,
              i -> i < width ? names.apply(i) : right.names.apply(i - width));
    }
  }

  private References() {}

  /** Returns the text of each operator, with names for numbers. */
  static Map<PlanNode, String> follow(PlanNode plan) {
    References references = new References();
    references.visit(plan);
    return references.texts;
  }

  private static String column(String source, Object name) {
    return OPEN + source + "." + name.toString().replace(OPEN, "").replace(CLOSE, "") + CLOSE;
  }

  private Row visit(PlanNode node) {
    List<Row> inputs = node.inputs().stream().map(this::visit).toList();
    String text = String.join("\n", node.lines());
    texts.put(node, text);
    Matcher operator = OPERATOR.matcher(text);
    if (inputs.isEmpty() || !operator.matches()) {
      String leaf = text.replaceAll("(?s)^.*?table=\\[+|].*", "");
      return inputs.isEmpty() ? Row.unknown(leaf + "/" + leaves.add(leaf, 1)) : inputs.get(0);
    }
    boolean pairs = inputs.size() == 2 && node.operator().matches(".*(Join|Correlate)");
    Row input = pairs ? inputs.get(0).then(inputs.get(1)) : inputs.get(0);
    boolean makesColumns = node.operator().matches(".*(Project|Calc|Aggregate)");
    List<String> terms = new ArrayList<>();
    List<String> columns = new ArrayList<>();
    Multiset<String> outlines = HashMultiset.create();
    Map<Integer, String> locals = new HashMap<>();
    for (String term : terms(operator.group(2))) {
      String name = term.substring(0, Math.max(0, term.indexOf("=[")));
      String value =
          resolve(term.substring(name.length()).replaceAll("(?s)^=\\[|]$", ""), input, locals);
      Matcher range = RANGE.matcher(name);
      if (range.matches()) {
        int first = Integer.parseInt(range.group(2));
        for (int i = first;
            i <= (range.group(3) == null ? first : Integer.parseInt(range.group(3)));
            i++) {
          if (range.group(1).equals("proj")) {
            columns.add(locals.getOrDefault(i, input.names.apply(i)));
            terms.add(Util.last(columns));
          } else if (!value.equals("{inputs}")) {
            locals.put(i, value.length() > MAX_INLINED ? "#" + value.hashCode() : value);
          }
        }
        continue;
      }
      boolean isColumn = makesColumns && !name.matches("\\$condition|groups?|variablesSet");
      boolean isCopy = COLUMN.matcher(value).matches();
      boolean isUnnamed = isColumn && (isCopy || NUMBERED_NAME.matcher(name).matches());
      terms.add(
          isUnnamed ? value : isColumn ? value + " \"" + name + "\"" : name + "=[" + value + "]");
      if (isColumn) {
        String outline = outline(value);
        columns.add(isCopy ? value : column(input.source, outline + outlines.add(outline, 1)));
      } else if (makesColumns && name.equals("group")) {
        COLUMN.matcher(value).results().forEach(key -> columns.add(key.group()));
      }
    }
    texts.put(node, operator.group(1) + "(" + String.join(", ", terms) + ")");
    if (makesColumns) {
      return Row.of(input.source, columns);
    }
    return pairs && !text.matches("(?s).*joinType=\\[(semi|anti)].*")
        ? input
        : pairs
                || node.operator()
                    .matches(".*(Filter|Sort|Limit|Exchange|Union|Intersect|Minus|Interpreter)")
            ? inputs.get(0)
            : node.operator().endsWith("Window")
                ? input.then(Row.unknown(input.source + " window"))
                : Row.unknown(input.source + " " + node.operator());
  }

  /**
   * A computed column is known by the columns that it reads, so a change to it is shown just once.
   */
  private static String outline(String value) {
    return Integer.toHexString(
            COLUMN
                .matcher(value)
                .results()
                .map(MatchResult::group)
                .distinct()
                .sorted()
                .toList()
                .hashCode())
        + "/";
  }

  private String resolve(String value, Row input, Map<Integer, String> locals) {
    return REFERENCE
        .matcher(value)
        .replaceAll(
            found -> {
              String text = found.group();
              if (found.group(3) != null) {
                text =
                    Stream.of(found.group(3).split(", "))
                        .map(key -> input.names.apply(Integer.parseInt(key)))
                        .collect(joining(", ", "{", "}"));
              } else if ("cor".equals(found.group(1))) {
                if (!variables.contains(text)) {
                  variables.add(text);
                }
                text = "$cor" + variables.indexOf(text);
              } else if (found.group(2) != null) {
                int number = Integer.parseInt(found.group(2));
                text = locals.getOrDefault(number, input.names.apply(number));
              }
              return Matcher.quoteReplacement(text);
            });
  }

  /** Splits at each comma that is outside all brackets and quotes. */
  private static List<String> terms(String text) {
    List<String> terms = new ArrayList<>();
    int depth = 0;
    int start = 0;
    boolean isQuoted = false;
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      isQuoted ^= c == '\'';
      depth += isQuoted ? 0 : c == '[' || c == '(' ? 1 : c == ']' || c == ')' ? -1 : 0;
      if (c == ',' && depth == 0 && !isQuoted) {
        terms.add(text.substring(start, i).strip());
        start = i + 1;
      }
    }
    terms.add(text.substring(start).strip());
    return terms;
  }
}
