package dev.whittle.flink.planner;

import dev.whittle.rex.CallFamily;
import dev.whittle.rex.JsonFamily;
import dev.whittle.rex.RegexFamily;
import java.math.BigDecimal;
import java.util.List;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.flink.table.api.JsonValueOnEmptyOrError;
import org.apache.flink.table.runtime.functions.SqlJsonUtils;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a user's or a module's function, such as Hive's REGEXP_EXTRACT, out of the family of
 * Flink's namesake.
 */
record BuiltInFamily(CallFamily family) implements CallFamily {
  static List<CallFamily> all() {
    // Flink's releases differ in this, so Flink itself is asked.
    boolean hasDecimals =
        SqlJsonUtils.jsonValue(
                "[1.5]",
                "$[0]",
                JsonValueOnEmptyOrError.NULL,
                null,
                JsonValueOnEmptyOrError.NULL,
                null)
            instanceof BigDecimal;
    return List.of(
        new BuiltInFamily(new JsonFamily(hasDecimals)),
        new BuiltInFamily(new RegexFamily(/* takesGroup= */ true)),
        new BuiltInFamily(TextFamily.SPLIT_INDEX),
        new BuiltInFamily(TextFamily.PARSE_URL));
  }

  @Override
  public @Nullable Object kind(RexCall call) {
    return UserFunctions.isCalledBy(call) ? null : family.kind(call);
  }

  @Override
  public RexNode step(List<RexCall> siblings, RexBuilder rex) {
    return family.step(siblings, rex);
  }

  @Override
  public RexNode read(RexCall sibling, int index, RexNode shared, RexBuilder rex) {
    return family.read(sibling, index, shared, rex);
  }
}
