package dev.whittle.rex;

import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlOperator;
import org.jspecify.annotations.Nullable;

/**
 * Functions whose calls on one subject can share a costly step, as {@code JSON_VALUE(doc, '$.a')}
 * and {@code JSON_VALUE(doc, '$.b')} can share a parse. The subject is the first operand, and the
 * others are literals. Such calls are <i>siblings</i>.
 *
 * <p>The step must fail only where each of the calls would. See {@link ReusePolicy#withFamily}.
 */
public interface CallFamily {
  /**
   * Returns the family in which {@code member(x, c, ...)} always equals {@code read(step(x), c,
   * ...)}.
   */
  static CallFamily of(SqlOperator member, SqlOperator step, SqlOperator read) {
    return new CallFamily() {
      @Override
      public @Nullable Object kind(RexCall call) {
        return call.getOperator().equals(member) ? member : null;
      }

      @Override
      public RexNode step(List<RexCall> siblings, RexBuilder rex) {
        return rex.makeCall(step, siblings.get(0).getOperands().get(0));
      }

      @Override
      public RexNode read(RexCall sibling, int index, RexNode shared, RexBuilder rex) {
        List<RexNode> operands = new ArrayList<>(sibling.getOperands());
        operands.set(0, shared);
        return rex.makeCall(sibling.getType(), read, operands);
      }
    };
  }

  /**
   * Returns a value that is equal for the calls that can share a step, or null for a call that is
   * not of this family.
   */
  @Nullable Object kind(RexCall call);

  /** Returns the call that does the costly step for two or more siblings. */
  RexNode step(List<RexCall> siblings, RexBuilder rex);

  /**
   * Returns what replaces the sibling at {@code index}, given the step's result. It has the
   * sibling's type.
   */
  RexNode read(RexCall sibling, int index, RexNode shared, RexBuilder rex);
}
