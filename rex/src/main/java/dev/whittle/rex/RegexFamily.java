package dev.whittle.rex;

import com.google.common.base.Equivalence;
import dev.whittle.rex.runtime.RegexScan;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlLibrary;
import org.apache.calcite.sql.fun.SqlLibraryOperatorTableFactory;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;

/**
 * The functions that test one pattern on a text or extract its groups, which share one {@link
 * RegexScan}.
 *
 * @param takesGroup whether REGEXP_EXTRACT takes the number of a group, as in Flink. In Calcite it
 *     gives the pattern's only one.
 */
@API(status = API.Status.INTERNAL)
public record RegexFamily(boolean takesGroup) implements CallFamily {
  private static final SqlOperator SCAN = new JavaFunction.Regex();
  private static final Set<String> TESTS = Set.of("REGEXP_CONTAINS", "REGEXP");

  @Override
  public @Nullable Object kind(RexCall call) {
    return group(call) < 0 ? null : pattern(call);
  }

  @Override
  public RexNode step(List<RexCall> siblings, RexBuilder rex) {
    return rex.makeCall(SCAN, siblings.get(0).getOperands().subList(0, 2));
  }

  @Override
  public RexNode read(RexCall sibling, int index, RexNode shared, RexBuilder rex) {
    RexNode group = Siblings.item(shared, group(sibling), rex);
    return Siblings.orAskHost(
        shared,
        sibling,
        TESTS.contains(sibling.getOperator().getName())
            ? rex.makeCall(SqlStdOperatorTable.IS_NOT_NULL, group)
            : group,
        rex);
  }

  private static String pattern(RexCall call) {
    return Siblings.literalText(call, 1);
  }

  /**
   * Returns the group that a call reads, or -1 if it is not of the family or the host would
   * complain.
   */
  private int group(RexCall call) {
    String name = Siblings.builtInOnText(call);
    int operands = call.getOperands().size();
    if (!name.startsWith("REGEXP")
        || pattern(call).isEmpty()
        || !(takesGroup || isCalcites(call))) {
      return -1;
    }
    int groups;
    try {
      groups = Pattern.compile(pattern(call)).matcher("").groupCount();
    } catch (PatternSyntaxException e) {
      return -1;
    }
    if (!name.equals("REGEXP_EXTRACT")) {
      return name.equals(takesGroup ? "REGEXP" : "REGEXP_CONTAINS") && operands == 2 ? 0 : -1;
    }
    if (!takesGroup) {
      return operands == 2 && groups <= 1 ? groups : -1;
    }
    int group = operands == 2 ? 0 : RexLiteral.intValue(call.getOperands().get(2));
    return group <= groups ? group : -1;
  }

  /** Hosts have functions of these names that mean other things. */
  private static boolean isCalcites(RexCall call) {
    return SqlLibraryOperatorTableFactory.INSTANCE
        .getOperatorTable(SqlLibrary.BIG_QUERY)
        .getOperatorList()
        .stream()
        .anyMatch(Equivalence.identity().equivalentTo(call.getOperator()));
  }
}
