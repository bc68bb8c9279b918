package dev.whittle.rex;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexOver;
import org.apache.calcite.sql.SqlFunction;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;

/**
 * What a host knows of its operators: what they cost, which of them may skip operands, and which of
 * their values may be kept.
 *
 * <p>Costs count additions of two integers. A repeated expression is shared if its calls together
 * cost {@value #WORTH_SHARING} or more. Functions that Whittle does not know cost 100.
 */
public final class ReusePolicy {
  /** The least cost at which keeping a value beats computing it again. */
  public static final double WORTH_SHARING = 8;

  private static final Pattern NAMED_COST = Pattern.compile("([^=\\s]+)\\s*=\\s*(\\d{1,9})");

  private static final Set<String> LAZY_OPERATORS =
      Set.of("AND", "OR", "CASE", "IF", "COALESCE", "NVL", "NVL2", "IFNULL", "DECODE");

  /** Whittle's costs, with AND, OR, CASE, IF, COALESCE and their kin as the lazy operators. */
  public static final ReusePolicy DEFAULT =
      new ReusePolicy(
          Costs::of,
          operator -> LAZY_OPERATORS.contains(name(operator)) ? operator.getKind() : null,
          expr -> true,
          Mutation.CALCITE,
          Costs::isSmall,
          List.of(
              new JsonFamily(/* hasDecimals= */ false), new RegexFamily(/* takesGroup= */ false)),
          Map.of());

  /** No call is free, so that a large enough expression is always shared. */
  private static final double MIN_COST = 0.1;

  private final ToDoubleFunction<RexCall> costs;
  private final Function<SqlOperator, @Nullable SqlKind> controlFlow;
  private final Predicate<Expr> keepable;
  private final Mutation mutation;
  private final Predicate<RelDataType> holdable;
  private final List<CallFamily> families;
  private final Map<String, Double> named;

  private ReusePolicy(
      ToDoubleFunction<RexCall> costs,
      Function<SqlOperator, @Nullable SqlKind> controlFlow,
      Predicate<Expr> keepable,
      Mutation mutation,
      Predicate<RelDataType> holdable,
      List<CallFamily> families,
      Map<String, Double> named) {
    this.named = named;
    this.families = families;
    this.costs = costs;
    this.controlFlow = controlFlow;
    this.keepable = keepable;
    this.mutation = mutation;
    this.holdable = holdable;
  }

  /**
   * Returns a policy with other costs. The function prices one call without its operands, and
   * should look only at the operator and at types.
   */
  public ReusePolicy withCosts(ToDoubleFunction<RexCall> costs) {
    return new ReusePolicy(costs, controlFlow, keepable, mutation, holdable, families, named);
  }

  /**
   * Returns a policy with the costs of some functions, by their names in any case. To name a
   * function is also to say that it never fails. So a test of it may run before a costlier one, on
   * rows that the other would have dropped.
   */
  public ReusePolicy withFunctionCosts(Map<String, ? extends Number> byName) {
    Map<String, Double> all = new HashMap<>(named);
    byName.forEach((name, cost) -> all.put(name.toUpperCase(Locale.ROOT), cost.doubleValue()));
    return new ReusePolicy(
        costs, controlFlow, keepable, mutation, holdable, families, Map.copyOf(all));
  }

  /**
   * As {@link #withFunctionCosts(Map)}, for a text such as {@code classify=5000, lookup=200}.
   *
   * @throws IllegalArgumentException if it has another form
   */
  public ReusePolicy withFunctionCosts(String costs) {
    Map<String, Integer> byName = new HashMap<>();
    for (String entry : Splitter.on(',').trimResults().omitEmptyStrings().split(costs)) {
      Matcher cost = NAMED_COST.matcher(entry);
      if (!cost.matches()) {
        throw new IllegalArgumentException(
            "A function's cost must be like classify=500, not '" + entry + "'");
      }
      byName.put(cost.group(1), Integer.valueOf(cost.group(2)));
    }
    return withFunctionCosts(byName);
  }

  /** Returns a policy in which only the first operand of {@code operator} is sure to run. */
  public ReusePolicy withLazyOperator(SqlOperator operator) {
    String name = name(operator);
    return withControlFlow(
        other -> name(other).equals(name) ? other.getKind() : controlFlow.apply(other));
  }

  /**
   * Returns a policy with other lazy operators. The function gives the kind of Calcite's operator
   * that skips operands in the same way, or null for an operator that skips none.
   */
  @API(status = API.Status.INTERNAL)
  public ReusePolicy withControlFlow(Function<SqlOperator, @Nullable SqlKind> controlFlow) {
    return new ReusePolicy(costs, controlFlow, keepable, mutation, holdable, families, named);
  }

  /** Returns a policy for a host that cannot put every value in a column and read it back. */
  @API(status = API.Status.INTERNAL)
  public ReusePolicy withKeepable(Predicate<Expr> keepable) {
    return new ReusePolicy(costs, controlFlow, keepable, mutation, holdable, families, named);
  }

  /**
   * Returns a policy that trusts some user functions to leave their arguments as they are, and
   * never to change an object that they have returned. Their arrays, maps and structs are then
   * shared like numbers.
   */
  public ReusePolicy withPureFunctions(Predicate<SqlOperator> pure) {
    return withMutation(mutation.except(pure));
  }

  /** Returns a policy for a host whose values change in other ways than in Calcite. */
  @API(status = API.Status.INTERNAL)
  public ReusePolicy withMutation(Mutation mutation) {
    return new ReusePolicy(costs, controlFlow, keepable, mutation, holdable, families, named);
  }

  /**
   * Returns a policy with other types that a join or a sort may hold in order to save a call. By
   * default they are those of a fixed size, and text or binary declared as at most 256 long.
   */
  public ReusePolicy withHoldableTypes(Predicate<RelDataType> holdable) {
    return new ReusePolicy(costs, controlFlow, keepable, mutation, holdable, families, named);
  }

  /**
   * Returns a policy with one more family of functions whose calls share a step. JSON and regular
   * expressions are there by default.
   */
  public ReusePolicy withFamily(CallFamily family) {
    return withFamilies(ImmutableList.<CallFamily>builder().add(family).addAll(families).build());
  }

  /**
   * Returns a policy with just these families. A host whose JSON functions are not Calcite's gives
   * none.
   */
  public ReusePolicy withFamilies(List<CallFamily> families) {
    return new ReusePolicy(
        costs, controlFlow, keepable, mutation, holdable, List.copyOf(families), named);
  }

  List<CallFamily> families() {
    return families;
  }

  /** Returns the policy for an engine that cannot call Whittle's Java functions. */
  @API(status = API.Status.INTERNAL)
  public ReusePolicy withoutJavaFunctions() {
    return withFamilies(
        families.stream()
            .filter(family -> !(family instanceof JsonFamily || family instanceof RegexFamily))
            .toList());
  }

  /** Returns the policy for values that are kept in a column, and so may outlive their row. */
  @API(status = API.Status.INTERNAL)
  public ReusePolicy forColumns() {
    return withKeepable(keepable.and(expr -> !isBorrowed(expr)));
  }

  /** Returns whether {@code expr} may give an object that a later call overwrites. */
  @API(status = API.Status.INTERNAL)
  public boolean isBorrowed(Expr expr) {
    return mutation.isBorrowed(expr);
  }

  /** Returns whether the host could keep the value of {@code expr}. */
  @API(status = API.Status.INTERNAL)
  public boolean canKeep(Expr expr) {
    return keepable.test(expr);
  }

  /** Returns whether an operator that holds its rows may be given a further column of a type. */
  @API(status = API.Status.INTERNAL)
  public boolean canHold(RelDataType type) {
    return holdable.test(type);
  }

  Mutation mutation() {
    return mutation;
  }

  /** Returns the cost of one call, without its operands. */
  public double cost(RexCall call) {
    Double stated = named.isEmpty() ? null : named.get(name(call.getOperator()));
    return stated != null ? stated : costs.applyAsDouble(call);
  }

  /** Returns whether a test may run on rows that those before it would have dropped. */
  boolean mayRunEarly(Expr test) {
    return Expr.postOrder(List.of(test)).stream()
        .allMatch(
            node ->
                node.isHarmlessStep()
                    || (node.isStable()
                        && node.template() instanceof RexCall call
                        && (Costs.isTextPass(call)
                            || named.containsKey(name(call.getOperator())))));
  }

  /** Returns whether one call, without its operands, is worth sharing. */
  @API(status = API.Status.INTERNAL)
  public boolean isCostly(RexCall call) {
    return cost(call) >= WORTH_SHARING;
  }

  /** As {@link #isCostly(RexCall)}, but for arithmetic and casts. */
  @API(status = API.Status.INTERNAL)
  public boolean isCostlyFunction(RexCall call) {
    return call.getOperator() instanceof SqlFunction
        && !call.isA(SqlKind.CAST)
        && !(call instanceof RexOver)
        && isCostly(call);
  }

  /** Returns whether {@code expr} is worth sharing when the {@code free} nodes cost nothing. */
  @API(status = API.Status.INTERNAL)
  public boolean isCostly(Expr expr, Predicate<Expr> free) {
    return spend(WORTH_SHARING, expr, free) <= 0;
  }

  private double spend(double budget, Expr expr, Predicate<Expr> free) {
    if (free.test(expr)) {
      return budget;
    }
    double left = budget;
    if (expr.template() instanceof RexCall call) {
      left -= Math.max(MIN_COST, cost(call));
    } else if (!expr.operands().isEmpty()) {
      left -= 1;
    }
    for (int i = 0; i < expr.operands().size() && left > 0; i++) {
      left = spend(left, expr.operands().get(i), free);
    }
    return left;
  }

  /** Returns whether operands of {@code expr} after the first may be skipped. */
  @API(status = API.Status.INTERNAL)
  public boolean isLazy(Expr expr) {
    return controlFlow(expr) != null;
  }

  @Nullable SqlKind controlFlow(Expr expr) {
    return expr.template() instanceof RexCall call ? controlFlow.apply(call.getOperator()) : null;
  }

  /** Returns the nodes that run whenever {@code roots} do. */
  @API(status = API.Status.INTERNAL)
  public Set<Expr> alwaysRun(Collection<Expr> roots) {
    return alwaysRun(roots, expr -> false);
  }

  /** As {@link #alwaysRun(Collection)}, but does not look inside a node that counts as a leaf. */
  @API(status = API.Status.INTERNAL)
  public Set<Expr> alwaysRun(Collection<Expr> roots, Predicate<Expr> isLeaf) {
    Set<Expr> always = new LinkedHashSet<>();
    Deque<Expr> pending = new ArrayDeque<>(roots);
    while (!pending.isEmpty()) {
      Expr expr = pending.remove();
      if (always.add(expr) && !expr.operands().isEmpty() && !isLeaf.test(expr)) {
        pending.addAll(isLazy(expr) ? expr.operands().subList(0, 1) : expr.operands());
      }
    }
    return always;
  }

  /** By name, because hosts bring their own instances of the standard operators. */
  private static String name(SqlOperator operator) {
    return operator.getName().toUpperCase(Locale.ROOT);
  }
}
