package dev.whittle.enumerable.barrier;

import dev.whittle.rex.Stability;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlFunction;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql2rel.SqlRexConvertlet;
import org.apache.calcite.sql2rel.SqlRexConvertletTable;
import org.jspecify.annotations.Nullable;

/** Gives each non-deterministic call in the text of a query an operator of its own. */
public final class CallSites implements SqlRexConvertletTable {
  private final SqlRexConvertletTable standard;

  /** By position, as the validator copies operands: {@code COALESCE(x, y)} has two of x. */
  private final Map<List<Object>, SqlOperator> sites = new HashMap<>();

  public CallSites(SqlRexConvertletTable standard) {
    this.standard = standard;
  }

  @Override
  public @Nullable SqlRexConvertlet get(SqlCall call) {
    SqlRexConvertlet convertlet = standard.get(call);
    if (convertlet == null || Stability.of(call.getOperator()) != Stability.VOLATILE) {
      return convertlet;
    }
    return (context, written) -> {
      RexNode converted = convertlet.convertCall(context, written);
      if (!(converted instanceof RexCall rex)
          || !(rex.getOperator() instanceof SqlFunction function)) {
        return converted;
      }
      SqlParserPos position = written.getParserPosition();
      SqlOperator site =
          sites.computeIfAbsent(
              List.of(function, position.equals(SqlParserPos.ZERO) ? written : position),
              key -> new SiteFunction(function, context.getRexBuilder()));
      return context.getRexBuilder().makeCall(position, rex.getType(), site, rex.getOperands());
    };
  }
}
