package dev.whittle.rules.nested;

import static java.util.stream.Collectors.joining;

import dev.whittle.rex.path.FieldPath;
import dev.whittle.rex.path.PathSet;
import dev.whittle.rules.decision.Decisions;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.jspecify.annotations.Nullable;

/** Decides, for one match of a rule, which structs are taken apart, and says so in words. */
final class Splitter {
  private final RelOptRule rule;
  private final RelNode operator;
  private final KeepWhole keepWhole;
  private final List<Supplier<String>> savings = new ArrayList<>();

  Splitter(RelOptRule rule, RelNode operator, KeepWhole keepWhole) {
    this.rule = rule;
    this.operator = operator;
    this.keepWhole = keepWhole;
  }

  /**
   * Returns what a row must keep in order to give {@code demand}, or null if that is every struct
   * in it, whole.
   *
   * @param obstacle says why a column cannot be taken apart, or gives null if it can
   */
  @Nullable PathSet split(RelDataType row, PathSet demand, IntFunction<@Nullable String> obstacle) {
    PathSet kept = demand;
    int before = savings.size();
    for (RelDataTypeField field : row.getFieldList()) {
      if (!field.getType().isStruct()) {
        continue;
      }
      int column = field.getIndex();
      String ours = demand.hasWhole(column) ? "is used whole" : obstacle.apply(column);
      String reason = ours != null ? ours : keepWhole.reason(operator, field.getType());
      if (reason == null) {
        savings.add(() -> saving(row, field, demand.in(column)));
      } else {
        decline(() -> field.getName() + " " + reason);
        kept = kept.plusWhole(column);
      }
    }
    return savings.size() > before ? kept : null;
  }

  boolean hasSplit() {
    return !savings.isEmpty();
  }

  void decline(Supplier<String> reason) {
    Decisions.declined(rule, operator, reason);
  }

  void reportSavings() {
    Decisions.fired(
        rule, operator, () -> savings.stream().map(Supplier::get).collect(joining("; ")));
  }

  private static String saving(RelDataType row, RelDataTypeField struct, List<FieldPath> leaves) {
    if (leaves.isEmpty()) {
      return "drops " + struct.getName() + ", which is not read";
    }
    return leaves.stream()
        .map(leaf -> String.join(".", leaf.names(row)))
        .collect(joining(", ", "carries ", " in place of " + struct.getName()));
  }
}
