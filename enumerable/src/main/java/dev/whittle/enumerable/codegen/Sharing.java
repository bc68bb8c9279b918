package dev.whittle.enumerable.codegen;

import dev.whittle.rex.Expr;
import dev.whittle.rex.Verdict;
import java.util.HashSet;
import java.util.Set;

/**
 * The nodes for which the {@link ExprCompiler} makes slots.
 *
 * @param perRow those to compute at most once a row
 * @param perScope those whose values may change, to compute at most once a scope
 */
public record Sharing(Set<Expr> perRow, Set<Expr> perScope) {
  /** Creates an empty set of each kind, to be added to. */
  public Sharing() {
    this(new HashSet<>(), new HashSet<>());
  }

  public Sharing add(Verdict verdict) {
    perRow.addAll(verdict.shared());
    perRow.addAll(verdict.with(Verdict.Reuse.ONE_CALL_SITE));
    perScope.addAll(verdict.with(Verdict.Reuse.MUTABLE));
    return this;
  }
}
