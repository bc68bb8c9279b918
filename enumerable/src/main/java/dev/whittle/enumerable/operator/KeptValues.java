package dev.whittle.enumerable.operator;

import static java.util.Objects.requireNonNull;

import dev.whittle.enumerable.codegen.Cell;
import dev.whittle.enumerable.codegen.GeneratedClass;
import dev.whittle.enumerable.codegen.Sharing;
import dev.whittle.rex.Expr;
import dev.whittle.rex.Mutation;
import dev.whittle.rex.ReusePolicy;
import dev.whittle.rex.Verdict;
import dev.whittle.rex.Verdict.Lifetime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.calcite.linq4j.tree.Expression;
import org.apache.calcite.linq4j.tree.Expressions;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/** The values that a loop computes once, and the {@link Level} for whose row each lasts. */
final class KeptValues {
  final Sharing sharing = new Sharing();
  private final GeneratedClass owner;
  private final List<Level> levels = new ArrayList<>();
  private final Map<Expr, Level> leaves = new HashMap<>();

  /** The outermost level at which each expression is read. */
  private final Map<Expr, Level> firstRead = new HashMap<>();

  private final Map<Expr, Supplier<Cell>> cells = new HashMap<>();

  KeptValues(GeneratedClass owner) {
    this.owner = owner;
  }

  void addLeaf(Expr leaf, Level level) {
    leaves.put(leaf, level);
  }

  Level level(@Nullable Function<RelDataType, Cell> held) {
    levels.add(new Level(levels.size(), owner.field("rowNumber", long.class), held));
    return Util.last(levels);
  }

  void share(List<Expr> roots, Verdict verdict, Level level) {
    Expr.postOrder(roots).forEach(node -> firstRead.putIfAbsent(node, level));
    verdict.shared().forEach(call -> keep(call, level));
    shareUnstable(verdict, level);
  }

  void shareUnstable(Verdict verdict, Level level) {
    verdict.with(Verdict.Reuse.ONE_CALL_SITE).forEach(call -> keep(call, level));
    for (Expr value : verdict.with(Verdict.Reuse.MUTABLE)) {
      sharing.perScope().add(value);
      Level outermost = firstRead.getOrDefault(value, level);
      cells.putIfAbsent(value, () -> Cell.until(outermost.counter(), owner));
    }
  }

  /**
   * Has a value computed at most once for a row of {@code level}, or of an outer one that reads it
   * too.
   */
  void keep(Expr value, Level level) {
    // Any other value lasts as long as what it reads. An outer level may read it unseen, in the
    // comparisons that a SEARCH becomes.
    boolean belongsToRow = !value.isStable() || Mutation.isMutable(value.type());
    if (sharing.perRow().add(value) && belongsToRow) {
      Level outermost = firstRead.getOrDefault(value, level);
      cells.put(value, () -> Cell.until(outermost.counter(), owner));
    }
  }

  /**
   * Keeps each costly call of a join, or above one, for as long as what it reads stays the same.
   */
  void keepAcrossRows(List<Expr> roots, ReusePolicy policy) {
    if (levels.size() == 1) {
      return;
    }
    Map<Expr, Set<Level>> read = new HashMap<>();
    for (Expr node : Expr.postOrder(roots)) {
      Set<Level> under = new HashSet<>(Stream.ofNullable(leaves.get(node)).toList());
      node.operands().forEach(operand -> under.addAll(requireNonNull(read.get(operand))));
      read.put(node, under);
      if (under.isEmpty()
          || !Verdict.isWorthKeeping(node, Lifetime.PASSING, policy)
          || !policy.isCostly(node, node.operands()::contains)) {
        continue;
      }
      Level deepest = Collections.max(under, Comparator.comparingInt(Level::depth));
      Function<RelDataType, Cell> held =
          under.size() == 1 && Verdict.isWorthKeeping(node, Lifetime.HELD, policy)
              ? deepest.held()
              : null;
      sharing.perRow().add(node);
      cells.put(
          node,
          () -> held != null ? held.apply(node.type()) : Cell.until(deepest.counter(), owner));
    }
  }

  /** What the compiler shares of its own accord lasts for no more than the row that it is in. */
  Cell cell(Expr expr) {
    Supplier<Cell> known = cells.get(expr);
    return known != null
        ? known.get()
        : Cell.until(
            Expr.postOrder(List.of(expr)).stream()
                .map(leaves::get)
                .filter(Objects::nonNull)
                .max(Comparator.comparingInt(Level::depth))
                .filter(level -> expr.isStable())
                .map(Level::counter)
                .orElseGet(this::anyRow),
            owner);
  }

  /** Returns a number that grows whenever any level moves on. */
  private Expression anyRow() {
    return levels.stream().map(Level::counter).reduce(Expressions::add).orElseThrow();
  }
}
