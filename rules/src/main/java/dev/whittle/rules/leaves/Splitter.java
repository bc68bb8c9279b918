package dev.whittle.rules.leaves;

import static java.util.stream.Collectors.joining;

import dev.whittle.rex.path.FieldPath;
import dev.whittle.rex.path.PathSet;
import dev.whittle.rules.decision.Decisions;
import dev.whittle.rules.host.HostOperators;
import dev.whittle.rules.host.Operators;
import dev.whittle.rules.host.Traits;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;

/** Decides, for one match of a rule, which values are taken apart, and says so in words. */
@API(status = API.Status.INTERNAL)
public final class Splitter {
  private final RelOptRule rule;
  private final RelNode operator;
  private final HostOperators host;
  private final Leaves leaves;
  private final List<Supplier<String>> savings = new ArrayList<>();

  public Splitter(RelOptRule rule, RelNode operator, HostOperators host, Operators operators) {
    this.leaves = new Leaves(operators);
    this.rule = rule;
    this.operator = operator;
    this.host = host;
  }

  /**
   * Returns what a row must keep in order to give {@code demand}, or null if that is every nested
   * value in it, whole.
   *
   * @param obstacle says why a column cannot be taken apart, or gives null if it can
   */
  public @Nullable PathSet split(
      RelDataType row, PathSet demand, IntFunction<@Nullable String> obstacle) {
    PathSet kept = demand;
    int before = savings.size();
    for (RelDataTypeField field : row.getFieldList()) {
      if (!FieldPath.isNested(field.getType())) {
        continue;
      }
      int column = field.getIndex();
      String ours = demand.hasWhole(column) ? "is used whole" : obstacle.apply(column);
      String reason = ours != null ? ours : host.needsWhole(operator, field.getType());
      if (reason == null) {
        save(row, FieldPath.whole(column), demand.in(column));
      } else {
        decline(() -> field.getName() + " " + reason);
        kept = kept.plusWhole(column);
      }
    }
    return savings.size() > before ? kept : null;
  }

  /** Puts a Project of leaves above {@code input}, if any of its values can be taken apart. */
  public Narrowed split(RelNode input, PathSet demand, IntFunction<@Nullable String> obstacle) {
    PathSet kept =
        split(
            input.getRowType(),
            withTraitKeys(demand, input),
            column -> {
              String reason = obstacle.apply(column);
              return reason != null ? reason : Origins.obstacle(input, column);
            });
    return kept == null ? Narrowed.unchanged(input) : leaves.take(input, kept);
  }

  public Leaves leaves() {
    return leaves;
  }

  /** Notes that {@code leaves} travel in place of {@code value}. */
  public void save(RelDataType row, FieldPath value, List<FieldPath> leaves) {
    savings.add(() -> saving(row, value.describe(row), leaves));
  }

  public boolean hasSplit() {
    return !savings.isEmpty();
  }

  public void decline(Supplier<String> reason) {
    Decisions.declined(rule, operator, reason);
  }

  public void reportSavings() {
    Decisions.fired(
        rule, operator, () -> savings.stream().map(Supplier::get).collect(joining("; ")));
  }

  private static String saving(RelDataType row, String value, List<FieldPath> leaves) {
    if (leaves.isEmpty()) {
      return "drops " + value + ", which is not read";
    }
    return leaves.stream()
        .map(leaf -> leaf.describe(row))
        .collect(joining(", ", "carries ", " in place of " + value));
  }

  /** An operator above may rely on the order or the distribution of a physical one. */
  public static PathSet withTraitKeys(PathSet demand, RelNode rel) {
    return demand.union(PathSet.of(Traits.keys(rel).stream().map(FieldPath::whole).toList()));
  }
}
