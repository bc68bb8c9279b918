package dev.whittle.rules.match;

import java.util.Objects;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexPatternFieldRef;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;

/**
 * A column of a pattern variable. Calcite's own reference finds {@code A.x} equal to {@code B.x},
 * so that a list or a planner drops one of two expressions that differ only there.
 */
@API(status = API.Status.INTERNAL)
public final class VariableRef extends RexPatternFieldRef {
  public VariableRef(String variable, int index, RelDataType type) {
    super(variable, index, type);
  }

  /** Returns the variable that a reference names, as written. */
  static String variableOf(RexInputRef ref) {
    return ref instanceof RexPatternFieldRef named ? named.getAlpha() : Position.ANY;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof VariableRef ref
        && index == ref.index
        && getAlpha().equals(ref.getAlpha());
  }

  @Override
  public int hashCode() {
    return Objects.hash(getAlpha(), index);
  }
}
