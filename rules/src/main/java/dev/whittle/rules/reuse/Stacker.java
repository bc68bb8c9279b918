package dev.whittle.rules.reuse;

import dev.whittle.rex.Expr;
import dev.whittle.rex.ExprBuilder;
import dev.whittle.rex.ExprGraph;
import dev.whittle.rex.Guards;
import dev.whittle.rex.ReusePolicy;
import dev.whittle.rex.Verdict;
import dev.whittle.rules.host.Operators;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/**
 * Splits one layer into a stack in which each shared call is a column.
 *
 * <p>Each conjunct is a <i>stage</i>, and the projections are the last. A call is hoisted to just
 * below the first stage that runs it, so the conjuncts before that still guard it.
 */
final class Stacker {
  private final ExprGraph graph;
  private final ReusePolicy policy;
  private final RelNode like;
  private final Operators operators;
  private final RexBuilder rexBuilder;
  private final ExprBuilder builder;

  private boolean writesCalcs = true;

  private RelNode rel;
  private List<Expr> columns;

  /** Conjuncts that need no more hoisting, and go into the next operator that is written. */
  private final List<Expr> passed = new ArrayList<>();

  /** The conjuncts still to come, and then the projections. */
  private List<Expr> remaining;

  Stacker(ExprGraph graph, ReusePolicy policy, RelNode like, Layer layer, Operators operators) {
    this.operators = operators;
    this.graph = graph;
    this.policy = policy;
    this.like = like;
    this.rexBuilder = like.getCluster().getRexBuilder();
    this.builder = new ExprBuilder(graph, rexBuilder);

    this.rel = layer.input();
    this.columns = layer.inputs();
    this.remaining = new ArrayList<>(layer.conjuncts());
    this.remaining.addAll(layer.projects());
  }

  /** Has the stack written as Filters and Projects, even in place of a Calc. */
  Stacker unmarked() {
    writesCalcs = false;
    return this;
  }

  private RelNode write(Layer layer, RelTraitSet traits) {
    return writesCalcs ? layer.write(like, traits, operators) : layer.asFilterAndProject(operators);
  }

  /** Returns the stack, or null if nothing can be hoisted. */
  @Nullable RelNode stack() {
    RelNode bottom = rel;
    int width = like.getRowType().getFieldCount();
    while (remaining.size() > width) {
      hoistFor(1);
      passed.add(remaining.remove(0));
    }
    hoistFor(width);
    return rel.equals(bottom)
        ? null
        : write(
            new Layer(rel, columns, builder.andOrNull(passed), remaining, like.getRowType()),
            like.getTraitSet());
  }

  /** Hoists for the stage made of the first {@code size} remaining expressions. */
  private void hoistFor(int size) {
    while (remaining.subList(0, size).stream().anyMatch(e -> policy.isCostly(e, leaf -> false))) {
      Map<Expr, Expr> ready = withoutDependents(candidates(size));
      if (ready.isEmpty()) {
        return;
      }
      hoist(ready, size);
    }
  }

  /** Returns the calls to hoist, each with the expression of its column. */
  private Map<Expr, Expr> candidates(int size) {
    List<Expr> stage = remaining.subList(0, size);
    Verdict verdict = Verdict.of(stage, remaining.subList(size, remaining.size()), policy);
    Map<Expr, Expr> candidates = new LinkedHashMap<>();
    verdict.with(Verdict.Reuse.EAGER).forEach(call -> candidates.put(call, call));
    List<Expr> lazy = verdict.with(Verdict.Reuse.LAZY);
    if (lazy.isEmpty()) {
      return candidates;
    }
    Guards guards = new Guards(stage, builder, policy);
    Set<Expr> always = policy.alwaysRun(stage);
    for (Expr call : lazy) {
      Expr guard = guards.of(call);
      RexNode unused = placeholder(call.type());
      if (guard != null && unused != null) {
        List<Expr> operands = List.of(guard, call, builder.constant(unused));
        candidates.put(
            call,
            isGuarded(call, guard)
                ? call
                : builder.call(call.type(), SqlStdOperatorTable.CASE, operands));
        // The guard is a second use of what it tests.
        for (Expr tested : Expr.postOrder(List.of(guard))) {
          if (always.contains(tested)
              && verdict.canKeep(tested)
              && policy.isCostly(tested, candidates::containsKey)) {
            candidates.put(tested, tested);
          }
        }
      }
    }
    return candidates;
  }

  /** A column that the host has inlined again has brought its guard along. */
  private static boolean isGuarded(Expr call, Expr guard) {
    return call.kind() == SqlKind.CASE
        && call.operands().size() == 3
        && call.operands().get(0).equals(guard)
        && call.operands().get(2).cannotFail();
  }

  /** Returns a value for the rows on which a guarded column is never read. */
  private @Nullable RexNode placeholder(RelDataType type) {
    if (type.isNullable()) {
      return rexBuilder.makeNullLiteral(type);
    }
    boolean hasZero =
        SqlTypeUtil.isNumeric(type) || SqlTypeUtil.isBoolean(type) || SqlTypeUtil.isCharacter(type);
    return hasZero ? ExprBuilder.zero(type, rexBuilder) : null;
  }

  private static Map<Expr, Expr> withoutDependents(Map<Expr, Expr> candidates) {
    Map<Expr, Expr> ready = new LinkedHashMap<>();
    candidates.forEach(
        (call, column) -> {
          Set<Expr> needs =
              Expr.postOrder(List.of(column), e -> !e.equals(call) && candidates.containsKey(e));
          needs.remove(call);
          if (Collections.disjoint(candidates.keySet(), needs)) {
            ready.put(call, column);
          }
        });
    return ready;
  }

  private void hoist(Map<Expr, Expr> calls, int stageSize) {
    List<Expr> projects = new ArrayList<>(columns);
    projects.addAll(calls.values());
    RelDataType rowType = Columns.append(rel, List.copyOf(calls.values()));
    rel =
        write(
            new Layer(rel, columns, builder.andOrNull(passed), projects, rowType),
            Columns.traitsAbove(rel, like));
    passed.clear();

    columns = new ArrayList<>(columns);
    Map<Expr, Expr> forStage = new HashMap<>();
    Map<Expr, Expr> forLater = new HashMap<>();
    calls.forEach(
        (call, definition) -> {
          Expr column = graph.column(call.type());
          columns.add(column);
          forStage.put(call, column);
          // A guard covers the uses in its own stage only.
          if (definition.equals(call)) {
            forLater.put(call, column);
          }
        });
    List<Expr> rewritten =
        new ArrayList<>(graph.rewrite(remaining.subList(0, stageSize), forStage));
    rewritten.addAll(graph.rewrite(remaining.subList(stageSize, remaining.size()), forLater));
    remaining = rewritten;
  }
}
