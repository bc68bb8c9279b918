package dev.whittle.explain;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Sets;
import dev.whittle.explain.Terms.Term;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.calcite.plan.RelTrait;
import org.apache.calcite.rel.RelCollation;
import org.apache.calcite.rel.RelCollationTraitDef;
import org.apache.calcite.rel.RelDistribution;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.hint.Hintable;
import org.apache.calcite.rel.hint.RelHint;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexFieldAccess;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/** What the text of an operator leaves out, so that a diff can show it where two plans differ. */
final class Details {
  /** Starts the name of a detail that only one plan has if it has no such column or expression. */
  private static final String TYPE_OF = "type of ";

  private static final String RESULT_OF = "result of ";

  private final Map<String, String> details = new LinkedHashMap<>();
  private final Set<RexNode> seen = Sets.newIdentityHashSet();

  private Details() {}

  /** Takes the terms of an operator that its text does not show. */
  static Map<String, String> of(RelNode rel, List<Term> unprinted) {
    Details all = new Details();
    all.put("class", rel.getRelTypeName());
    all.put("traits", traits(rel));
    if (rel instanceof Hintable hintable) {
      all.put("hints", hintable.getHints().stream().map(Details::hint).collect(joining(", ")));
    }
    Set<String> handedOn =
        rel.getInputs().stream()
            .flatMap(input -> input.getRowType().getFieldList().stream())
            .map(Details::nameAndType)
            .collect(Collectors.toSet());
    for (RelDataTypeField field : rel.getRowType().getFieldList()) {
      if (!handedOn.contains(nameAndType(field))) {
        all.put(TYPE_OF + Columns.quote(field.getName()), field.getType().getFullTypeString());
      }
    }
    unprinted.forEach(term -> all.put(term.name(), String.valueOf(term.value())));
    Terms.of(rel::explain).forEach(term -> all.addTypes(term.value()));
    return all.details;
  }

  /** Returns a line for each detail that {@code node} has with another value than {@code other}. */
  static List<String> differing(PlanNode node, PlanNode other) {
    boolean sameText = node.lines().equals(other.lines());
    List<String> lines = new ArrayList<>();
    node.details()
        .forEach(
            (name, value) -> {
              String others = other.details().get(name);
              // Where the text has changed, the lists of its literals and calls do not line up.
              boolean isComparable =
                  name.startsWith(RESULT_OF)
                      ? sameText
                      : !name.startsWith(TYPE_OF) || others != null || sameText;
              if (isComparable && !value.equals(others)) {
                lines.add(Layout.MARGIN + name + ": " + value);
              }
            });
    return lines;
  }

  private void put(String name, String value) {
    if (!value.isEmpty()) {
      details.merge(
          Layout.escapeControls(name.replace(": ", ":")),
          Layout.escapeControls(value),
          (first, next) -> first + ", " + next);
    }
  }

  private static String nameAndType(RelDataTypeField field) {
    return field.getName() + " " + field.getType().getFullTypeString();
  }

  private static String hint(RelHint hint) {
    Object options = hint.kvOptions.isEmpty() ? hint.listOptions : hint.kvOptions;
    return hint.hintName + (hint.kvOptions.isEmpty() && hint.listOptions.isEmpty() ? "" : options);
  }

  /** Leaves out each trait that is the default, and names the columns of the others. */
  private static String traits(RelNode rel) {
    Columns columns = Columns.givenBy(rel);
    List<String> words = new ArrayList<>();
    for (RelTrait trait : traitsOf(rel)) {
      if (trait instanceof RelCollation order && !order.getKeys().isEmpty()) {
        words.add("sorted by " + String.join(", ", columns.sortKeys(order)));
      } else if (trait instanceof RelDistribution distribution
          && !distribution.getKeys().isEmpty()) {
        words.add(distribution.getType().shortName + " " + columns.tuple(distribution.getKeys()));
      } else if (!trait.equals(trait.getTraitDef().getDefault())) {
        words.add(trait.toString());
      }
    }
    return String.join("; ", words);
  }

  /** Only an order can be one of several, and a trait set cannot be walked while it has several. */
  private static List<RelTrait> traitsOf(RelNode rel) {
    List<RelTrait> traits =
        new ArrayList<>(
            rel.getTraitSet().simplify().stream()
                .filter(trait -> !(trait instanceof RelCollation))
                .toList());
    traits.addAll(
        Objects.requireNonNullElse(
            rel.getTraitSet().getTraits(RelCollationTraitDef.INSTANCE), List.of()));
    return traits;
  }

  private void addTypes(@Nullable Object value) {
    if (value instanceof Collection<?> items) {
      items.forEach(this::addTypes);
    } else if (value instanceof RexNode node && (node instanceof RexLiteral || seen.add(node))) {
      if (node instanceof RexLiteral literal) {
        put(RESULT_OF + SqlNotation.literal(literal), literal.getType().getFullTypeString());
      } else if (node instanceof RexFieldAccess access) {
        addTypes(access.getReferenceExpr());
      } else if (node instanceof RexCall call) {
        addTypes(call.getOperands());
        put(
            RESULT_OF + call.getOperator().getName(),
            SqlTypeUtil.isBoolean(call.getType()) && call.isA(SqlKind.COMPARISON)
                ? ""
                : call.getType().getFullTypeString());
      }
    }
  }
}
