package dev.whittle.rules.reuse;

import static java.util.Objects.requireNonNull;

import dev.whittle.rex.Expr;
import dev.whittle.rex.ExprGraph;
import dev.whittle.rex.Mutation;
import dev.whittle.rex.ReusePolicy;
import dev.whittle.rules.decision.Decisions;
import dev.whittle.rules.host.Operators;
import dev.whittle.rules.walk.Plans;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Correlate;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.jspecify.annotations.Nullable;

/**
 * Finds the places of one plan that do the same work, and has them read it from a {@link
 * SharedPlan}.
 */
final class RepeatedWork {
  private final RelOptRule rule;
  private final ReusePolicy policy;
  private final Convention convention;
  private final ExprGraph graph = new ExprGraph();
  private final Map<List<Object>, List<Work>> byOutline = new HashMap<>();
  private final IdentityHashMap<RelNode, Place> places = new IdentityHashMap<>();
  private int keys;

  /**
   * The rows of equal sub-plans, or a condition and costly columns that several layers compute over
   * equal inputs.
   */
  private static final class Work {
    final RelNode first;
    final Set<Expr> columns = new LinkedHashSet<>();
    final List<Expr> leaves = new ArrayList<>();
    int reads;
    @Nullable String key;
    boolean isDeclined;

    Work(RelNode first) {
      this.first = first;
    }
  }

  /**
   * One operator.
   *
   * @param whole all that it does, but for its cheap columns
   * @param start the calls that it runs on every row of its input; null if it is no layer, or there
   *     are none
   */
  private record Place(boolean isCostly, @Nullable Layer layer, Work whole, @Nullable Work start) {}

  RepeatedWork(RelOptRule rule, ReusePolicy policy, RelNode plan) {
    this.rule = rule;
    this.policy = policy;
    this.convention = requireNonNull(plan.getConvention());
    add(plan, 1);
  }

  /** Returns the work that gives just the rows of {@code rel}. */
  private Work add(RelNode rel, int reads) {
    List<Work> inputs = new ArrayList<>();
    rel.getInputs()
        .forEach(
            input ->
                inputs.add(add(input, rel instanceof Correlate && !inputs.isEmpty() ? 2 : reads)));
    boolean isCostly =
        Plans.calls(rel).stream().anyMatch(this::isCostly)
            || rel.getInputs().stream()
                .anyMatch(input -> requireNonNull(places.get(input)).isCostly);
    Work exact =
        find(
            List.of(rel.getClass(), RelOptUtil.getFieldTypeList(rel.getRowType()), inputs),
            rel,
            rel::deepEquals,
            reads);
    Layer layer =
        Layer.isLayer(rel) && isCostly ? Layer.read(graph, rel, leaves(inputs.get(0))) : null;
    if (layer == null || layer.isPinned()) {
      places.put(rel, new Place(isCostly, null, exact, null));
      return exact;
    }
    Set<Expr> computed =
        layer.projects().stream()
            .filter(column -> !column.cannotFail())
            .collect(Collectors.toSet());
    Work whole =
        find(
            List.of(inputs.get(0), Optional.ofNullable(layer.condition()), computed),
            rel,
            other -> true,
            reads);
    whole.columns.addAll(layer.projects());
    Set<Expr> first = firstCalls(layer);
    Work start =
        first.isEmpty() ? null : find(List.of(inputs.get(0), first), rel, other -> true, reads);
    if (start != null) {
      Expr.postOrder(layer.roots(), first::contains).stream()
          .filter(node -> first.contains(node) || node.template() instanceof RexInputRef)
          .forEach(start.columns::add);
    }
    places.put(rel, new Place(true, layer, whole, start));
    return exact;
  }

  private boolean isCostly(RexNode node) {
    return node instanceof RexCall call && policy.isCostly(call);
  }

  private Set<Expr> firstCalls(Layer layer) {
    Predicate<Expr> isCall = node -> isCostly(node.template()) && !node.isConstant();
    return policy
        .alwaysRun(
            layer.condition() == null ? layer.projects() : List.of(layer.condition()), isCall)
        .stream()
        .filter(isCall)
        .collect(Collectors.toSet());
  }

  private List<Expr> leaves(Work work) {
    if (work.leaves.isEmpty()) {
      work.leaves.addAll(graph.columns(work.first.getRowType()));
    }
    return work.leaves;
  }

  private Work find(List<Object> outline, RelNode rel, Predicate<RelNode> isEqual, int reads) {
    List<Work> alike = byOutline.computeIfAbsent(outline, key -> new ArrayList<>());
    Work found = alike.stream().filter(work -> isEqual.test(work.first)).findFirst().orElse(null);
    if (found == null) {
      found = new Work(rel);
      alike.add(found);
    }
    found.reads += reads;
    return found;
  }

  /** Takes the number of reads that a shared sub-plan above has turned into one. */
  RelNode share(RelNode rel, int readsAbove) {
    Place place = requireNonNull(places.get(rel));
    if (!place.isCostly || rel.getConvention() != convention || rel instanceof SharedPlan) {
      return rel;
    }
    Work work = place.whole.reads > readsAbove || place.start == null ? place.whole : place.start;
    if (work.reads <= readsAbove || !canShare(rel, work)) {
      return Plans.mapInputs(rel, input -> share(input, readsAbove));
    }
    if (work.key == null) {
      work.key = String.valueOf(++keys);
      Decisions.fired(rule, rel, () -> "runs once for all its uses");
    }
    String key = work.key;
    RelNode below = Plans.mapInputs(rel, input -> share(input, work.reads));
    List<Expr> all = List.copyOf(work.columns);
    Layer layer = place.layer;
    boolean isWhole = work.equals(place.whole);
    if (layer == null || (layer.projects().equals(all) && (isWhole || layer.condition() == null))) {
      return new SharedPlan(
          convention == Convention.NONE ? below.getTraitSet().simplify() : below.getTraitSet(),
          below,
          key);
    }
    RelTraitSet traits = rel.getCluster().traitSetOf(convention);

    RelNode shared =
        Layer.of(below.getInput(0), layer.inputs(), isWhole ? layer.condition() : null, all)
            .write(rel, traits, Operators.logical());
    return new Layer(
            new SharedPlan(traits, shared, key),
            all,
            isWhole ? null : layer.condition(),
            layer.projects(),
            rel.getRowType())
        .write(rel, rel.getTraitSet(), Operators.logical());
  }

  private boolean canShare(RelNode rel, Work work) {
    boolean isMutable =
        Stream.concat(
                RelOptUtil.getFieldTypeList(rel.getRowType()).stream(),
                work.columns.stream().map(Expr::type))
            .anyMatch(Mutation::isMutable);
    String obstacle =
        SubPlans.dependsOnPlace(rel)
            ? "depends on where it stands"
            : SubPlans.isNonDeterministic(rel) || SubPlans.makesValuePerRow(rel)
                ? "is not deterministic"
                : isMutable ? "gives objects that may change" : null;
    // What reads an outer row is read again by its nature, which is no news.
    if (obstacle != null && !work.isDeclined && RelOptUtil.getVariablesUsed(rel).isEmpty()) {
      work.isDeclined = true;
      Decisions.declined(rule, rel, () -> "computed at each use, as it " + obstacle);
    }
    return obstacle == null;
  }
}
