package dev.whittle.rex;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.LinkedHashMultiset;
import com.google.common.collect.Multiset;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.calcite.rex.RexCall;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;

/** Says, for each repeated call of one operator, whether its uses share one evaluation. */
@API(status = API.Status.INTERNAL)
public final class Verdict {
  /** What becomes of a repeated call. */
  public enum Reuse {
    /** Shared; some use always runs. */
    EAGER,
    /** Shared; every use is guarded, so the first that runs computes it. */
    LAZY,
    /** Computed at each use, which costs less than keeping it. */
    TOO_CHEAP,
    /** Computed at each use, because it holds a dynamic function. */
    DYNAMIC,
    /** Not shared, because its value is an object that another call may change. */
    MUTABLE,
    /** One non-deterministic call that the plan names twice. It runs once, as written. */
    ONE_CALL_SITE;

    public boolean isShared() {
      return this == EAGER || this == LAZY;
    }
  }

  /** For how long a value is to be kept beyond the operator that computes it. */
  public enum Lifetime {
    /** One at a time, for several rows or operators. */
    PASSING,
    /** One for each row of an operator that holds its rows, such as a join or a sort. */
    HELD
  }

  private final ImmutableMap<Expr, Reuse> repeated;
  private final ImmutableList<Expr> nodes;
  private final Set<Expr> unsafe;
  private final ReusePolicy policy;

  private Verdict(List<Expr> roots, Set<Expr> eager, ReusePolicy policy) {
    nodes = ImmutableList.copyOf(Expr.postOrder(roots));
    unsafe = policy.mutation().unsafeAmong(nodes);
    this.policy = policy;
    Multiset<Expr> uses = LinkedHashMultiset.create(roots);
    for (Expr node : nodes.reverse()) {
      // What cannot be kept runs at each use, and its operands with it.
      int runs = uses.count(node) > 1 && !canKeep(node) ? 2 : 1;
      node.operands().forEach(operand -> uses.add(operand, runs));
    }

    // Operands come first, so that a call above a shared one is priced without it.
    Map<Expr, Reuse> decided = new LinkedHashMap<>();
    Set<Expr> shared = new HashSet<>();
    for (Expr node : nodes) {
      if (uses.count(node) < 2
          || !node.isComputed()
          || !(policy.canKeep(node) || policy.isBorrowed(node))) {
        continue;
      }
      Reuse reuse =
          switch (node.stability()) {
            case VOLATILE -> Reuse.ONE_CALL_SITE;
            case DYNAMIC -> Reuse.DYNAMIC;
            case STABLE, PER_ROW -> {
              if (!policy.isCostly(node, shared::contains)) {
                yield Reuse.TOO_CHEAP;
              }
              if (!canKeep(node)) {
                yield Reuse.MUTABLE;
              }
              shared.add(node);
              yield eager.contains(node) ? Reuse.EAGER : Reuse.LAZY;
            }
          };
      decided.put(node, reuse);
    }
    repeated = ImmutableMap.copyOf(decided);
  }

  /** Judges expressions of which {@code always} run for every row, and {@code guarded} may not. */
  public static Verdict of(List<Expr> always, List<Expr> guarded, ReusePolicy policy) {
    List<Expr> roots = new ArrayList<>(always);
    roots.addAll(guarded);
    return new Verdict(roots, policy.alwaysRun(always), policy);
  }

  /** Judges a Calc. Its projections run only for the rows that its condition passes. */
  public static Verdict ofCalc(@Nullable Expr condition, List<Expr> projects, ReusePolicy policy) {
    List<Expr> first = condition == null ? List.of() : List.of(condition);
    Set<Expr> eager = new HashSet<>(policy.alwaysRun(projects));
    eager.removeAll(Expr.postOrder(first));
    eager.addAll(policy.alwaysRun(first));
    List<Expr> roots = new ArrayList<>(first);
    roots.addAll(projects);
    return new Verdict(roots, eager, policy);
  }

  /** Returns whether a node is a costly call on a row, whose value may be kept for so long. */
  public static boolean isWorthKeeping(Expr node, Lifetime lifetime, ReusePolicy policy) {
    return node.template() instanceof RexCall
        && !node.isConstant()
        && policy.isCostly(node, leaf -> false)
        && obstacleToKeeping(node, lifetime, policy) == null;
  }

  /** Says in words why a value may not be kept for so long. Returns null if it may. */
  public static @Nullable String obstacleToKeeping(
      Expr value, Lifetime lifetime, ReusePolicy policy) {
    if (!value.isStable()) {
      return "is not deterministic";
    }
    if (Mutation.isMutable(value.type()) || policy.isBorrowed(value)) {
      return "gives an object that may change";
    }
    if (!policy.canKeep(value)) {
      return "cannot be a column in this engine";
    }
    return lifetime == Lifetime.HELD && !policy.canHold(value.type())
        ? "may be large, and a join or a sort would hold it"
        : null;
  }

  /** Returns the calls that are eager or lazy, operands first. */
  public List<Expr> shared() {
    return repeated.keySet().stream().filter(this::isShared).toList();
  }

  /** Returns whether one value of {@code expr} may serve several uses in this operator. */
  public boolean canKeep(Expr expr) {
    return policy.canKeep(expr) && !unsafe.contains(expr);
  }

  public boolean isShared(Expr expr) {
    Reuse reuse = repeated.get(expr);
    return reuse != null && reuse.isShared();
  }

  /** Returns whether the expressions can be written as trees: nothing needs a name. */
  public boolean isTree() {
    return repeated.values().stream().noneMatch(r -> r.isShared() || r == Reuse.ONE_CALL_SITE);
  }

  /** Returns the repeated calls with one outcome, operands first. */
  public List<Expr> with(Reuse reuse) {
    return repeated.keySet().stream().filter(expr -> repeated.get(expr) == reuse).toList();
  }

  /** Says in words what is shared. */
  public String savings(List<String> columnNames) {
    List<String> savings = new ArrayList<>();
    for (Expr expr : shared()) {
      boolean eager = repeated.get(expr) == Reuse.EAGER;
      savings.add(
          "`%s` runs %s"
              .formatted(
                  expr.describe(columnNames),
                  eager ? "once a row" : "at most once a row, when first needed"));
    }
    return String.join("; ", savings);
  }

  /** Says in words why calls that look repeated are not shared, one sentence for each. */
  public List<String> refusals(List<String> columnNames) {
    Multiset<String> unstable = LinkedHashMultiset.create();
    for (Expr node : nodes) {
      if (node.template() instanceof RexCall call) {
        Stability own = Stability.of(call.getOperator());
        if (own != Stability.STABLE) {
          String why = own == Stability.VOLATILE ? "is not deterministic" : "is dynamic";
          unstable.add(refusal(node, columnNames, why), repeated.containsKey(node) ? 2 : 1);
        }
      }
    }
    List<String> refusals = new ArrayList<>();
    unstable.elementSet().stream().filter(text -> unstable.count(text) > 1).forEach(refusals::add);
    with(Reuse.MUTABLE)
        .forEach(e -> refusals.add(refusal(e, columnNames, "gives an object that may change")));
    // Beside a saving, the arithmetic around it is no news.
    if (shared().isEmpty()) {
      with(Reuse.TOO_CHEAP).forEach(e -> refusals.add(refusal(e, columnNames, "is too cheap")));
    }
    return refusals;
  }

  private static String refusal(Expr expr, List<String> columnNames, String why) {
    return "not shared: `" + expr.describe(columnNames) + "` " + why;
  }
}
