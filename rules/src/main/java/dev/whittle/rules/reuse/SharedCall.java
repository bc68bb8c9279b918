package dev.whittle.rules.reuse;

import dev.whittle.rex.Expr;
import dev.whittle.rex.RexWriter;
import dev.whittle.rex.Verdict;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.calcite.rex.RexLocalRef;
import org.apache.calcite.rex.RexNode;
import org.apiguardian.api.API;

/**
 * A value that an operator computes at most once for each input row. Other expressions of that
 * operator read it as a {@link RexLocalRef} to its place in their list of shared calls.
 *
 * @param expression over the input row and the shared calls before this one
 * @param when the earliest that it may run. To run it at its first use is always right.
 */
public record SharedCall(RexNode expression, When when) {
  /** From when on a call is sure to be needed, so that computing it adds no work and no error. */
  public enum When {
    /** Eager: it runs for every input row. */
    BEFORE_CONDITION,
    /** Eager: it runs for every row that passes the condition. */
    AFTER_CONDITION,
    /** Lazy: every use is guarded. */
    FIRST_USE
  }

  /** Lists the shared calls of a verdict, operands first, and has {@code writer} refer to them. */
  @API(status = API.Status.INTERNAL)
  public static List<SharedCall> of(
      Verdict verdict, List<Expr> roots, Set<Expr> beforeCondition, RexWriter writer) {
    Set<Expr> eager = Set.copyOf(verdict.with(Verdict.Reuse.EAGER));
    Set<Expr> unstable = Set.copyOf(verdict.with(Verdict.Reuse.ONE_CALL_SITE));
    List<SharedCall> calls = new ArrayList<>();
    for (Expr expr : Expr.postOrder(roots)) {
      if (verdict.isShared(expr) || unstable.contains(expr)) {
        When when =
            !eager.contains(expr)
                ? When.FIRST_USE
                : beforeCondition.contains(expr) ? When.BEFORE_CONDITION : When.AFTER_CONDITION;
        calls.add(new SharedCall(writer.write(expr), when));
        writer.name(expr, new RexLocalRef(calls.size() - 1, expr.type()));
      }
    }
    return List.copyOf(calls);
  }
}
