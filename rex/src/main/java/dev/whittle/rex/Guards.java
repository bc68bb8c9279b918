package dev.whittle.rex;

import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;

/**
 * Finds the condition under which a guarded call runs, so that it can be computed ahead of its uses
 * on exactly the rows that need it.
 *
 * <p>A <i>path</i> is the list of tests that must hold for evaluation to get from a root to a node.
 * The condition is the disjunction of the node's paths.
 */
@API(status = API.Status.INTERNAL)
public final class Guards {
  /** Past these sizes, testing the guard costs more than sharing saves. */
  private static final int MAX_PATHS = 32;

  private static final int MAX_TESTS = 8;

  private final ExprBuilder builder;
  private final ReusePolicy policy;
  private final Set<Expr> always;
  private final Map<Expr, List<List<Expr>>> paths = new HashMap<>();
  private final Set<Expr> unknown = new HashSet<>();

  /** Analyses {@code roots}, each of which runs for every row. */
  public Guards(List<Expr> roots, ExprBuilder builder, ReusePolicy policy) {
    this.builder = builder;
    this.policy = policy;
    this.always = policy.alwaysRun(roots);
    roots.forEach(root -> pathsTo(root).add(List.of()));
    for (Expr parent : Lists.reverse(List.copyOf(Expr.postOrder(roots)))) {
      List<List<Expr>> toParent = shortest(pathsTo(parent));
      for (int i = 0; i < parent.operands().size(); i++) {
        int position = i;
        extend(parent, toParent, parent.operands().get(i), () -> tests(parent, position));
      }
    }
  }

  /**
   * Returns the condition under which {@code call} runs; or null if it has one use here, or if the
   * condition is too large, or could fail or cost much on rows that never tested it.
   */
  public @Nullable Expr of(Expr call) {
    if (unknown.contains(call) || pathsTo(call).size() < 2) {
      return null;
    }
    List<Expr> alternatives = new ArrayList<>();
    for (List<Expr> path : shortest(pathsTo(call))) {
      Set<Expr> nodes = Expr.postOrder(path);
      if (path.isEmpty() || nodes.contains(call) || !nodes.stream().allMatch(this::isHarmless)) {
        return null;
      }
      alternatives.add(builder.and(path));
    }
    return builder.or(alternatives);
  }

  private boolean isHarmless(Expr node) {
    return (node.isStable() && always.contains(node)) || node.isHarmlessStep();
  }

  private List<List<Expr>> pathsTo(Expr expr) {
    return paths.computeIfAbsent(expr, key -> new ArrayList<>());
  }

  private void extend(
      Expr parent, List<List<Expr>> toParent, Expr operand, Supplier<@Nullable List<Expr>> step) {
    List<Expr> tests = unknown.contains(parent) ? null : step.get();
    if (tests == null || pathsTo(operand).size() + toParent.size() > MAX_PATHS) {
      unknown.add(operand);
      return;
    }
    for (List<Expr> path : toParent) {
      List<Expr> longer = new ArrayList<>(path);
      longer.addAll(tests);
      pathsTo(operand).add(longer);
    }
  }

  /** Drops each path that has all the tests of another: it adds no rows. */
  private static List<List<Expr>> shortest(List<List<Expr>> paths) {
    List<List<Expr>> kept = new ArrayList<>();
    for (List<Expr> path : paths) {
      if (kept.stream().noneMatch(path::containsAll)) {
        kept.removeIf(other -> other.containsAll(path));
        kept.add(path);
      }
    }
    return kept;
  }

  /** Returns what must hold for an operand to run once its parent does, or null if not known. */
  private @Nullable List<Expr> tests(Expr parent, int position) {
    SqlKind flow = policy.controlFlow(parent);
    if (position == 0 || flow == null) {
      return List.of();
    }
    if (position > 2 * MAX_TESTS) {
      return null;
    }
    List<Expr> before = parent.operands().subList(0, position);
    return switch (flow) {
      case AND -> before.stream().map(term -> holdsOrIsNull(term)).toList();
      case OR -> each(SqlStdOperatorTable.IS_NOT_TRUE, before);
      case COALESCE -> each(SqlStdOperatorTable.IS_NULL, before);
      case CASE, IF -> caseTests(before);
      default -> null;
    };
  }

  private Expr holdsOrIsNull(Expr term) {
    return term.type().isNullable() ? builder.test(SqlStdOperatorTable.IS_NOT_FALSE, term) : term;
  }

  private List<Expr> each(SqlOperator test, List<Expr> operands) {
    return operands.stream().map(operand -> builder.test(test, operand)).toList();
  }

  private List<Expr> caseTests(List<Expr> before) {
    List<Expr> tests = new ArrayList<>();
    for (int i = 0; i < before.size(); i += 2) {
      Expr when = before.get(i);
      boolean ownWhen = i == before.size() - 1;
      tests.add(
          ownWhen ? builder.isTrue(when) : builder.test(SqlStdOperatorTable.IS_NOT_TRUE, when));
    }
    return tests;
  }
}
