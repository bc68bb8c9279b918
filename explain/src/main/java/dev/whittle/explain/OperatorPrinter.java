package dev.whittle.explain;

import static java.util.stream.Collectors.joining;

import dev.whittle.explain.Terms.Term;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.calcite.linq4j.Ord;
import org.apache.calcite.rel.RelCollation;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.Calc;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Match;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.SetOp;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.core.Values;
import org.apache.calcite.rel.core.Window;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLocalRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexProgram;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/**
 * Prints one operator. Calcite's core operators read like SQL; any other prints the terms that it
 * gives to EXPLAIN, with names for the column numbers.
 */
final class OperatorPrinter {
  /** Prefixes that say how an operator runs in this JVM, not what it does. */
  private static final Pattern CONVENTION =
      Pattern.compile("^(Logical|Enumerable|Bindable|Compiled|Marked|Pending)+(?=\\p{Lu})");

  /** How Flink and Whittle add to a table's name what has been pushed into it. */
  private static final Pattern PUSHED_DOWN = Pattern.compile("(\\w+)=\\[(.*)]", Pattern.DOTALL);

  private static final Pattern PRINTED_TERM =
      Pattern.compile(
          "groups?|(field|agg|window)#\\d+|(sort|dir)\\d+|offset|fetch|constants|tuples|all|variablesSet");

  private final RelNode rel;
  private final String operator;
  private final List<Term> terms;
  private final Columns columns;
  private final ExpressionPrinter expressions;
  private final Layout layout;
  private final Qualifiers qualifiers;

  private OperatorPrinter(RelNode rel, Qualifiers qualifiers) {
    this.rel = rel;
    this.qualifiers = qualifiers;
    this.operator = nameOf(rel);
    this.terms = Terms.of(rel::explain);
    this.columns = Columns.readBy(rel).qualified(qualifiers.read());
    this.expressions =
        new ExpressionPrinter(
            columns, rel instanceof Calc calc ? calc.getProgram().getExprList() : List.of());
    this.layout = new Layout(operator);
  }

  static String nameOf(RelNode rel) {
    return nameOf(rel.getRelTypeName());
  }

  static String nameOf(String className) {
    return CONVENTION.matcher(className).replaceFirst("").replace("TableScan", "Scan");
  }

  static PlanNode print(RelNode rel, Qualifiers qualifiers) {
    // Inside a planner, an input is a HepRelVertex or a RelSubset that stands for the operator.
    OperatorPrinter printer = new OperatorPrinter(rel.stripped(), qualifiers);
    printer.describe();
    List<PlanNode> inputs = new ArrayList<>();
    printer
        .rel
        .getInputs()
        .forEach(input -> inputs.add(print(input, qualifiers.input(inputs.size()))));
    inputs.addAll(printer.expressions.subQueries());
    return new PlanNode(
        printer.operator,
        printer.layout.lines(printer.expressions.definitions()),
        inputs,
        Details.of(printer.rel, printer.unprinted()));
  }

  /** Returns the terms that a subclass has added to an operator that prints like SQL. */
  private List<Term> unprinted() {
    if (Stream.of(
            Project.class, Aggregate.class, Sort.class, Window.class, Values.class, SetOp.class)
        .noneMatch(kind -> kind.isInstance(rel))) {
      return List.of();
    }
    Set<String> columnNames = new HashSet<>(rel.getRowType().getFieldNames());
    return terms.stream()
        .filter(
            term ->
                !PRINTED_TERM.matcher(term.name()).matches()
                    && !(columnNames.contains(term.name())
                        && (term.value() instanceof RexNode
                            || term.value() instanceof AggregateCall)))
        .toList();
  }

  /** Returns a table's name, without what has been pushed into it. */
  static List<String> path(TableScan scan) {
    List<String> name = scan.getTable().getQualifiedName();
    return Stream.concat(
            Stream.of(name.get(0)),
            name.stream().skip(1).filter(part -> !PUSHED_DOWN.matcher(part).matches()))
        .toList();
  }

  private void describe() {
    if (rel instanceof Calc calc) {
      calc(calc.getProgram());
      return;
    }
    terms.forEach(term -> noteUses(term.value()));
    if (rel instanceof Project project) {
      layout.add("", assignments(expressions.print(project.getProjects()), 0));
    } else if (rel instanceof Filter filter) {
      layout.add("", expressions.print(filter.getCondition()));
      termsOtherThan("condition");
    } else if (rel instanceof Join join) {
      layout.qualify(join.getJoinType().name().toLowerCase(Locale.ROOT));
      layout.add("on", expressions.print(join.getCondition()));
      termsOtherThan("condition", "joinType");
    } else if (rel instanceof TableScan scan) {
      scan(scan);
    } else if (rel instanceof Aggregate aggregate) {
      aggregate(aggregate);
    } else if (rel instanceof Sort sort) {
      sort(sort);
    } else if (rel instanceof Window window) {
      window(window);
    } else if (rel instanceof Match match) {
      MatchPrinter.describe(match, terms, columns, expressions, layout);
    } else if (rel instanceof Values values) {
      layout.add("", values.getTuples().stream().map(this::value).toList());
      layout.add("as", rel.getRowType().getFieldNames().stream().map(Columns::quote).toList());
    } else if (rel instanceof SetOp setOp) {
      layout.qualify(setOp.all ? "all" : "distinct");
    } else {
      termsOtherThan();
    }
  }

  private void scan(TableScan scan) {
    List<String> path = new ArrayList<>();
    for (String part : scan.getTable().getQualifiedName()) {
      Matcher pushed = PUSHED_DOWN.matcher(part);
      if (!path.isEmpty() && pushed.matches()) {
        layout.add(pushed.group(1) + ":", pushed.group(2).isEmpty() ? "()" : pushed.group(2));
      } else {
        path.add(Columns.quote(part));
      }
    }
    layout.qualify(String.join(".", path));
    String alias = qualifiers.alias();
    if (alias != null) {
      layout.qualify("as " + alias);
    }
    termsOtherThan("table");
  }

  private void calc(RexProgram program) {
    List<Term> own = Terms.of(program::explainCalc);
    int start = Collections.indexOfSubList(terms, own);
    if (start >= 0) {
      terms.subList(start, start + own.size()).clear();
    }
    List<RexNode> defined = new ArrayList<>();
    List<Term> others = new ArrayList<>();
    for (Term term : terms) {
      if (term.value() instanceof List<?> list
          && list.stream().allMatch(RexLocalRef.class::isInstance)) {
        for (Object ref : list) {
          expressions.define(term.name(), (RexNode) ref);
          defined.add((RexNode) ref);
        }
      } else {
        others.add(term);
      }
    }
    RexNode condition = program.getCondition();
    noteUses(condition);
    noteUses(program.getProjectList());
    // The condition runs first, so its definitions are numbered first.
    List<String> where = condition == null ? List.of() : List.of(expressions.print(condition));
    layout.add("", assignments(expressions.print(program.getProjectList()), 0));
    layout.add("where", where);
    // A definition that nothing uses still shows.
    defined.forEach(expressions::print);
    others.forEach(this::term);
  }

  private void aggregate(Aggregate aggregate) {
    List<String> calls = aggregate.getAggCallList().stream().map(expressions::print).toList();
    layout.add("", assignments(calls, aggregate.getGroupCount()));
    layout.add("by", columns.names(aggregate.getGroupSet()));
    if (aggregate.getGroupType() != Aggregate.Group.SIMPLE) {
      layout.add("sets", aggregate.getGroupSets().stream().map(columns::tuple).toList());
    }
  }

  private void sort(Sort sort) {
    layout.add("by", columns.sortKeys(sort.getCollation()));
    if (sort.offset != null) {
      layout.add("offset", expressions.print(sort.offset));
    }
    if (sort.fetch != null) {
      layout.add("fetch", expressions.print(sort.fetch));
    }
  }

  private void window(Window window) {
    int inputCount = window.getInput().getRowType().getFieldCount();
    List<String> calls = new ArrayList<>();
    for (Window.Group group : window.groups) {
      String frame =
          SqlNotation.window(
              columns.names(group.keys),
              columns.sortKeys(group.orderKeys),
              group.isRows,
              group.lowerBound,
              group.upperBound);
      for (Window.RexWinAggCall call : group.aggCalls) {
        List<String> arguments = new ArrayList<>();
        for (RexNode operand : call.getOperands()) {
          // A Window numbers its constants after the columns of its input.
          arguments.add(
              expressions.print(
                  operand instanceof RexInputRef ref && ref.getIndex() >= inputCount
                      ? window.constants.get(ref.getIndex() - inputCount)
                      : operand));
        }
        String name = call.getOperator().getName();
        calls.add(
            ExpressionPrinter.aggregate(name, call.distinct, arguments, call.ignoreNulls)
                + " OVER "
                + frame);
      }
    }
    layout.add("", assignments(calls, inputCount));
  }

  /** Names {@code values} after the output columns from {@code first} on. */
  private List<String> assignments(List<String> values, int first) {
    List<String> names = rel.getRowType().getFieldNames();
    List<String> assignments = new ArrayList<>();
    for (Ord<String> value : Ord.zip(values)) {
      String name = Columns.quote(names.get(first + value.i));
      assignments.add(
          name.equals(value.e) || columns.isSame(name, value.e)
              ? value.e
              : name + " := " + value.e);
    }
    return assignments;
  }

  private void termsOtherThan(String... printed) {
    Set<String> names = Set.of(printed);
    terms.stream().filter(term -> !names.contains(term.name())).forEach(this::term);
  }

  private void term(Term term) {
    if (!(term.value() instanceof Collection<?> items)) {
      layout.add(term.name() + ":", value(term.value()));
    } else if (!items.isEmpty() && items.stream().allMatch(Collection.class::isInstance)) {
      layout.stack();
      for (Ord<?> row : Ord.zip(new ArrayList<>(items))) {
        if (!((Collection<?>) row.e).isEmpty()) {
          layout.add(term.name() + "[" + row.i + "]:", value(row.e));
        }
      }
    } else {
      layout.add(term.name() + ":", items.stream().map(this::value).toList());
    }
  }

  private String value(@Nullable Object value) {
    if (value instanceof RexNode expression) {
      return expressions.print(expression);
    }
    if (value instanceof AggregateCall call) {
      return expressions.print(call);
    }
    if (value instanceof ImmutableBitSet bits) {
      return columns.tuple(bits);
    }
    if (value instanceof RelCollation collation) {
      return value(columns.sortKeys(collation));
    }
    if (value instanceof Collection<?> items) {
      return items.stream().map(this::value).collect(joining(", ", "(", ")"));
    }
    return String.valueOf(value);
  }

  private void noteUses(@Nullable Object value) {
    if (value instanceof RexNode expression) {
      expressions.use(expression);
    } else if (value instanceof Collection<?> items) {
      items.forEach(this::noteUses);
    }
  }
}
